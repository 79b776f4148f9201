import pytest
from hypothesis import given
from hypothesis import strategies as st

from moot.intake.question import parse_question
from moot.redact.leanings.prose import language_of, sentences

# The question as typed, then its options.
CHOICES = """
Redis or Memcached? | Redis | Memcached
redis or memcached | redis | memcached
REDIS OR MEMCACHED?? | REDIS | MEMCACHED
Redis vs Memcached | Redis | Memcached
Redis vs. Memcached | Redis | Memcached
Redis VS. Memcached? | Redis | Memcached
REST versus GraphQL | REST | GraphQL
Redis or Memcached for the session cache? | Redis | Memcached
Kafka, RabbitMQ or SQS? | Kafka | RabbitMQ | SQS
Kafka, RabbitMQ, or SQS for order events? | Kafka | RabbitMQ | SQS
npm vs yarn vs pnpm | npm | yarn | pnpm
C++ or C#? | C++ | C#
Node.js vs Deno | Node.js | Deno
.NET or Go? | .NET | Go
Go or Rust for the CLI? | Go | Rust
Rust or Go | Rust | Go
Pick Zig over Rust | Zig | Rust
Should we choose Zig over Rust for the CLI? | Zig | Rust
gRPC over TLS or REST? | gRPC over TLS | REST
One table or two in the DB? | One table | two tables
One index or several? | One index | several indexes
Jobs in Redis or in Postgres? | Redis | Postgres
Make or Bazel? | Make | Bazel
blocking I/O or async I/O? | blocking I/O | async I/O
ORM or raw SQL? | ORM | raw SQL
std::vector or std::deque? | std::vector | std::deque
`a or b` vs `a | b`
Compare Postgres and MySQL | Postgres | MySQL
compare Postgres, MySQL and SQLite for a small shop | Postgres | MySQL | SQLite
Compare Flask with Django | Flask | Django
Can you compare React vs Vue? | React | Vue
Which is better, tabs or spaces? | tabs | spaces
which is better: uv or poetry | uv | poetry
Which is better Postgres or MySQL | Postgres | MySQL
What's better for analytics, DuckDB or ClickHouse? | DuckDB | ClickHouse
Which database should we use: Postgres or MongoDB? | Postgres | MongoDB
Should we use Redis or Memcached? | Redis | Memcached
should i use pytest or unittest in this repo | pytest | unittest
Should we go with gRPC or REST between services? | gRPC | REST
Should we use Redis or should we use Memcached? | Redis | Memcached
Should we store sessions in Redis or Postgres? | Redis | Postgres
Should we store sessions in Redis or in Postgres? | Redis | Postgres
Should we rewrite the parser or patch it? | rewrite the parser | patch it
Should we keep Postgres or move to DynamoDB? | keep Postgres | move to DynamoDB
Should we build or buy? | build | buy
Should the API return JSON or XML? | JSON | XML
Should IDs be UUIDs or integers? | UUIDs | integers
Do we deploy weekly or daily? | weekly | daily
Is it better to use threads or processes? | threads | processes
Is Redis or Memcached better for sessions? | Redis | Memcached
Is Redis better than Memcached? | Redis | Memcached
Should we use uv instead of pip? | uv | pip
For the job queue, Celery or RQ? | Celery | RQ
Job queue: Celery or RQ? | Celery | RQ
Where should sessions live? Redis or Postgres? | Redis | Postgres
Where does the retry limit live - client or queue? | client | queue
Help me choose between Vite and webpack | Vite | webpack
I'm torn between Svelte and React for the admin UI | Svelte | React
We need to decide between a monorepo and separate repos. | a monorepo | separate repos
Postgres or MySQL, given that we run on RDS? | Postgres | MySQL
Postgres vs MySQL: which is better? | Postgres | MySQL
Ruby on Rails or Django? | Ruby on Rails | Django
Django or Ruby on Rails? | Django | Ruby on Rails
Postgres on RDS or MySQL on Aurora? | Postgres on RDS | MySQL on Aurora
"build and test" or "test only"? | build and test | test only
Users log in by email or phone. JWT or server sessions? | JWT | server sessions
JWT or sessions? We have three servers. | JWT | sessions
Python 3.11 or 3.12? | Python 3.11 | 3.12
Would you recommend Terraform or Pulumi? | Terraform | Pulumi
Should we use Redis or not? | use Redis
Should the worker poll the table or subscribe to events? | poll the table | subscribe to events
Is it worth moving to FastAPI, or should we stay on Flask? | moving to FastAPI | stay on Flask
We're deciding between Auth0, Clerk and our own | Auth0 | Clerk | our own
Either Kafka or Pulsar, which one should we pick? | Kafka | Pulsar
Would Postgres or SQLite be a better fit for a desktop app? | Postgres | SQLite
How should we paginate, with cursors or offsets? | cursors | offsets
Should we use SQLite, or is Postgres worth it? | SQLite | Postgres
Can we get away with SQLite or do we need Postgres? | SQLite | Postgres
Tailwind v. CSS modules | Tailwind | CSS modules
Help me pick: Poetry, PDM, Hatch | Poetry | PDM | Hatch
Redis, Valkey, Memcached? | Redis | Valkey | Memcached
Redis o Memcached | Redis | Memcached
¿Redis o Memcached para la caché de sesiones? | Redis | Memcached
¿MySQL u Oracle? | MySQL | Oracle
elegir entre Postgres y MongoDB | Postgres | MongoDB
Decidir entre Kafka, NATS y SQS para los eventos | Kafka | NATS | SQS
comparar Angular y React | Angular | React
Comparar Java con Kotlin | Java | Kotlin
¿Cuál es mejor, Python o Go? | Python | Go
cual es mejor python o go | python | go
CUÁL ES MEJOR: VUE O REACT | VUE | REACT
¿Conviene usar TypeORM o Prisma? | TypeORM | Prisma
conviene usar monorepo o multirepo en este proyecto | monorepo | multirepo
¿Deberíamos guardar las sesiones en Redis o en Postgres? | Redis | Postgres
¿Usamos REST o GraphQL? | REST | GraphQL
¿Qué base de datos usamos: Postgres o Mongo? | Postgres | Mongo
Dudo entre Django e Ionic | Django | Ionic
¿Reescribir el módulo o mantenerlo? | Reescribir el módulo | mantenerlo
"""
NO_CHOICE = """
What is an ORM?
How does async I/O work?
Can we add logging and/or tracing?
Why does the build fail on Linux or macOS?
How do I install or upgrade Redis?
Explain the difference between TCP and UDP
The service crashes on Linux or macOS
Is there a faster parser or serializer?
Do we need 3 or more replicas?
Should we use Redis?
What is the Big O of this sort?
How should we deliver events to billing?
Add a cache and a queue
Monorepo: yes or no?
Thanks, that works
¿Qué es un ORM?
¿Por qué falla en Linux o en Windows?
¿Cómo configuro Redis?
or
vs Redis
?
"""
ROWS = [row.split(" | ") for row in CHOICES.strip().split("\n") if "`" not in row]


@pytest.mark.parametrize("row", ROWS, ids=lambda row: row[0])
def test_finds_the_options(row):
    assert parse_question(row[0]).options == tuple(row[1:])


@pytest.mark.parametrize("text", [*NO_CHOICE.strip().split("\n"), ""])
def test_a_question_with_no_choice_stays_whole(text):
    parsed = parse_question(text)
    assert (parsed.options, parsed.question) == ((), text)


def test_code_holds_no_separator():
    assert parse_question("`a or b` vs `a | b`").options == ("a or b", "a | b")


@pytest.mark.parametrize(
    ("text", "question"),
    [
        ("Redis vs Memcached", "Which option should we choose?"),
        ("Should we use SQLite, or is Postgres worth it?", "Which option should we choose?"),
        ("Redis or Memcached for sessions?", "Which option should we choose for sessions?"),
        ("Should we use A1 or B2 here?", "Which option should we choose here?"),
        ("Where should sessions live: Redis or Postgres?", "Where should sessions live?"),
        ("Where should sessions live? Redis or Postgres?", "Where should sessions live?"),
        ("Should we store keys in Vault or KMS?", "Which option should we store keys in?"),
        ("Should the API return JSON or XML?", "Which option should the API return?"),
        ("Job queue: Celery or RQ?", "Job queue: which option should we choose?"),
        ("Is Vue or React better for forms?", "Which option should we choose for forms?"),
        ("Postgres vs MySQL: which is better?", "Which option should we choose?"),
        ("¿Redis o Valkey para la caché?", "¿Qué opción conviene elegir para la caché?"),
        ("JWT or sessions? We run 3 pods.", "Which option should we choose? We run 3 pods."),
    ],
)
def test_what_is_left_is_a_question(text, question):
    assert parse_question(text).question == question


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("Redis o Memcached", "es"),
        ("cual es mejor python o go", "es"),
        ("Redis or Memcached", "en"),
        ("Is I/O slow in Los Angeles?", "en"),
        ("Redis vs Memcached", None),
    ],
)
def test_tells_the_language(text, language):
    assert language_of(text) == language


NAMES = ["Redis", "C++", "C#", "Node.js", "async I/O", "Go", "an ORM", "SQLite", "plain files"]
FRAMES = [
    ("{}?", "or"),
    ("{} for the session cache?", "vs"),
    ("Should we use {}?", "or"),
    ("which is better, {}", "or"),
    ("Compare {} for this service", "and"),
    ("Where should it live: {}?", "or"),
    ("¿Conviene usar {} para la caché?", "o"),
    ("elegir entre {}", "y"),
]


@given(
    st.lists(st.sampled_from(NAMES), min_size=2, max_size=4, unique=True), st.sampled_from(FRAMES)
)
def test_any_names_in_any_order_leave_the_same_question(names, frame):
    def parsed(order):
        return parse_question(frame[0].format(f"{', '.join(order[:-1])} {frame[1]} {order[-1]}"))

    assert parsed(names).options == tuple(names)
    assert parsed(names).question == parsed(sorted(names)).question


@given(st.text() | st.lists(st.sampled_from(CHOICES.split())).map(" ".join))
def test_no_option_is_invented(text):
    assert all(
        option in " ".join(text.replace("¿", "").split()) for option in parse_question(text).options
    )
    assert "".join(sentences(text)) == text
