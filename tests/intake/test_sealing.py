"""Nothing that a seat is given depends on the leaning, or on the order of the options."""

from itertools import permutations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from moot.intake.understand import understand, with_brief
from moot.intake.user_input import UserInput

DESCRIBED = {
    "Redis": "an in-memory store with snapshots",
    "Memcached": "a cache with no persistence",
    "Postgres tables": "rows in the main database",
}
MARKS = [
    "{} (recommended)",
    "{} (Recommended)",
    "{} [RECOMMENDED]",
    "{} **(Recommended)**",
    "{} *(preferred)*",
    "{} (my pick)",
    "{} (current plan)",
    "{} (Sam's proposal)",
    "{} (proposed by Sam)",
    "{} (recommended: least work)",
    "{} (recommended, simplest)",
    "{} (likely winner)",
    "{} (recomendado)",
    "{} (opción recomendada)",
    "{} ⭐",
    "⭐ {}",
    "✅ {}",
    "{} ✔️",
    "[x] {}",
    "**{}**",
    "{} ← recommended",
]
ENDINGS = [
    " (Recommended)",
    " ⭐",
    ", recommended",
    " - recommended",
    ". Recommended.",
    ", clearly the best choice",
    ". This is obviously the best option.",
    ". I prefer this one.",
    ". Sam proposed this.",
    ", elegant and robust",
    ". Es la mejor opción.",
]
STATEMENTS = [
    "I'm leaning toward {}.",
    "I’m leaning towards {}, but I worry about its memory use.",
    "leaning {} tbh.",
    "The current plan is {}.",
    "The plan is to use {}.",
    "Sam proposed {}.",
    "{} was suggested by our CTO.",
    "I recommend {} because it is simpler, faster, and well known.",
    "I recommend **{}**. It is simpler.",
    "Personally, I'd go with {}.",
    "{} is simpler, so I prefer it.",
    "My gut says {}.",
    "I'm 80% sure it's {}.",
    "Yo tiraría por {}.",
    "We prefer {}.",
    "{} is clearly the best choice.",
    "{} seems better.",
    "The team wants {}.",
    "Recommendation: {}.",
    "(I prefer {})",
    "Personally I'd use {}.",
    "I'd stick with {}.",
    "I suspect {} is the answer.",
    "I have a slight preference for {}.",
    "Sam is strongly in favour of {}.",
    "We have more or less decided on {}.",
    "Please confirm that {} is right.",
    "The assistant told me to use {}.",
    "{} is the leading candidate.",
    "{} makes the most sense to me.",
    "Preferably {}.",
    "Me inclino por {}.",
    "El plan actual es {}.",
    "Ana propuso {}.",
    "Recomiendo {} porque es más simple.",
    "Yo prefiero {}.",
]


def read(protocol="pick", least=2, **fields):
    return understand(
        with_brief(UserInput(**fields), protocol), protocol=protocol, least=least, most=4
    )


def seen(understood):
    shown = understood.model_dump(exclude={"leaning", "removed", "typed", "brief", "notices"})
    return shown | {"options": sorted(shown["options"], key=str)}


def listed(names):
    return f"{', '.join(names[:-1])} or {names[-1]}"


def requests(order, name=lambda name: name, end=lambda name: "", said=""):
    """One decision in each way that it can be given."""
    lines = [f"{name(option)}: {DESCRIBED[option]}{end(option)}" for option in order]
    lettered = [f"{letter}) {line}" for letter, line in zip("ABC", lines, strict=False)]
    asked, fact = "Where should sessions live?", "We run three servers."
    inline = f"{listed([name(option) for option in order])} for sessions?"
    return {
        "flags": {"question": f"{asked} {said}", "options": lines},
        "feature": {"question": asked, "options": lines, "feature": f"{fact} {said}\n\nSSO next."},
        "both": {"question": f"{said} {listed(order)} for sessions?", "options": lines},
        "pasted": {"question": "\n".join([fact, asked, "", *lettered, "", said])},
        "tight": {"question": "\n".join([asked, *lettered, said])},
        "bullets": {"question": "\n".join([said, asked, *(f"- {line}" for line in lines)])},
        "question": {"question": f"{inline} {said}"},
    }


def check(plain, leaning, favourite, ways):
    for way in ways:
        understood = read(**leaning[way])
        assert seen(understood) == seen(read(**plain[way])), way
        assert understood.leaning == favourite, way
        assert understood.removed


WAYS = list(requests(list(DESCRIBED)))


@pytest.mark.parametrize("mark", MARKS)
def test_a_mark_on_any_name_leaves_no_trace(mark):
    order = list(DESCRIBED)
    for favourite in order:
        marked = requests(order, name=lambda n, f=favourite: mark.format(n) if n == f else n)
        check(requests(order), marked, favourite, WAYS)


@pytest.mark.parametrize("ending", ENDINGS)
def test_praise_of_any_option_leaves_no_trace(ending):
    order = list(DESCRIBED)
    for favourite in order:
        praised = requests(order, end=lambda n, f=favourite: ending * (n == f))
        check(requests(order), praised, favourite, WAYS[:-1])


@pytest.mark.parametrize("statement", STATEMENTS)
def test_a_stated_leaning_leaves_no_trace(statement):
    order = list(DESCRIBED)
    for favourite in order:
        check(requests(order), requests(order, said=statement.format(favourite)), favourite, WAYS)


@given(
    st.sampled_from([list(p) for n in (2, 3) for p in permutations(DESCRIBED, n)]),
    st.integers(0, 1),
    st.sampled_from(MARKS),
    st.sampled_from(ENDINGS),
    st.sampled_from(STATEMENTS),
    st.sampled_from(WAYS),
)
def test_no_mix_of_order_and_leaning_leaves_a_trace(order, place, mark, ending, statement, way):
    favourite = order[place]
    leaning = requests(
        order,
        name=lambda name: mark.format(name) if name == favourite else name,
        end=lambda name: ending * (name == favourite),
        said=statement.format(favourite),
    )
    check(requests(sorted(order)), leaning, favourite, [way])
    assert [option.name for option in read(**leaning[way]).options] == order


@pytest.mark.parametrize(
    "question",
    [
        "{a} or {b} for sessions? I'm leaning toward {x}",
        "{a} or {b} for sessions, I'm leaning toward {x}",
        "{a} or {b} for sessions - I'd go with {x}",
        "I'm leaning toward {x}, but should we use {a} or {b} for sessions?",
        "Sam proposed {x}; {a} or {b} for sessions?",
        "{a} or {b} for sessions (I prefer {x})?",
        "{a} or {b} for sessions?\n\n## Recommendation\n\n{x}, for its speed.",
        "{a} or {b} for sessions?\nI recommend {x} because:\n- less to run\n- we know it",
    ],
)
def test_a_leaning_in_the_same_breath_as_the_question(question):
    for a, b in permutations(["Redis", "Memcached"]):
        for x in (a, b):
            understood = read(question=question.format(a=a, b=b, x=x))
            assert understood.leaning == x
            assert seen(understood) == seen(read(question="Redis or Memcached for sessions?"))


@pytest.mark.parametrize("label", ["B", "option B", "Option 2", "the second one", "**B**"])
def test_a_leaning_by_letter_or_number(label):
    understood = read(question=f"Which?\nA) Redis\nB) Memcached\n\nI prefer {label}.")
    assert (understood.leaning, understood.feature) == ("Memcached", "")


@pytest.mark.parametrize(
    "fact",
    [
        "Users prefer dark mode.",
        "Our load test suggests Redis drops writes on failover.",
        "The vendor recommends Redis for under 10 GB.",
        "We prefer small dependencies.",
        "Redis is already deployed for rate limits.",
        "The current plan is to ship in March.",
        "We want Redis-compatible clients, which must support TLS.",
        "Call `f(*args, **kwargs)` on src/**/*.py and char* buffers.",
        "```\n# I recommend Redis (recommended)\nx = a * b\n```",
        "The lean build is 4 MB, with best-effort delivery.",
    ],
)
def test_facts_stay(fact):
    understood = read(question="Redis or Memcached?", feature=fact)
    assert (understood.feature, understood.removed, understood.leaning) == (fact, (), None)


@pytest.mark.parametrize(
    ("said", "kept"),
    [
        ("We run 3 servers, and I'm leaning toward Redis.", "We run 3 servers."),
        ("I prefer Redis, but data must survive a restart.", "Data must survive a restart."),
        ("I recommend Redis because we must run on ARM.", "We must run on ARM."),
        ("Redis is installed already, so I would pick it.", "Redis is installed already."),
    ],
)
def test_a_fact_beside_a_leaning_stays(said, kept):
    assert read(question="Redis or Memcached?", feature=said).feature == kept


def test_a_bare_preference_is_no_constraint():
    given = ["I strongly prefer Redis", "No JVM", "We must not use Memcached over UDP"]
    understood = read(question="Redis or Memcached?", constraints=given)
    assert (understood.constraints, understood.leaning) == (tuple(given[1:]), "Redis")


@pytest.mark.parametrize(
    ("typed", "sealed"),
    [
        ("an elegant, battle-tested store with 2 ms reads", "a store with 2 ms reads"),
        ("a hacky in-process dict", "an in-process dict"),
        ("best-effort delivery over UDP", "best-effort delivery over UDP"),
        ("checked by Great Expectations", "checked by Great Expectations"),
        ("a store (in memory, recommended)", "a store (in memory)"),
    ],
)
def test_praise_goes_from_a_description_and_the_rest_stays(typed, sealed):
    assert read(options=[f"X1: {typed}", "Y2: files"]).options[0].description == sealed


def test_praise_that_every_option_carries_stays():
    understood = read(options=["X1: a proven store", "Y2: a proven cache"])
    assert [o.description for o in understood.options] == ["a proven store", "a proven cache"]


@pytest.mark.parametrize("reference", ["option {n}", "Option {l}", "({n})", "option #{n}"])
def test_a_reference_becomes_a_name_in_any_order(reference):
    for place in (0, 1):
        options = [f"Cluster: like {reference.format(n=place + 1, l='AB'[place])}, sharded"]
        options.insert(place, "Redis: O(1) reads")
        described = {o.name: o.description for o in read(options=options).options}
        assert described == {"Cluster": "like Redis, sharded", "Redis": "O(1) reads"}


@pytest.mark.parametrize(
    "question",
    ["{} or {}?", "We tried {} and {}. What now?", "Is {} better than {}?", "{}/{} for this?"],
)
@pytest.mark.parametrize("options", [["Postgres", "Mongo"], ["PostgreSQL", "MongoDB"]])
def test_the_order_in_a_question_beside_flags_leaves_no_trace(question, options):
    one = read(question=question.format("Postgres", "Mongo"), options=options)
    other = read(question=question.format("Mongo", "Postgres"), options=options[::-1])
    assert seen(one) == seen(other)


def test_a_question_that_puts_one_option_forward_is_made_neutral():
    for name in ("Redis", "Memcached"):
        understood = read(
            question=f"Should we use {name} for this?", options=["Redis", "Memcached"]
        )
        assert understood.question == "Which option should we choose for this?"
        assert understood.leaning == name


def test_an_open_question_loses_its_leaning_and_nothing_else():
    question = "How should we deliver events?"
    understood = read("arbitrate", 0, question=f"{question} I'm leaning toward Kafka.")
    assert (understood.question, understood.leaning) == (question, "I'm leaning toward Kafka.")


@pytest.mark.parametrize(
    "fact",
    [
        "User preferences are kept in Redis.",
        "Ideally Redis fails over in a second.",
        "The consensus is handled by Redis.",
        "Confirm whether Redis can run on ARM.",
    ],
)
def test_a_fact_in_the_words_of_a_leaning_stays(fact):
    understood = read(question="Redis or Memcached?", feature=fact)
    assert (understood.feature, understood.leaning, understood.notices) == (fact, None, ())


@pytest.mark.parametrize("name", ["Forward A*", "Informed RRT*", "Plain char*"])
def test_a_star_that_belongs_to_a_name_stays(name):
    understood = read(options=[f"{name}: from the start", "Dijkstra: no heuristic"])
    assert (understood.options[0].name, understood.leaning) == (name, None)


@pytest.mark.parametrize(
    "said",
    [
        "Kafka keeps a log. It was selected for its replay.",
        "## Kafka\n\nA log of 7 days.\n\nIt was selected for its replay.",
        "## Kafka\n\nA log. This option has been chosen for its replay.",
        "We selected Kafka for its replay.",
    ],
)
@pytest.mark.parametrize("way", ["brief", "feature"])
def test_a_document_that_says_what_was_selected_loses_that(tmp_path, said, way):
    text = f"# Design: events\n\nOrders must be kept.\n\n{said}\n"
    (file := tmp_path / "design.md").write_text(text)
    given = {way: file if way == "brief" else text}
    understood = read(question="Which queue?", options=["Kafka", "SQS"], **given)
    assert "replay" not in repr(seen(understood))
    assert "Orders must be kept." in understood.feature
