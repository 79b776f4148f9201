"""How much a value looks like a secret, and not a type, a reference, a prompt or a stand-in."""

import re
from enum import IntEnum

from moot.patterns import lazy


class Looks(IntEnum):
    INNOCENT = 0
    PLAIN = 1
    """Could be a weak password: `letmein`."""
    MIXED = 2
    """As people make them up: `Summer2024!`."""
    RANDOM = 3
    """As programs make them up."""


_WORD = lazy(r"[A-Z]?[a-zà-ÿ]+|[A-Z]+(?![a-z])")
_PIECE = lazy(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")
_SPOKEN = lazy(
    r"(?i)(?=.{3})[^aeiouy\d]{0,3}(?:[aeiouy]{1,3}[^aeiouy\d]{0,3}+)++[hst]?|is|to|of|id"
)
_CODE = lazy(
    r"\w\(.*\)|\w\[.*\]|\[\w-\w|\\[dwsx]|&&|\|\||[a-z]{3}=\w|^-{1,2}[a-z]+\b|\b[a-z_]{2,}\.[a-z_]{3,}\d?\b(?!\.\d)"
)
_NUMBERED = lazy(
    r"\d*+(?:[a-z]*+_)++[a-z]++\d?|"
    r"\D+[/._:-]v?\d|(?i:sha|utf|latin|cp|iso|rfc|base|aes|[hr]s|argon|pbkdf|ed|x|u?int|oauth)-?\d+\D*"
)
_INNOCENT = lazy(
    # A mask, a variable or a template.
    r".{0,3}|[\W_]+|.*(?:\[MASKED\]|\$\{|\$\(|\{\{|#\{|<%|%\(\w+\)s"
    r"|\{(?:[^\W\d][\w.]*|0)?\}|\.\.\.|…).*|<.*>"
    r"|\[[\w -]+\]"
    r"|\$(?:env:)?(?:[A-Z_][A-Z_\d]*|[a-z_]+(?:[A-Z][a-z]+)*)|%[\w():.]+%|@[\w.]+@|__\w+__"
    r"|[A-Z]+\d?(?:_[A-Z]+\d?)+|.*(?:[xX*•]{5}|\b[xX]{3}\b).*"
    # A place where a secret is kept, a version, a measure or a pattern.
    r"|(?:\.{0,2}|~)/[a-z.][\w.-]*(?:/[\w.-]+)*/?|[A-Z]:\\.*"
    r"|(?:[a-z+]+://|(?:arn|vault|file|env|classpath|workspace|npm):).*"
    r"|[\w/.-]+\.(?:pem|key|txt|json|ya?ml|[jt]sx?|py|html|md|crt)"
    r"|(?:ENC[\[(]|\(\?|\^[\[(.\\]|!\w+ ).*"
    r"|[~^<>=v ]*\d+(?:\.[\dx*]+)+(?:[-+, |].*)?|\d+(?:m?s|[mhd]|px)|\d{4}-\d\d-\d\d.*"
    r"|0x[\dA-Fa-f]{1,8}|(?i:\d*abcdefghijklmnopqrstuvwxyz(?:abc|012|\W).*)"
    r"|\{\".*|[a-z]+(?:\|[\w:,]+)+"
    r"|(?i:change.?(?:me|it|this)|redacted|placeholder|example|todo|true|false|none|null|undefined"
    r"|required|optional|(?:en|dis)abled|string\??|text|bytes|bool(?:ean)?|number|object|varchar.*|latest"
    r"|hidden|unknown|missing|invalid|default|inherit|write|read|basic|bearer|oauth2?|include|float|your[a-z]*)",
    re.DOTALL,
)
_OF_SECRETS = frozenset(
    "password passwords passwd passphrase pass pwd pw secret secrets token key apikey credentials "  # noqa: SIM905
    "creds passwort contraseña senha wachtwoord passe".split()
)
_STAND_IN = frozenset("your here insert replace enter example placeholder".split())  # noqa: SIM905
_SMALL_WORDS = frozenset("a an the is are be to of for in or and not must if with".split())  # noqa: SIM905
_IDENTIFIER = lazy(r"[$@:&*!?]{0,2}[^\W\d]\w*(?:(?:\??\.|->|::)\w+)*[?!]?")
_CALL = lazy(r"[$@:&*!]?([\w.:>-]*)[(\[{<]")
_SCOPE = lazy(
    r"[*!&][A-Za-z_-]+\d?$|(?:var|local|secrets|env|data|module|config|settings|self|process)\."
)


def words(name: str) -> list[str]:
    """`dbPassword2` and `DB_PASSWORD` have the same two."""
    return [word.lower() for word in _WORD.findall(name)]


def looks(value: str, name: str) -> Looks:
    if _INNOCENT.fullmatch(value.removesuffix(".")) or _INNOCENT.fullmatch(value):
        return Looks.INNOCENT
    said, pieces = {*words(value)}, _PIECE.findall(value)
    has_digit = any(map(str.isdigit, pieces))
    if said & _STAND_IN and (said & _OF_SECRETS or not has_digit):
        return Looks.INNOCENT
    if " " in value or (not value.isascii() and not has_digit):
        is_prose = said & (_OF_SECRETS | _SMALL_WORDS) or value.rstrip().endswith(tuple(":.?>"))
        is_label = not has_digit and not (value.islower() and value.isascii())
        is_label &= "phrase" not in name.lower()
        return Looks.INNOCENT if is_prose or is_label or not value.strip()[3:] else Looks.PLAIN
    if not _CODE.search(value):
        if _is_random(value, pieces):
            return Looks.RANDOM if len(value) >= 16 else Looks.MIXED
        if len(value) >= 6 and has_digit and said and not _NUMBERED.fullmatch(value):
            return Looks.MIXED
    # `RESET_PASSWORD = "auth/reset-password"` and `password = "Password"` only repeat the name.
    named = {*words(name)}
    repeats = said <= named | _OF_SECRETS or (len(named) > 1 and named <= said)
    repeats |= "".join(words(name)) == "".join(words(value))
    return Looks.INNOCENT if said and repeats and not has_digit else Looks.PLAIN


def _is_random(value: str, pieces: list[str]) -> bool:
    """Whether much of it is neither words nor anything that could be said aloud."""
    kept = [piece for piece in pieces if not (_SPOKEN.fullmatch(piece) or _is_run_together(piece))]
    is_varied = any(map(str.isdigit, value)) or value.isalpha() or not value.islower()
    unspoken = sum(map(len, kept))
    share = 0.45 if len(pieces) < 7 or not value.isalnum() else 0.3
    return is_varied and unspoken >= max(6, sum(map(len, pieces)) * share) and value.isascii()


def _is_run_together(piece: str) -> bool:
    """Words with no joints, such as `authmechanismproperties`, are rich in vowels."""
    vowels = sum(map(piece.count, "aeiou"))
    return len(piece) > 11 and vowels > len(piece) * 0.28 and not re.search(r"[^aeiouy]{5}", piece)


def is_reference(bare: str, name: str, is_settings: bool, sign: str) -> bool:
    """Whether an unquoted value is code. `sign` is what stands between the name and it."""
    word, is_assigned = bare.rstrip(",;:)]}"), " =" in sign
    if bare == "#":
        return True
    if call := _CALL.match(bare):
        return "." in call[1] or not (
            is_settings
            and looks(re.sub(r"\W", "", word), "") >= Looks.MIXED
            and word[-1].isalnum()
            and word == bare
        )
    if _SCOPE.match(word) and sign[-1:].isspace():
        return True
    if is_settings:
        return False
    if re.search(r"""["'`{}]|\w,\w+[:=]""", word):
        return True
    strength, is_identifier = looks(word, name), _IDENTIFIER.fullmatch(word)
    if strength is Looks.RANDOM or not is_identifier:
        return is_assigned and strength < Looks.MIXED
    is_variable = word != bare or ("=" in sign and not word.rstrip("!").isalnum())
    if is_variable or {*words(word)} & _OF_SECRETS:
        return is_variable or not (name.isupper() and strength is Looks.MIXED)
    is_word = word.isalpha() and (word.islower() or name.isupper()) and len(word) >= 7
    is_word &= "=" not in sign
    return strength < Looks.MIXED and not (is_word and sign[-1:].isspace())
