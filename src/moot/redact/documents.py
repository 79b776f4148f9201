"""Which files are prose, and which prose is someone's note or the project's conventions."""

from moot.patterns import lazy
from moot.redact.leanings.prose import shadow
from moot.redact.views import is_notebook
from moot.repo.file_types import is_changelog, is_manifest, is_prose

_DOCUMENT = lazy(
    r"\.(?:mdc|org|eml)$|(?:^|[/:])(?i:(?:plan|notes|todo|ideas|roadmap)(?:\.ya?ml)?|readme|\.\w+rules)$"
)
_CONVENTION = lazy(
    r"(?:^|/)(?:(?:AGENTS|CLAUDE(?:\.local)?|GEMINI|CONVENTIONS|copilot-instructions)\.md|\.\w+rules"
    r"|\.cursor/rules/.*)$"
)
_NOTE = lazy(
    r"(?<![a-z])(?:plan(?:s|ning)?|(?<!release.)notes?|todos?|scratch\w*|proposals?|drafts?"
    r"|meetings?|minutes|hand-?o(?:ff|ver)|thoughts|ideas?|spikes?|rfcs?|research|roadmap|journal"
    r"|standups?|retros?|memos?|brainstorm\w*|decisions?|adrs?|comparison|evaluation|analysis|wip"
    r"|investigations?|findings|recommendations?|next.steps|sync|threads?|claude|cursor|agents?"
    r"|summary|review)(?![a-z])"
)


def is_document(path: str) -> bool:
    """A changelog tells what was done, as code does."""
    is_text = is_prose(path) and not is_manifest(path) and not is_changelog(path)
    return is_text or is_notebook(path) or bool(_DOCUMENT.search(path))


def is_convention(path: str) -> bool:
    return bool(_CONVENTION.search(path))


def is_note(path: str, text: str) -> bool:
    title = shadow(text[:200]).lstrip().partition("\n")[0]
    named = _NOTE.search(f"{path.lower()} {title if len(title) < 80 else ''}")
    return is_document(path) and not is_convention(path) and bool(named or is_notebook(path))
