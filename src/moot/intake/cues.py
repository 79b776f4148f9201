"""The words by which people show a leaning. Patterns match `prose.shadow` of the text."""

import re

_ADVERBS = (
    r"(?:(?:really|strongly|currently|personally|still|probably|definitely|slightly|also|already"
    r"|just|kind of|sort of|kinda|much|mostly|honestly|highly|all|both|originally|initially) ){0,3}"
)
# "Should we prefer X or Y?" asks, and doesn't lean.
_I = r"(?<!should )(?<!do )(?<!would )(?<!shall )(?<!can )(?<!could )(?<!if )\b(?:i|we)"
_AM = r"(?:'?m|'re| am| are| was| were|'ve been| have been)"
_WOULD = r"(?:'?d|'ll| would| will)"
_WHOSE = r"(?:my|our|\w{1,30}'s)"
_VIEW = (
    r"(?:recommendation|preference|pick|choice|vote|favou?rite|suggestion|proposal|leaning"
    r"|inclination|gut(?: feeling)?|instinct|hunch|bet|take|advice)"
)
_VISTA = r"(?:recomendacion|preferencia|eleccion|voto|favorit[oa]|sugerencia|propuesta|apuesta)"
_CHOICE = r"(?:option|choice|approach|pick|one|solution|answer|fit|way|bet|call)"
_SCHEDULE = r"(?! (?:to )?(?:ship|launch|release|finish|grow|hire|support|lanzar|terminar)\b)"

# These lean whether or not an option can be recognised beside them.
SURE = re.compile(
    rf"(?:{_I}(?:{_AM}|{_WOULD})? {_ADVERBS}|^\W*)(?:lean(?:ing)? (?:\w+ )?to(?:wards?)?|leaning)\b"
    rf"|{_I}{_AM} {_ADVERBS}(?:inclined|tempted|partial|in favou?r|biased|sold on)\b"
    rf"|{_I}{_WOULD}? {_ADVERBS}(?:recommend|vote)\b"
    rf"|{_I}{_WOULD} {_ADVERBS}(?:go (?:with|for)|pick|choose|opt for)\b"
    rf"|\b(?:my|our) (?:\w+ )?{_VIEW}(?: here)?(?: is| would be| says| goes|:|\W*$)"
    rf"|\b(?:current|working|tentative) (?:plan|favou?rite|thinking)(?: is|:){_SCHEDULE}"
    r"|^\W*(?:recommendation|recommended|preferred|verdict|chosen|recomendacion|recomendad[oa])"
    rf"(?: {_CHOICE})?(?:\W{{0,3}}:|\W*$)"
    r"|\b(?:me|nos) (?:inclin|decant)\w+|\b(?:recomiendo|recomendaria|recomendamos|elegiria)\b"
    r"|\b(?:estoy|estamos) (?:inclin|a favor)|\b(?:me quedo|me quedaria|iria|tiraria) (?:con|por)\b"
    rf"|\b(?:mi|nuestra|nuestro) {_VISTA}(?: es| seria|:|\W*$)"
    rf"|\bplan actual(?: es|:){_SCHEDULE}"
)
# These lean only when said of an option: "we prefer small dependencies" is a criterion.
LIKELY = re.compile(
    rf"{_I}(?:{_AM}|{_WOULD}|'ve| have)? {_ADVERBS}(?:do not |don't )?(?:prefer|like|love|favou?r"
    r"|want|rather|suggest|propose|advise|think|believe|feel|reckon|guess|say|hate|dislike|chose"
    r"|picked|decided|settled|agreed|plan|planning|intend|thinking|going|went with|hope)\b"
    r"|\b(?:propos(?:ed|es|ing)|suggest(?:ed|s|ing)|recommend(?:ed|s|ing)|prefer(?:s|red)"
    r"|favou?r(?:s|ed|ite)|lean(?:s|ing)|pushing for|push(?:es|ed) for|vote[sd] for|insists"
    r"|argue[sd] for|advocate[sd]|wants|likes|loves|thinks|front-?runner|no-brainer|way to go)\b"
    rf"|\b{_WHOSE} (?:\w+ )?(?:{_VIEW}|idea|plan|money)\b|\bthe plan(?: is|:)|\bplan is\b"
    r"|^\W*(?:probably|thinking|maybe|quizas?|probablemente)(?: \S+){1,2}(?:$|, but )"
    rf"|{_I}{_AM} (?!not )(?:\S+ )?(?:sure|convinced) (?:it'?s|it is|about|on|we should)\b"
    r"|\blet'?s (?:just )?(?:go|use|pick|stick|choose)|^\W*(?:just )?go with\b|\bim[h]?o\b|\+1\b"
    r"|\b(?:we|you) should (?:\w+ )?(?:use|go|pick|choose|adopt|stick)\b|\bin my (?:opinion|view)"
    r"|(?:\b(?:is|are|seems?|looks?|feels?|sounds?|be)|'s) (?:\w+ ){0,3}(?:best|better|obvious"
    rf"|superior|ideal|perfect|winner|nicer|cleaner|elegant|great|right {_CHOICE}|worse|terrible)"
    r"\b(?!-)"
    rf"|\bi(?:'d| would) {_ADVERBS}(?:use|stick|stay|keep|default|take|start|try|bet|put|do)\b"
    rf"|\bi {_ADVERBS}(?:suspect|expect|figure|imagine|bet|doubt)\b"
    r"|\b(?:in favou?r of|rooting for|fans? of|keen on|drawn to|partial to|ftw|front runner"
    r"|(?:decided|settled) on|already (?:picked|chosen?)|(?:told|tells|advised) (?:me|us) to"
    r"|(?:leading|top|strongest) (?:candidate|contender|option|choice)|an? (?:\w+ )?preference for"
    r"|makes? (?:the )?(?:most|more) sense|the consensus (?:so far |here )?is(?! \w+ed\b))\b"
    r"|^\W*(?:please )?(?:confirm|(?:tell|convince|reassure) me)\b(?! (?:if|whether|how|what))"
    r"|^\W*(?:preference|(?:default|first) choice):|\bif it (?:were|was) up to me\b"
    r"|^\W*(?:preferably|ideally|hopefully|tentatively)(?: \S+){1,2}$"
    r"|^\S+(?: \S+)?, (?:preferably|ideally|hopefully|probably)\W*$"
    r"|(?:(?<!it)(?<!that)'s|'m|\bam) (?:all )?(?:for|(?:on )?team)(?: \S+){1,2}$"
    r"|\b(?:prefier\w+|preferi\w+|propus\w+|propon\w+|propuest[oa]|sugier\w+|sugiri\w+|sugerid[oa]"
    r"|recomiend\w+|recomend\w+|quier[eo]n?|queremos|creo que|opino|voto por|apuesto|optaria"
    r"|usaria|favorit[oa]|me gusta\w*|nos gusta|el plan es|plan actual|se inclina\w*|decidimos)\b"
    r"|\b(?:es|parece|seria) (?:\w+ ){0,3}(?:mejor|ideal|obvi[oa]|superior|perfect[oa]|peor)\b"
)
REQUIRED = re.compile(
    r"\b(?:must|shall|required?|requires|requirement|mandatory|needs? to|ha(?:ve|s) to|cannot"
    r"|can't|at (?:most|least)|no more than|deadline|we need|debe|deben|debemos|tiene que"
    r"|tenemos que|necesitamos|obligatori[oa]|no puede|no podemos)\b"
)

# The whole of a tag beside an option: "(recommended)", "[my pick]", "- Sam's proposal".
TAG = (
    r"(?:(?:the|la|el|this is(?: the)?|highly|strongly|most|currently|opcion|likely|team)"
    r" ){0,2}"
    rf"(?:(?:recommended|preferred|suggested|proposed|favou?red|chosen|selected|best|favou?rite)"
    rf"(?: {_CHOICE})?(?: (?:by|for) [\w' .@-]{{1,40}})?|recommend|recommendation|rec|winner"
    r"|front[- ]?runner"
    rf"|top {_CHOICE}|{_WHOSE} (?:\w+ )?(?:{_VIEW}|idea|plan|preferred(?: {_CHOICE})?)"
    r"|current (?:plan|favou?rite)|leaning(?: this way)?|what i(?:'d| would) (?:do|pick)"
    r"|(?:recomendad|preferid|sugerid|propuest|elegid|favorit)[oa](?: (?:por|de) [\w .@-]{1,40})?"
    rf"|recomendable|mejor(?: opcion)?|(?:mi|nuestr[oa]) (?:opcion )?(?:{_VISTA}|preferid[oa])"
    r"|plan actual|idea de \w{1,30})"
)

PRAISE = (
    r"(?:elegant|beautiful|excellent|great|awesome|amazing|fantastic|brilliant|wonderful|superb"
    r"|superior|perfect(?! hash| forward)|ideal|obvious|best(?! effort| case)|nice|nicest|neat"
    r"|cleanest|robust|rock[- ]solid|battle[- ]tested|future[- ]proof|bulletproof|proven"
    r"|blazing(?:ly)?[- ]fast|lightning[- ]fast|world[- ]class|best[- ]in[- ]class|sensible"
    r"|state[- ]of[- ]the[- ]art|industry[- ]standard|powerful|hacky|ugly|clunky|awful|terrible"
    r"|horrible|messy|kludgy|over-?engineered|inferior|worst(?! case)|elegante|excelente|genial"
    r"|perfect[oa]|obvi[oa]|robust[oa]|maravillos[oa]|fantastic[oa]|potente|chapucer[oa]|fe[oa])"
)
# Beside a tag, "(recommended, simplest)", these are the reason for it.
BEST_AT = re.compile(r"\W*(?:the )?(?:simpl|easi|saf|fast|clean|cheap)e(?:r|st)\W*")
MILD = (
    r"(?:simple|clean|modern|fast|easy|solid|mature|reliable|scalable|flexible|sencill[oa]"
    r"|limpi[oa]|modern[oa]|rapid[oa])"
)
STRESS = (
    r"(?:clearly|obviously|definitely|undoubtedly|by far|hands down|very|really|truly|super|most"
    r"|far|much|claramente|obviamente|sin duda|con diferencia|muy|mas)"
)
# A phrase that is nothing but a verdict.
VERDICT = re.compile(
    rf"\W*(?:(?:and|but|which|this|that|it|it's|is|y|es|{STRESS}|the|a|an|la|el|lo|una?) ){{0,6}}"
    rf"(?:{PRAISE}|better|mejor|winner|no-brainer|way to go|(?:right|clear|natural|safest|smart"
    rf"|simplest|correct|safe) (?:{_CHOICE}|winner))"
    rf"(?: (?:{_CHOICE}|opcion|eleccion|solucion|{STRESS}|here|overall|for us|of all)){{0,3}}\W*"
)
# Said inside an option's own description, these are about that option.
PERSONAL = re.compile(
    r"\b(?:i|my|our|me|mi|yo|propos\w+|suggest\w+|recommend\w+|prefer\w*|favou?r\w*|best|obvious"
    r"|plan is|propus\w+|recom\w+|prefier\w+|sugi\w+|mejor)\b"
)
SCORN = re.compile(
    r"hacky|ugly|clunky|awful|terrible|horrible|messy|kludgy|engineered|inferior|worst|chapucer"
    r"|\bfe[oa]\b"
)
