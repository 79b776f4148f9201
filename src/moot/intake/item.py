"""A review's item as seats get it: word for word, except for what shows a leaning."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from moot.brief import Option
from moot.intake.names import Names
from moot.intake.pasted import labelled
from moot.intake.seal import Seal
from moot.text import one_line


@dataclass
class ItemSeal:
    """`options` are the sealed ones, as listed. `seal` keeps the account of what was removed."""

    options: Sequence[Option]
    seal: Seal = field(init=False)

    def __post_init__(self) -> None:
        self.seal = Seal(Names([option.name for option in self.options]))

    def __call__(self, item: str) -> str:
        parts = _parts(item)
        if sum(bool(label) for label, _ in parts) != len(self.options):
            return self.seal.prose(item)
        options, sealed = iter(self.options), []
        for label, text in parts:
            if label:
                option = next(options)
                said = ": ".join(filter(None, (option.name, one_line(option.description))))
                sealed.append(f"   - {label.upper()}: {said}")
            elif (left := self.seal.prose(text)).strip(" -*+"):
                sealed.append(text[: len(text) - len(text.lstrip(" "))] + left)
        return "\n".join(sealed)


def _parts(item: str) -> list[tuple[str, str]]:
    """Each option with its label and what is nested in it, and the stretches between them."""
    parts: list[tuple[str, str]] = []
    depth = 0
    for line in item.split("\n"):
        option, indent = labelled(line.strip()), len(line) - len(line.lstrip())
        if parts and option and option.rank > 1:
            parts.append((option.label, line))
            depth = indent
        elif parts and (not parts[-1][0] or indent > depth or not line.strip()):
            parts[-1] = (parts[-1][0], f"{parts[-1][1]}\n{line}")
        else:
            parts.append(("", line))
    return parts
