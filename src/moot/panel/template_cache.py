"""Compiled prompts, kept between commands in the user's cache."""

from contextlib import suppress
from pathlib import Path

from jinja2 import FileSystemBytecodeCache
from jinja2.bccache import Bucket
from platformdirs import user_cache_dir


class TemplateCache(FileSystemBytecodeCache):
    """Where it cannot be read or written, templates are compiled each time."""

    def __init__(self) -> None:
        super().__init__(user_cache_dir("moot", appauthor=False))

    def load_bytecode(self, bucket: Bucket) -> None:
        with suppress(OSError):
            super().load_bytecode(bucket)

    def dump_bytecode(self, bucket: Bucket) -> None:
        with suppress(OSError):
            Path(self.directory).mkdir(mode=0o700, parents=True, exist_ok=True)
            super().dump_bytecode(bucket)
