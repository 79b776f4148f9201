"""Regular expressions that are compiled on first use.

moot has hundreds and a command uses few, yet compiling them all was a third of its start-up.
"""

import re
from typing import Any, cast


class _Lazy:
    def __init__(self, pattern: str, flags: int) -> None:
        self.pattern, self._flags = pattern, flags

    def __getattr__(self, name: str) -> Any:
        setattr(self, name, found := getattr(re.compile(self.pattern, self._flags), name))
        return found


def lazy(pattern: str, flags: int = 0) -> re.Pattern[str]:
    """Has a pattern's methods. The functions of `re` itself do not take it."""
    return cast("re.Pattern[str]", _Lazy(pattern, flags))
