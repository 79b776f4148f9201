"""From a hub ID or a path to a GGUF file on disk, downloaded and converted at most once."""

import hashlib
import json
import logging
import os
import re
from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path

from moot.backends.types import Say
from moot.errors import InputError, MootError
from moot.patterns import lazy
from moot.text import one_line, shortened, slug

QUANTISATIONS = ("Q4_K_M", "Q4_0", "Q4_K_S", "Q5_K_M", "Q8_0")
_REFUSALS = (401, 403, 404, 410, 451)
_HUB_ID = lazy(r"(\w[\w.-]*/\w[\w.-]*)(?::([\w.-]+))?")
_BESIDE_WEIGHTS = ("tokenizer.json", "tokenizer_config.json", "chat_template.jinja")
_PART = lazy(r"-\d{5}-of-\d{5}(?=\.gguf$)")


class Refused(InputError):
    """The hub answered, and will not give this model."""

    default_code = "unknown-model"


@dataclass(frozen=True)
class HubModel:
    repo: str
    quantisation: str | None = None

    @property
    def name(self) -> str:
        return f"{self.repo}:{self.quantisation}" if self.quantisation else self.repo


Source = HubModel | Path


def source_of(text: str) -> Source:
    path = Path(os.path.expanduser(text))  # noqa: PTH111  Path's own raises on an unknown user.
    if os.path.exists(path):  # noqa: PTH110  Path's own raises on a name that is too long.
        return _local(path.absolute())
    if (hub := _HUB_ID.fullmatch(text)) and not hub[1].endswith((".gguf", ".safetensors")):
        return HubModel(hub[1], hub[2])
    raise InputError(
        f"There is no model at {one_line(text)}. After local: give a GGUF file, "
        "a folder of safetensors, or a hub ID such as Qwen/Qwen3-4B-GGUF.",
        code="unknown-model",
    )


def _local(path: Path) -> Path:
    if path.is_file():
        return path.parent if path.suffix == ".safetensors" else path
    if files := choose_gguf(sorted(file.name for file in path.glob("*.gguf")), None):
        return path / files[0]
    if not any(path.glob("*.safetensors")):
        raise InputError(f"{path} holds no GGUF or safetensors file. Name a folder that does.")
    return path


def name_of(source: Source) -> str:
    return source.name.removesuffix(".gguf")


def choose_gguf(files: Sequence[str], quantisation: str | None) -> list[str]:
    """One quantisation's file, or all of its parts in order."""
    models = sorted(file for file in files if file.endswith(".gguf") and "mmproj" not in file)
    for wanted in (quantisation,) if quantisation else (*QUANTISATIONS, ""):
        # A whole label: F16 is not BF16, nor Q6_K Q6_K_L. Failing that, its start: Q4 for Q4_0.
        label = rf"(?<![a-z\d]){re.escape(wanted)}"
        patterns = (rf"{label}(?!\w)", label)
        found = (file for p in patterns for file in models if re.search(p, file, re.IGNORECASE))
        if first := next(found, None):
            return [file for file in models if _PART.sub("", file) == _PART.sub("", first)]
    return []


@dataclass(frozen=True)
class Store:
    """Downloads stay in the hub's own cache. `folder` has conversions, and paths to the rest."""

    folder: Path
    say: Say
    progress: bool = False

    def ready(self, source: Source) -> Path | None:
        """The file, if it takes no network and no work."""
        if isinstance(source, Path) and source.is_file():
            return source
        try:
            noted = self.folder / self._path(source, ".txt").read_text(encoding="utf-8")
        except (OSError, ValueError):
            noted = self._path(source, ".gguf")
        return noted if noted.is_file() else None

    def get(self, source: Source) -> Path:
        try:
            if path := self.ready(source):
                return path
            with self._locked(source):
                return self.ready(source) or self._make(source)
        except OSError as error:
            cause = one_line(error.strerror or str(error))
            raise MootError(
                f"Cannot prepare {name_of(source)} in {self.folder}: {cause}. "
                "Free some space, or set MOOT_HOME.",
                code="no-model",
            ) from error

    def _path(self, source: Source, suffix: str) -> Path:
        identity = source.name
        if isinstance(source, Path):
            files = sorted([*source.glob("*.safetensors"), *source.glob("*.j*")])
            identity = repr([(str(f), f.stat().st_size, f.stat().st_mtime_ns) for f in files])
        digest = hashlib.sha256(identity.encode()).hexdigest()[:8]
        return self.folder / f"{slug(source.name.rpartition('/')[2])}-{digest}{suffix}"

    def _locked(self, source: Source) -> AbstractContextManager[object]:
        from filelock import FileLock, Timeout

        self.folder.mkdir(parents=True, exist_ok=True)
        lock = FileLock(self._path(source, ".lock"))
        try:
            return lock.acquire(timeout=1)
        except Timeout:
            self.say(f"Waiting for another run that is preparing {name_of(source)}.")
            return lock.acquire()

    def _make(self, source: Source) -> Path:
        from moot.backends.convert import convert

        found = source if isinstance(source, Path) else self._download(source)
        partial = self._path(source, ".partial")
        try:
            if found.is_file():
                partial.write_text(str(found.absolute()), encoding="utf-8")
                partial.replace(self._path(source, ".txt"))
                return found
            self.say(f"Converting {name_of(source)} to GGUF. This happens once.")
            convert(found, partial, name_of(source))
            return partial.replace(self._path(source, ".gguf"))
        finally:
            partial.unlink(missing_ok=True)

    def _download(self, model: HubModel) -> Path:
        """A GGUF file, or a folder of safetensors."""
        os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
        import httpx2
        from huggingface_hub import constants, errors

        try:
            return self._fetch(model, self._listing(model))
        except errors.HFValidationError as error:
            raise Refused(f"{model.repo} is not a hub ID. Write it as OWNER/NAME.") from error
        # hf_xet, which fetches the large files, raises RuntimeError whatever went wrong.
        except (httpx2.HTTPError, OSError, RuntimeError, errors.XetDownloadError) as error:
            if (status := _status(error)) in _REFUSALS:
                raise Refused(
                    f"The Hugging Face hub refused {model.repo} ({status}). "
                    "Check the name, and set HF_TOKEN if the model is gated."
                ) from error
            cause, step = status or shortened(one_line(str(error)), 160), "Check the network"
            if constants.HF_HUB_OFFLINE:
                cause, step = "it is not in the cache", "Unset HF_HUB_OFFLINE"
            elif (isinstance(error, OSError) and error.errno) or "IO Error" in str(error):
                step = f"Make room in {constants.HF_HUB_CACHE}, or set HF_HOME to another folder,"
            elif status:
                step = "The hub is busy or down. Wait,"
            raise MootError(
                f"Cannot download {model.repo} ({cause}). "
                f"{step} and run again, or give a file with --model local:PATH.",
                code="no-model",
            ) from error

    def _listing(self, model: HubModel) -> list[str]:
        """The repository's files. If the hub does not tell, those that its cache holds."""
        import httpx2
        from huggingface_hub import HfApi, constants

        try:
            info = HfApi().model_info(model.repo, timeout=20)
        except (httpx2.HTTPError, ConnectionError):
            folder = Path(constants.HF_HUB_CACHE, "models--" + model.repo.replace("/", "--"))
            for snapshot in folder.glob("snapshots/*"):
                files = [path.relative_to(snapshot).as_posix() for path in snapshot.rglob("*.*")]
                if choose_gguf(files, model.quantisation) or (
                    _safetensors(files) and not model.quantisation
                ):
                    return files
            raise
        return [file.rfilename for file in info.siblings or ()]

    def _fetch(self, model: HubModel, files: Sequence[str]) -> Path:
        from moot.backends.convert import check_architecture

        if parts := choose_gguf(files, model.quantisation):
            return self._files(model, parts)
        weights = _safetensors(files)
        if model.quantisation or not weights or "config.json" not in files:
            wanted = model.quantisation or "GGUF or safetensors"
            raise Refused(f"{model.repo} has no {wanted} file. Name a model that has.")
        config = self._files(model, ["config.json"], announce=False)
        check_architecture(json.loads(config.read_bytes()), model.repo)
        return self._files(model, [*(f for f in _BESIDE_WEIGHTS if f in files), *weights]).parent

    def _files(self, model: HubModel, names: Sequence[str], *, announce: bool = True) -> Path:
        """Fetch them all, and return the first."""
        from huggingface_hub import hf_hub_download, try_to_load_from_cache
        from huggingface_hub.utils.tqdm import disable_progress_bars

        logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
        if not self.progress:
            disable_progress_bars()
        if announce and not isinstance(try_to_load_from_cache(model.repo, names[-1]), str):
            self.say(f"Downloading {model.name} from the Hugging Face hub. This happens once.")
        paths = [hf_hub_download(model.repo, name) for name in names]
        return Path(paths[0])


def _safetensors(files: Sequence[str]) -> list[str]:
    return [file for file in files if re.fullmatch(r"model[^/]*\.safetensors", file)]


def _status(error: Exception) -> int | None:
    """The hub's own answer. A 403 that hf_xet reports is an expired link, and no refusal."""
    responses = (getattr(cause, "response", None) for cause in (error, error.__cause__))
    return next((response.status_code for response in responses if response is not None), None)
