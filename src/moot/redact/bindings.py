"""Literal values that are bound to a secret's name, in any language or format.

From each name, it reads rightwards over punctuation, types and calls to a literal. The plainer
the name and the way there, the less the literal must look like a secret to count as one.
"""

import re
from bisect import bisect
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice

from moot.patterns import lazy
from moot.redact.literals import Looks, is_reference, looks, words
from moot.redact.views import Span

# How far a value may be from its name, in characters and in brackets, commas and other literals.
# This keeps the time linear.
REACH, MOST_STEPS = 600, 12

# One pattern each: a search for a literal prefix is several times as fast as for a choice.
_STEM = r"pass|pw|secret|token|key|auth|cred|psk|salt|pepper|identified|contrase|cookie"
_STEM += "|mnemonic|kennwort|senha|wachtwoord"
_STEMS = tuple(map(re.compile, rf"{_STEM}|sig\b|_pat\b|_pin\b".split("|")))
_OPENS = "api|app|access|secret|private|priv|signing|encryption|master|license|licence|auth|client"
_OPENS += "|account|service|db|database|admin|bot|bearer|hmac|jwt|aes|shared|deploy|subscription"
_TRAILING = r"(?: (?:value|base|default|prod|production|dev|staging|test|live|plain|raw|str|b))*"
_SECRET = lazy(
    r"(?:pass ?(?:word|wd|phrase|code|wort)|(?<!existing )(?<!pull )(?<!tls )(?<!cert )"
    r"secret|pwd|psk|pepper|mnemonic"
    r"|contrase\w+|kennwort|senha|wachtwoord|mot de passe|"
    r"(?:\b|db|require|store|key|root|bind)"
    r"(?<!render )(?<!single )(?<!first )(?<!second )(?:pass|pw)|masterauth"
    rf"|(?:{_OPENS}) ?(?:key|token)|(?:refresh|session|vault) ?token|authorization|identified)"
    rf"{_TRAILING}$"
)
_POSSIBLE = lazy(
    r"pass(?:word|wd|phrase)|secret|(?:token|key|auth|credential|cred|salt|cookie)s?\b"
    r"|\b(?:sig|pat|pin)$"
)
_ABOUT_ONE = lazy(
    r"\b(?:id|name|ur[il]|path|file|dir|ref|arn|type|version|regex|pattern|chars|alphabet|address"
    r"|fingerprint|checksum|digest|sha|algorithm|format|field|header|prefix)s?$"
    r"|\b(?:public|pub|publishable|site|primary|foreign|cache|sort|partition|idempotency|row|page"
    r"|continuation|object|s|translation|storage|gpg|routing) ?(?:key|token)$"
)
_BEFORE, _AFTER = lazy(r"[\w.-]{0,80}"), lazy(r"\w{0,80}(?:[.-]\w{1,40}){0,4}")
_STRINGS = lazy(r"""\\.|((?:(?<![\w])[bfru]?'(?:\\.|[^'\\])*+')|"(?:\\.|[^"\\])*+"|`[^`]*+`)""")

_QUOTED = (
    r"""(?:[a-zA-Z@]{1,2}\#?)?(?P<mark>\\?(?:\"\"\"|'''|["'`]))"""
    r"(?P<quoted>(?:(?!(?P=mark))(?:\\.|.))*+)(?:(?P=mark)|\Z)"
)
_BARE = r"""(?P<bare>(?:[^\s;&,]|,(?!["'])|[;&](?![\w ]+=|\s|$))++)"""
_CLOSED = r"""(?:\\?["'`]|\*\*)?[\])]?"""
_SIGN = r"(?::[=-]|=>|<-|[?|]{1,2}=|[=!]==?|=|:(?!:)(?:\*\*)?)"
_TYPE = (
    r"(?:\[\w*\]|\??: [\w&][\w&'<>\[\]|?. ]{0,40}(?= =)"
    r"|[ \t]+(?i:as )?(?i:str|text|n?varchar|\{ get)[^=,\n]{0,20})"
)
_SIBLING = (
    r"""(?:(?!\b(?:name|key)\W{1,2}[ "']|/>|\n\s*+- |[}\]])[\s\S]){1,120}?"""
    r"""(?:(?<![\w-])(?i:(?:parameter)?value|default)["']?\s*+[=:]|(?<=[\s>])<(?:value|string)>)"""
)


def _way(before: str, literal: str = f"(?:{_QUOTED}|{_BARE})") -> re.Pattern[str]:
    return lazy(rf"{before}[ \t]*+{literal}")


_TYPED = _way(rf"{_TYPE}[ \t]*+:?=(?!=)", f"(?:{_QUOTED})?")
_ELEMENT = _way(
    r"""["']?(?: [\w:]+="[^"]*+")*+>\s*+(?:<!\[CDATA\[)?""",
    r"(?P<text>[^<\n]+?)(?:\]\]>)?\s*+</",
)
_BLOCK = _way(r":[ \t]*+[|>][+-]?\s++")
_GIVEN = _way(
    rf"{_CLOSED}[ \t]*+{_SIGN}(?:[ \t]++[&!]\S++(?= \S)|(?: \()?\s*+(?=[\"'][^:\n]*+(?:\n|$)))?"
)
_SPACED = _way(r"[ \t]++(?:(?i:with \w+ )?(?i:is|by|to|was):?[ \t]|\|[ \t])?")
_FIELD = _way(_SIBLING, rf"(?:{_QUOTED}|(?P<text>(?<=>)[^<\n]++)|{_BARE})")
_GOES_ON = lazy(r"\(| (?:\|\||\?[?:]|or )")
_LABELLED = lazy(r"""(?i:name|key|variable)["']?\s*[=:> ]\s*["']?$""")
_LATER = lazy(rf"(?P<open>[(\[{{])|(?P<close>[)\]}}])|(?P<stop>[,;]|\s(?:\#|//))|(?<!\w){_QUOTED}")
# What stands just before a literal that is the value itself, or the value when there is no other.
_ITSELF = lazy(
    r"(?:\|\||\?\?|\?:|\bor|\belse|(?i:default\w*|value)[\s:=(]+|(?:_or|[oO]rElse)\w*[(|\s]+"
    r"|(?:Secret\w*|(?<!to)Str(?:ing)?|byte|::from|\.of)\(|SecureString|\.fetch\([^()]*\) \{"
    r"|(?i:env\w*|environ\.\w+|env\.\w+|\bdefine|(?:put|set|add|Property|Header)\w*)\([^(),\[]*,)\s*$"
)
# What stands just before a literal that is a key to look up, an encoding or a pattern.
_ARGUMENT = lazy(
    r"(?:\.(?:get\w*|pop|fetch|(?:en|de)code|toString|compile|r?split|\w?strip|replace|\w+[wW]ith)\("
    r"|\w\[)$"
)
_IN_AN_ADDRESS = lazy(r"\b[au]rn:[\w:-]*$")
_SETTER = lazy(r"(?:^|\.)(?:set|with)[A-Z_]|\.password$")
_QUOTE = lazy("[\"'`]")
_LOGIN = lazy(r"(?i)(?:auth(?:[eo]\w+)?|cred\w*)$")
_SCHEME = lazy(r"""(?i:basic|bearer|token|bot|apikey) +([^\s"'`\\]+)""")
_PHRASE = lazy(r"(?: [^\s#=/]+)+(?=\s*$| +#)")
_REST = lazy(r"""[^\s"'`<]*""")


def bound(text: str, lower: str, is_settings: bool) -> Iterator[Span]:
    """`lower` is the text in lower case, letter for letter. In settings, a bare word is a value."""
    done, line, strings = 0, (0, -1), list[Span]()
    for at in sorted(found.start() for stem in _STEMS for found in stem.finditer(lower)):
        if at < done:
            continue
        start = at - matched(_BEFORE, text[max(at - 80, 0) : at][::-1])
        done = end = at + matched(_AFTER, text[at : at + 250])
        if not (least := _least(text[start:end])):
            continue
        if at > line[1]:
            line = (text.rfind("\n", 0, at) + 1, text.find("\n", at) % (len(text) + 1))
            strings = [found.span() for found in _STRINGS.finditer(text, *line) if found[1]]
        around = strings[bisect(strings, (at, 0)) - 1] if strings else (0, 0)
        mention = _Mention(text, (start, end), line, around if around[0] < at < around[1] else None)
        for span in mention.values(least, is_settings):
            done = max(done, span[1])
            yield span


def matched(pattern: re.Pattern[str], text: str) -> int:
    """How many characters it matches at the start."""
    return found.end() if (found := pattern.match(text)) else 0


@lru_cache(maxsize=4096)
def _least(name: str) -> Looks | None:
    """How much a value must look like a secret under this name. None if it names no secret."""
    said = " ".join(words(name))
    if _SECRET.search(said) or (name.isupper() and name.endswith(("_TOKEN", "_PIN"))):
        return None if _ABOUT_ONE.search(said) else Looks.PLAIN
    return Looks.RANDOM if _POSSIBLE.search(said) and not _ABOUT_ONE.search(said) else None


class _Mention:
    """One mention of a name. `string` is the quoted string that it stands in."""

    def __init__(self, text: str, name: Span, line: Span, string: Span | None) -> None:
        self.text, self.at, self.name = text, name[1], text[name[0] : name[1]]
        self.before = text[max(line[0], name[0] - 60) : name[0]]
        self.ends_string = string is not None and string[1] == self.at + 1
        self.in_string = string is not None and not self.ends_string
        self.reach = min(self.at + REACH, string[1] - 1 if string and self.in_string else len(text))
        self.line_end = min(line[1], self.reach)
        opening = text[max(string[0], name[0] - 60) : name[0]] if string else ""
        self.is_incidental = self.before.endswith("/") or (self.ends_string and " " in opening)
        self.is_incidental |= self.name == "pass" and bool(re.search(r"\w $", self.before))

    def values(self, least: Looks, is_settings: bool) -> Iterator[Span]:
        is_verdict = self.name == "PASS" and self.text.startswith(": ", self.at) and not is_settings
        if is_verdict or _IN_AN_ADDRESS.search(self.before):
            return
        least = max(least, Looks.MIXED) if self.is_incidental else least
        opens_block = self.text[self.at : self.line_end].rstrip() == ":"
        if (opens_block or _LABELLED.search(self.before)) and (found := self._match(_FIELD)):
            yield from self._literal(found, least, is_settings or not opens_block)
        if (found := self._match(_TYPED)) or (found := self._match(_ELEMENT)):
            yield from self._literal(found, least) if found.lastgroup else self._later(least)
        elif found := self._match(_BLOCK):
            yield from self._literal(found, least, is_settings=True)
        elif found := self._match(_GIVEN):
            tight = " " not in self.text[self.at : found.start(found.lastgroup or 0)]
            in_shell = (
                self.name.isupper() or self.name[0] == "-" or self.before.endswith(("${", "="))
            )
            is_settings |= tight and (self.in_string or in_shell)
            yield from self._literal(found, least, is_settings, may_be_phrase=not tight)
            yield from self._later(least) if found["bare"] else ()
        else:
            if found := self._match(_SPACED):
                needed = least if self._is_directive(found) else max(least, Looks.MIXED)
                yield from self._literal(found, needed, is_settings=self.name[0] == "-")
            if self.ends_string or self._match(_GOES_ON):
                is_argument = self.ends_string and self.before[:-1].rstrip().endswith(("(", "["))
                yield from self._later(least, depth=int(is_argument))

    def _match(self, way: re.Pattern[str]) -> re.Match[str] | None:
        return way.match(self.text, self.at, self.reach)

    def _is_directive(self, found: re.Match[str]) -> bool:
        """Only a flag, a directive or a definition has a space for its sign. Prose has too."""
        rest = self.text[found.end() : self.line_end].strip()
        is_quoted = found["mark"] in ("'", '"')
        if self.name[0] == "-":
            return is_quoted or rest[:1] in "-\\&|"
        starts_line = self.before.strip() in ("", "ENV")
        if found["mark"] == "`" and " is " in found[0] and self.name.lower() == "password":
            return True
        if self.name.lower() in ("pass", "authorization", "secret"):
            return starts_line and is_quoted
        return is_quoted or (starts_line and not (rest or found["mark"] or found[0][-1] == "."))

    def _later(self, least: Looks, depth: int = 0) -> Iterator[Span]:
        """The literals in the rest of the expression: arguments, fallbacks and the like."""
        is_setter = self.text.startswith("(", self.at) and _SETTER.search(self.name)
        rest = (self.text, self.at + self.ends_string, self.line_end)
        for found in islice(_LATER.finditer(*rest), MOST_STEPS) if _QUOTE.search(*rest) else ():
            depth += bool(found["open"]) - bool(found["close"])
            if depth < 0 or (found["stop"] and (not depth or found["stop"] != ",")):
                return
            if found["quoted"]:
                way = (self.before + self.name + self.text[self.at : found.start()])[-120:]
                needed = least if is_setter or _ITSELF.search(way) else max(least, Looks.MIXED)
                needed = Looks.RANDOM if _ARGUMENT.search(way) else needed
                follows_user = way.rstrip().endswith(("',", '",')) and _LOGIN.search(self.name)
                yield from self._literal(found, Looks.MIXED if follows_user else needed)

    def _literal(
        self,
        found: re.Match[str],
        least: Looks,
        is_settings: bool = False,
        may_be_phrase: bool = False,
    ) -> Iterator[Span]:
        text, is_bare = self.text, found.lastgroup == "bare"
        start, end = found.span(found.lastgroup or 0)
        if scheme := _SCHEME.match(text, start, self.line_end if is_bare else end):
            start, end, least = *scheme.span(1), max(least, Looks.MIXED)
        elif is_bare:
            if is_reference(text[start:end], self.name, is_settings, text[self.at : start]):
                return
            end = start + len(text[start:end].rstrip(",;)]}\\\"'`"))
            if may_be_phrase and looks(text[start:end], "") < Looks.MIXED:
                rest = _PHRASE.match(text, end, self.line_end)
                end = rest.end() if rest else end
        if looks(text[start:end], self.name) >= least:
            end += matched(_REST, text[end : end + 100_000]) if end == self.at + REACH else 0
            yield start, end
