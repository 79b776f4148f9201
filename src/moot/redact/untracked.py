"""Which untracked files a run sees unasked. The others may be notes, logs or dumps of data."""

import re

from moot.patterns import lazy
from moot.repo.file_types import is_manifest

_SUFFIXES = """
    asm astro bash bat bzl c cc cjs clj cljc cljs cmake cmd cob cpp cr cs cshtml css cts cu cuh cxx
    d dart ejs el elm erb erl ex exs f f90 fish fs fsx gd gleam glsl go gql gradle graphql groovy h
    haml hbs hcl hh hpp hrl hs hxx j2 java jinja jl js jsx kt kts less lisp lua m mjs mk ml mli mm
    mts nim nix pas php pl pm prisma proto ps1 psm1 pxd py pyi pyx r rake razor rb rkt rs s sass
    scala scm scss sh sol sql sv svelte swift tcl tf thrift ts tsx twig v vb vhd vue wgsl zig zsh
"""
_CODE = lazy(
    rf".*\.(?:{'|'.join(_SUFFIXES.split())})"
    r"|(?:gnu)?makefile|justfile|rakefile|jenkinsfile|(?:.*\.)?(?:docker|container)file(?:\..*)?",
    re.IGNORECASE,
)
_SCRIPT = lazy(r"(?i)(?:\.(?:(?:ba|z|fi)?sh|ps1|bat|cmd)|file)$")
_ROWS = re.compile(rb"(?im)^(?:INSERT INTO|COPY .{1,2000} FROM stdin|-- .{0,40}\bdump\b)")
_RECORD = lazy(
    r"(?:(?:.*/)?\.?(?:adrs?|(?:architect\w+[-_ ])?decisions?(?:[-_ ](?:records?|log))?)/"
    r"(?:[^/]+/)?(?:[a-z]+[-_ ]?){0,2}\d|(?:.*/)?adr[-_ ]?\d)[^/]*\.(?:md|markdown|mdx|rst|adoc)",
    re.IGNORECASE,
)


def is_code_or_record(path: str, head: bytes) -> bool:
    """`head` is how the file starts."""
    name = path.rpartition("/")[2]
    if name.lower().endswith(".sql"):
        return not _ROWS.search(head)
    is_code = _CODE.fullmatch(name) or is_manifest(path) or head.startswith(b"#!")
    return bool(is_code or _RECORD.fullmatch(path) or b"\n<!-- moot:" in head)


def is_source(path: str) -> bool:
    """Code that is no script of commands."""
    return bool(_CODE.fullmatch(name := path.rpartition("/")[2])) and not _SCRIPT.search(name)
