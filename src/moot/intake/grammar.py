"""The words of the question grammar. Patterns match `prose.shadow` of a sentence."""

import re

from moot.brief import Language
from moot.patterns import lazy

_OR = r"or|vs\.?|v\.|v/s|versus|instead of|rather than|(?:is )?better than"
SEPARATOR: dict[Language, re.Pattern[str]] = {
    "en": lazy(rf",? (?:{_OR}) "),
    "es": lazy(rf",? (?:{_OR}|o bien|o|u|frente a|en (?:lugar|vez) de|(?:es )?mejor que) "),
}
# "and" separates options only after "compare" or "between".
PAIRING = lazy(
    r"(?:^|(?<=[,:] )|(?<=please )|(?<=you )|(?<=to )|(?<=s ))(?:compare|comparing|comparar?"
    r"|comparison of|comparacion de|pros and cons of) (?!between|entre)"
    r"|\b(?:choose|choosing|choice|pick|picking|decide|deciding|decision|torn|debating|stuck"
    r"|trade-?offs?|comparison|better|best|elegir|elijo|elegimos|escoger|decidir|decidirme|dudo"
    r"|dudamos|dudando|comparar|comparacion|mejor) (?:between|among|entre) "
    r"|^(?:between|entre) |\b(?:options|candidates|opciones) (?:are|son) "
)
PAIRED = lazy(r",? (?:and|y|e|with|to|against|con) ")
# "over" separates options only after a verb of choosing: "gRPC over TLS" is one thing.
PREFERRING = lazy(r"(?:^|(?<=we )|(?<=i )|(?<=to ))(?:pick|choose|prefer|go with) ")
OVER = lazy(r" over ")
COMMA = lazy(", ")
# Commas alone make a list only after a word of choosing, or between three bare names.
COMMA_LIST = lazy(
    r"\b(?:pick|choose|decide|which|options|elegir|cual|opciones)\b[^:,]{0,60}: (?=[^:]*, )"
    r"|^(?=[^ ,]+(?:, [^ ,]+){2,}(?: for | para |$))"
)
IDIOM = lazy(
    r"\bor (?:more|less|fewer|later|earlier|newer|older|higher|lower|so|else)\b(?! [a-z]{6})"
    r"|\ban? \w+ or two\b|(?<=\bone )or two\b(?! [a-z]{6})"
    r"|(?<=\d )or (?:more|less|fewer|later|newer|higher)\b"
    r"|(?<=whether )or not|\bo (?:mas|menos|sea)\b|\bbig o\b|\b(?:logical|bitwise|exclusive) or\b"
)
DELIMITER = lazy(r"[:;?] | [-–—]{1,2} |—")

_FILLER = (
    r"(?:(?:so|ok|okay|hey|hi|please|well|then|now|and|but|quick question|help me|can you"
    r"|could you|tell me|oye|entonces|bueno|por favor|ayudame a|y) ){0,3}"
)
_WE = r"(?:we|i|you|one|they)"
_ASK = (
    rf"(?:(?:should|shall|do|would|can|could|must) {_WE}(?: rather| just| really| better)?"
    r"|(?:is it|would it be) (?:better|best|wiser|safer|ok) to|does it make (?:more )?sense to"
    rf"|better to|is it worth"
    r"|(?:i'm |i am |we're )?(?:not sure|unsure|wondering|deciding|decide|can't decide)"
    rf" (?:whether|if) (?:to|{_WE} should)|whether to|(?:nos |me )?conviene(?: mas)?"
    r"|deberia(?:mos)?|debo|debemos|es mejor|seria mejor|mejor|vale la pena|no se si|hay que)"
)
_USE = (
    r"(?:use|using|choose|pick|go with|go for|adopt|prefer|recommend|select|need|get away with"
    r"|usar|usamos|uso|utilizar|utilizamos|elegir|elegimos|elijo|escoger|adoptar|recomiendas)"
)
_WHICH = (
    r"(?:(?:which|what)(?: one| option)?(?:'s| is| would be) (?:the )?(?:better|best)"
    r"(?: choice| option)?"
    rf"|(?:which|what)(?: one)? (?:(?:should|do|would) {_WE}|to) {_USE}|which(?: one)?(?=\s*$)"
    rf"|(?:cual|que) (?:es|seria) (?:la |lo |el )?mejor(?: opcion)?"
    rf"|(?:cual|que) (?:me |nos )?(?:conviene(?: usar)?|{_USE})|thoughts on|what about)"
)
USE = lazy(_USE)
MODAL = lazy(rf"{_FILLER}{_ASK} ")
ASKS_AGAIN = lazy(rf"(?:{_ASK}|just|maybe|rather|simply|quizas?) ")
WORTH = lazy(r"(?:is|would) (.+?)(?: be)? (?:worth it|(?:good )?enough|overkill|better|fine)")
PROPOSES = lazy(
    rf"{_FILLER}{_ASK} (?:{_USE}|keep|(?:switch|move|migrate) to|(?:stay|stick) (?:on|with)) "
)
LEAD_IN = lazy(
    rf"{_FILLER}(?:{_WHICH}(?: (?!for |para |in |en |to |when )|$)"
    r"|(?:is|are|would|es)(?= (?!(?:it|there|this|that|the|mejor|you|we|i) )) )"
)
PLAIN = lazy(rf"{_FILLER}(?:{_WHICH} |(?:{_ASK} )?(?:{_USE} )?|(?:is|are|would|es) )(?:either )?")
INVERTED = lazy(r"(?:should|shall|do|does|would|can|could|must|is|are|will) ")
ANNOUNCES = lazy(rf"^¿|^{_FILLER}(?:{_WHICH}|{_ASK}) | (?:vs\.?|versus) |{PAIRING.pattern}")
# A question that asks for an explanation holds no choice, whatever "or" it has.
OPEN = lazy(
    rf"{_FILLER}(?:why|how|what|which|when|where|who|explain|describe|fix|write|is there|are there"
    r"|did|has|have|does(?! it make)|por que|como|que|cual|cuales|cuando|donde|quien|explica)\b"
)
CONTEXT = lazy(
    r"(?:for|in|on|given|with|if|when|since|as|to|now|so|ok|okay|hey|hi|well|which|what|where|how"
    r"|we|i|our|para|en|si|con|dado|cual|que|donde|como|bueno|oye|hola)\b"
)
SUBJECT = lazy(
    r"(?:should|shall|must|can|could|will|is|are|we|i|the|our|an?|el|la|los|las|debe|deben)\b"
)
ARTICLES = ("the ", "our ", "a ", "an ", "el ", "la ", "los ", "las ")
FINITE = lazy(
    r"\b(?:is|are|was|were|has|fails?|failed|crash(?:es|ed)|hangs|returns|throws|breaks|runs|works"
    r"|doesn't|don't|falla|esta|estan|tiene)\b"
)
VERB = lazy(
    rf"(?<!\S)(?<!the )(?<!our )(?<!\ba )(?:{_USE}|keep|move|migrate|switch|stay|stick|rewrite"
    r"|write|subscribe|publish|listen|fetch|skip|parse|download"
    r"|refactor|patch|build|buy|store|put|run|deploy|host|add|drop|remove|delete|split|merge|leave"
    r"|make|create|return|raise|throw|send|poll|push|pull|upgrade|wait|pin|vendor|fork|wrap|extend"
    r"|replace|ship|retry|fail|embed|inline|extract|expose|hide|support|implement|roll|generate"
    r"|validate|call|name|rename|log|cache|compute|recompute|test|mock|rebase|squash|hire|live|be"
    r"|go|do|start|stop|fix|revert|continue|let|allow|reject|accept|handle|serve|save|release"
    r"|normali[sz]e|denormali[sz]e|shard|scale|depend|rely|share|copy|duplicate|outsource"
    r"|(?:guard|migr|dej|compr|qued|cambi|despleg|almacen|separ|refactoriz|cre|implement|esper"
    r"|actualiz|elimin|pas|arregl|parche|contrat|valid|envi)(?:ar(?:nos|l[oa]s?)?|amos)"
    r"|(?:manten|mov|hac|pon|devolv)(?:er(?:l[oa]s?)?|emos)"
    r"|(?:reescrib|escrib|constru|segu|divid|anad|un)(?:ir(?:l[oa]s?)?|imos))(?!\S)"
    # Alone, these are the names of things.
    r"(?<!^go)(?<!^make)"
)
PREPOSITION = lazy(
    r"(?<!\S)(?:in|on|to|with|as|at|into|via|by|using|through|from|over|en|con|como|a(?= [^ ]+$)"
    r"(?<=ar a)|mediante) "
)
TAIL = lazy(
    r" (?:for|when|given|if|because|since|now that|so that|considering|assuming|before|after"
    r"|between|(?:be )?(?:the |a )?(?:better|best)|faster|(?:be )?the right"
    r"|para|cuando|si|porque|dado|ya que|mejor)\b(?!-)"
)
SHORT_TAIL = lazy(
    r" (?:in|on(?! rails| prem| demand)|as(?! a service| code)|with|to|at|under|across|here"
    r"|these days|today|en|como|con)(?= |$)"
)
COMPARED = lazy(
    r"[ ,:;–—-]*(?:which(?: one)?(?: is| should (?:we|i) \w+)?|cual es)? ?"
    r"(?:be )?(?:(?:the |a )?(?:better|best|right)(?: choice| option| fit)?|mejor)\b"
    r"|[ ,:;–—-]*(?:which(?: one)?(?: (?:should|do|would) (?:we|i|you) \w+)?|thoughts|cual)$"
    r"| (?:be )?(?:worth it|(?:good )?enough|overkill|fine)$"
)
ONE_OF = lazy(r"(?:one|a single) (.*[a-z])")
SEVERAL = ("two", "three", "four", "several", "many")
NO_OPTION = ("yes", "si", "not", "no", "what", "something else", "otra cosa", "que")
