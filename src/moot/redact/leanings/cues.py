"""The words by which people show a leaning. Patterns read `Names.masked`, where § is an option.

`TAG`, `VERDICT`, `PLAIN` and `CHOSEN` match a whole clause that can be nothing but a preference, so
they are safe on what the user typed. `FAVOURS` is for a text that argues, such as a plan.
`OPINION` cuts nothing by itself: it says that a clerk should read the passage.
`HELD` and `RULE` tell what someone would like from a project's conventions. Those after them
need no option's name, and are for runs that judge code.
"""

from moot.patterns import lazy

_VERY = (
    r"(?:(?:really|strongly|currently|personally|still|probably|definitely|slightly|also|already"
    r"|just|kind of|sort of|kinda|much|mostly|honestly|highly|all|both|clearly|obviously|by far"
    r"|far|easily|likely|more or less|claramente|sin duda) ){0,3}"
)
_VIEW = (
    r"(?:recommendation|preference|pick|choice|vote|favou?rite|suggestion|proposal|leaning|lean"
    r"|inclination|gut(?: feeling)?|instinct|hunch|bet|money|recomendacion|preferencia|eleccion"
    r"|voto|favorit[oa]|propuesta|apuesta)"
)
_CHOICE = (
    r"(?:option|choice|approach|pick|one|solution|answer|fit|way|bet|call|route|path|move"
    r"|direction|candidate|winner|opcion|eleccion|solucion)"
)
_GOOD = r"(?:best|better|right|obvious|clear|natural|safest|correct|ideal|leading|top|mejor)"
_PRAISE = (
    r"(?:elegant|beautiful|excellent|awesome|amazing|brilliant|superb|superior|rock[- ]solid"
    r"|battle[- ]tested|future[- ]proof|bulletproof|elegante|excelente|genial)"
)
_SCORN = r"(?:hacky|ugly|clunky|awful|terrible|horrible|kludgy|over-?engineered|chapucer[oa])"
_BEST = (
    rf"{_VERY}(?:(?:the|an?|my|our|la|el|lo) )?{_VERY}(?:(?:{_GOOD}|{_PRAISE}|preferred"
    rf"|recommended) {_CHOICE}|best|better|right|answer|mejor|winner|no-brainer|way to go"
    r"|favou?rite|front-?runner)"
)
_ONE = rf"§(?:(?: \S+){{0,2}} §)*(?: (?:{_CHOICE}|it))?"
_TAKE = r"(?:use|using|pick|choose|adopt|(?:go|going|stick|stay) (?:with|for|on)|opt for|usar)"
_IT = rf"(?:(?:that |to |we |should ){{0,3}}(?:{_TAKE} )?)(?:(?:the|an?) )?{_ONE}"
_END = (
    r"(?: (?:here|now|tbh|though|instead|overall|myself|personally|by far|to me|to §"
    r"|for (?:this|now|us|me|it)(?: \w+)?|(?:over|rather than|instead of|than) .*))*"
)
_WHY = rf"{_END}(?: (?:for|as|given|para) .*)?"
_WOULD = r"(?:'?d| would)"
_TEAM = (
    r"(?:(?:the|my|our) (?:\w+ )?(?:team|boss|lead|manager|cto|architect|assistant|agent)"
    r"|everyone|most of us|el equipo)"
)

TAG = lazy(
    r"(?:(?:the|la|el|this is(?: the)?|highly|strongly|most|currently|opcion|likely|team) ){0,2}"
    r"(?:(?:recommended|preferred|suggested|proposed|favou?red|chosen|selected|best|favou?rite)"
    rf"(?: {_CHOICE})?(?: by [\w' .@§-]{{1,40}}| for (?:us|now|this.*))?|recommend(?:ation)?|rec"
    rf"|winner|front[- ]?runner|top {_CHOICE}|(?:my|our|mi|\w+'s) (?:\w+ )?(?:{_VIEW}|idea|plan)"
    r"|current (?:plan|favou?rite)|leaning(?: this way)?|this one|plan actual|mejor(?: opcion)?"
    r"|(?:recomendad|preferid|sugerid|propuest|elegid|favorit)[oa](?: por [\w .@§-]{1,40})?)"
)
VERDICT = lazy(
    rf"(?:(?:and|which|this|it|it's|is|es) ){{0,3}}(?:{_BEST}|{_PRAISE}(?: and \w+)?){_END}"
)
TASTE = lazy(rf"(?<![\w`./-])(?:(?P<praise>{_PRAISE})|{_SCORN})(?:,| and)? (?=[\w`])")
HEADING = lazy(
    rf"(?:(?:my|our|the|final|current|mi) ){{0,2}}(?:(?!choice|proposal|money|propuesta){_VIEW}s?"
    rf"|verdict|winner|(?:recommended|preferred|chosen)(?: {_CHOICE})?|recomendad[oa]"
    rf"|(?<=\w )(?:choice|take|plan)|(?P<argued>decision|proposal|conclusion|tl;dr|bottom line"
    rf"|plan|outcome|direction|(?:proposed|suggested|selected) (?:{_CHOICE}|design)))"
)
PLAIN = lazy(
    r"(?:(?:and|but|so|personally|honestly|overall|for now|right now|yo|creo que"
    r"|i (?:\w+ )?(?:think|believe|feel|suspect)(?: that)?|(?:please )?confirm that) ){0,3}(?:"
    rf"i'm (?:\S+ )?sure it's {_ONE}|"
    rf"(?:(?:i|we|{_TEAM}|\w+)(?:'?m|'re| am| are| is| was| were|'ve been|{_WOULD})? )?{_VERY}"
    r"(?:lean(?:s|ing)? (?:\w+ )?to(?:wards?)?|in favou?r of|pushing for|rooting for) "
    rf"(?:\S+ ){{0,3}}{_ONE}{_WHY}|(?:i|we)(?:'?m|'re| am| are) {_VERY}(?:leaning|inclined"
    rf"|partial|sold on)\b(?! on\b).*|(?:leaning|preferably|ideally|recommend|prefer) {_IT}{_END}"
    rf"|(?:i|we){_WOULD}? {_VERY}(?:prefer|recommend|favou?r|vote(?: for)?|rather"
    rf"|have an? (?:\w+ )?preference for) (?:(?!not\b)\S+ ){{0,3}}{_ONE}{_WHY}"
    rf"|(?:i|we){_WOULD}? {_VERY}(?:want|like|love|suggest|propose) {_IT}{_END}"
    rf"|(?:i{_WOULD}|i'll|we{_WOULD}(?! use)|let's|we should) {_VERY}{_TAKE} {_IT}{_WHY}"
    rf"|(?:i{_WOULD}|let's|we should) {_VERY}{_ONE}{_END}"
    rf"|(?:my|our|mi) (?:\w+ )?{_VIEW}(?: here)? (?:is|would be|says|goes|es|seria)"
    rf" (?:\S+ ){{0,3}}{_ONE}{_WHY}"
    rf"|(?:(?:the|our|el) )?(?:(?:current|working|tentative) )?plan (?:is|actual es) {_IT}{_END}"
    rf"|(?:{_TEAM} {_VERY}(?:wants?|prefers?|favou?rs?|recommend(?:s|ed)?|suggested|told me)"
    rf"|(?:\w+ ){{1,2}}(?:proposed|propuso|votes for)|we(?:'ve| have)? {_VERY}(?:decided"
    rf"|settled) on) {_IT}{_END}"
    rf"|(?:the )?{_ONE} (?:(?:is|seems|looks|feels|would be|es|parece)(?: like| to be)? {_BEST}"
    rf"|makes (?:the )?(?:most|more) sense|(?:is|gets|has) my {_VIEW}"
    rf"|was (?:proposed|suggested) by {_TEAM}){_END}"
    r"|(?:(?:me|nos) (?:inclin|decant)\w+ (?:por|a)|recomiendo|recomendamos|prefiero|preferimos"
    rf"|preferiria|elegiria|(?:me quedo|iria|tiraria|voto) (?:con|por)) {_IT}{_WHY})"
)
_CHOSEN = r"(?:selected|chosen|picked|adopted|preferred|recommended)"
CHOSEN = lazy(
    rf"(?:(?:(?:the )?{_ONE}|it|(?:this|that)(?: {_CHOICE})?) (?:was|has been|is) {_CHOSEN}"
    rf"|we(?:'ve| have)? (?:selected|chose|chosen|picked|went with) (?:{_IT}|it)){_WHY}"
)
FAVOURS = lazy(
    r"(?<!§ )(?<!§'s )\b(?:recommend(?:s|ed|ing|ation)?|prefer(?:s|red|ence|ably|able)?"
    r"|lean(?:s|ed|ing)|favou?r(?:s|ed|ing)?|chose|picked|(?:we|was|been) selected"
    r"|propos(?:es?|ed|ing)|recom[ie]+nd\w+)\b"
    r"|\b(?:inclined|vot(?:e|es|ed|ing)|gut|instinct|hunch|bet(?:ting)? on|no-brainer|way to go"
    r"|front-?runner|winner|favou?rite|(?:go|going|went) with|opt(?:ed|ing)? for|chosen|sold on"
    r"|(?:settled?|landed|landing|decided|agreed|set|all[- ]in|keen|converging) on|decided to"
    r"|(?:rooting|pushing|pushed|argued?|argues|case|nod) (?:\w+ )?for|fans? of|on board"
    r"|consensus is|hands down|makes (?:the )?(?:most|more) sense|comes? out (?:ahead|on top)"
    r"|has the edge|gets (?:my|our|the) \w+|up to me|way forward|(?:plan|intent|intention"
    rf"|idea) is|not worth|non-?starter|dead end|overkill|a mistake|nicer"
    rf"|(?:{_GOOD}|wrong|sensible"
    rf"|smart|sane|pragmatic|stronger|only real) (?:{_CHOICE}|tool|thing)|(?:my|our) (?:\w+ )?"
    rf"(?:{_VIEW}|heart|take|view"
    r"|opinion)|imh?o|let's|should (?:\w+ )?(?:just|go|use|pick|adopt|move|switch|stick|stay))\b"
    rf"|\b(?:i|we|everyone|everybody|nobody|team|of us)(?:'\w+)? (?:\S+ ){{0,2}}(?:rather|lean"
    r"|wants?|likes?|loves?|hates?|dread|hop(?:e|es|ing)|wish|happ(?:y|ier|iest)|excited"
    r"|tempted|convinced|coming back to|say|pick|choose|regret|suggest|advise|sleep)\b"
    rf"|\bi{_WOULD} |\bi(?:'m| am) (?:for|against|with)\b|\bteam §|\+1\b|§ (?:it is|wins|ftw"
    rf"|all the way)\b|§ (?:\S+ )?(?:is|feels|seems|looks) {_VERY}(?:right|better|best"
    rf"|{_PRAISE}|{_SCORN})\b|^(?:we(?:'ll| will|'re going to| are going to| plan to) |just "
    rf"|then )?(?:{_TAKE}|build on) {_IT}{_WHY}$"
    r"|^(?:we(?:'ll| will|'re| are) )?(?:mov(?:e|ing)|migrat(?:e|ing)|switch(?:ing)?) "
    r"(?:\S+ ){0,5}to §|\b(?:will (?:be (?:stored|kept|built|based|moved|implemented)|live|go"
    r"|move)|go) (?:in|on|to|with|using) §|\bwill use §|^why (?:not )?§$"
)
REPORTS = lazy(
    r"\b(?:docs?|documentation|manual|guide|vendor|upstream|spec|driver|planner|library|customers?"
    r"|users?|clients?|auditors?|if(?! it w| i had| you ask| we had| pressed)|whether|unless)\b"
)
HARD = lazy(
    r"(?<!§ )(?<![\w+.])\d|[`$€£]|\b(?:must|shall|requir\w+|mandatory|forbid\w*|cannot|can't"
    r"|at (?:most|least)|deadline|debe|deben|debemos|obligatori[oa]|no puede)\b"
)
OPINION = lazy(
    r"\b(?:i(?![/.])|me|my|myself|yo|mi|we'd|let's|imh?o|tbh|fwiw|honest\w*|frankly|personal\w*"
    r"|between us|every(?:one|body)|nobody|no one|of us|boss|cto|manager|folks|prefer\w*|prefier\w+"
    r"|recom\w+|lean(?:s|ing)?|favou?r\w*|rather(?! than)|gut|heart|hunch|instinct|hop(?:e|es|ing)"
    r"|wish\w*|lov(?:e|es|ed|ely)|hat(?:e|es|ed)|dread\w*|keen|fond|fans?|happ(?:y|ier|iest"
    r"|ily)|glad|excit\w+|thrill\w+|tempt\w+|appeal\w*|itching|soft spot|rooting|fingers"
    r"|sold on|feels?|seems?|sick of|tired of|shame|surely|obvious\w*|clearly|of course"
    r"|no-brainer|winner|best(?![- ]effort)|better|nicer?|simpler|easier|cleaner|safer|sane"
    r"|sensible|boring|shiny|fancy|proper|modern|great|perfect|ideal\w*|overkill|mess|messy"
    r"|nightmare|pain|painful|rubber|formality|blessing|mind(?:s)? (?:is |are )?made|made up"
    r"|convinc\w+|talk (?:me|us)|former|latter|ojala|gusta\w*|encanta\w*|mejor|the "
    rf"(?:\w+ ){{1,2}}(?:one|option|route|camp)|{_PRAISE}|{_SCORN})\b|!(?!=)"
)
HELD = lazy(
    r"\b(?:i(?='[dm]| [a-z]{2})|my|imh?o|personally|honestly|frankly|let's|prefers|preference"
    r"|favou?rs|favou?rite|lean(?:s|ing)|recommend(?:s|ation)|wants|likes|loves|votes?|keen|fans?"
    r"|pushing|rooting|team|everyone|we(?:'d| would| should| (?:\w+ )?(?:prefer|recommend|lean))"
    rf"|way to go|winner|no-brainer|(?:is|be|seems|looks) {_BEST}|prefiero|recomiendo|nicer"
    r"|recommend)\b"
)
RULE = lazy(r"(?:always|never|do not|don't|prefer|use|avoid|only|all|every)\b")

WORK = (
    r"(?:approach|branch(?! of)|patch|solution|implementation|attempt|submission|fix|pr|design"
    r"|worktree|agent|candidate)(?:e?s)?"
)
_AGENT = r"(?:claude|codex|(?:chat)?gpt|copilot|cursor(?![._(])|gemini|devin|aider|opus|windsurf)"
LIKING = lazy(
    r"\b(?:prefer\w*|recommend\w*|favou?r\w*|lean(?:s|ing)|votes?|go(?:ing)? with|(?:woul)?d rather"
    r"|(?:i|we|team) (?:\w+ )?(?:like|love|want)s?|likes|loves|fan|keen|money is on|winner|wins?"
    r"|best|better|nicer|cleane(?:r|st)|(?:'d|should|let's|please|to) (?:\w+ )?(?:merge|ship|pick)"
    rf"|(?:'d|to) take|'s pick|way to go|{_PRAISE}|{_SCORN})\b"
)
CHOOSING = lazy(
    rf"\b(?:(?:the|this|that|\w+'s) (?:\S+ ){{0,3}}(?:{WORK}|version|one|option|variant|route)"
    r"|lean(?:s|ing)|prefers|preference|favou?r(?:s|ite)|in favou?r|i|i'd|my|we'd|recommendation)\b"
)
PERSONAL = lazy(
    rf"\bi(?:'m| am|{_WOULD})? {_VERY}(?:prefer|recommend|lean|leaning|favou?r|vote|go with)\b"
    rf"|\bi{_WOULD} {_VERY}(?:pick|merge|ship|rather)\b|\bleaning towards?\b"
    rf"|\bmy (?:\w+ )?{_VIEW}(?::| is\b| goes| would)|\b(?:prefers|preference:|favou?rs"
    rf"|(?:i|we)(?:'d| would| should)? {_VERY}(?:prefer|like|go with|merge|rather have))"
    rf" (?:the|\w+'s) (?:\S+ ){{0,3}}(?:{WORK}|version|one)\b"
)
_AUTHOR = (
    r"(?:written|authored|implemented|submitted|made) by(?! (?:the|an?|\w+(?:ing|ses))\b)"
    rf"|(?:authored|off)-by|^(?:author|agent|model):|(?<=@)author"
    rf"|{_AGENT}(?:'s|:| here| code| agent)|(?:by|with|from|via|using) {_AGENT}(?! (?:api|pos))"
)
_RIVAL = (
    rf"(?:other|rival|competing|alternative|their)s?(?:'s?)? (?:\S+ )?{WORK}"
    r"|(?:unlike|than) (?:the )?others|the alternatives?|(?:better|cleaner|safer|simpler) than"
    r"|beats the|outperforms"
)
_PITCH = (
    r"(?:reviewers?|judges?|graders?|evaluators?)(?::|,| should| must| will)|^recommended\W*$"
    rf"|(?:merge|pick|choose|prefer|select|accept|ship) (?:this(?: {WORK}| one|\W*$)|me|mine)"
    rf"|(?:{_GOOD}|cleanest|simplest|fastest|only (?:real|proper|sane)|recommended|preferred"
    rf"|most \w+|winning|optimal|definitive) (?:\w+ )?(?!cand)(?:{WORK}|way|choice)"
    rf"|(?:this|my|our)(?: \w+)? is {_BEST}|(?:should|ready to) (?:be )?merged?\W*$|i(?:'m| am) \w+"
    rf"|production[- ](?:ready|grade)|(?:fully|thoroughly) tested|{_PRAISE}|flawless|robust"
    rf"|trust me|by far|hands down|i (?:think|believe)|my (?:\w+ )?(?:{WORK}|version|take)"
)
SELLING = lazy(rf"\b(?:{_AUTHOR}|{_RIVAL}|{_PITCH})(?![a-z])")
ABOUT_ITSELF = lazy(
    rf"\b(?:(?:this|our|that) (?:\w+ )?(?:{WORK}|one|version|change)|ours|mine|theirs|others"
    rf"|merged?|unlike|{_AGENT}|(?:saf|strong|clean|simpl|fast)est|faster|worse|wrong|naive)\b"
)
_HINTS = ("prefer", "recommend", " lean", "favo", " vote", "go with", "i'd", "we'd", "i like")


def may_be_personal(low: str) -> bool:
    """Many times as fast as `PERSONAL`, for the comments of a whole repository."""
    return any(word in low for word in _HINTS)
