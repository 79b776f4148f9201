"""The page, opened from a file in headless Chromium."""

import re

import pytest

from moot.backends.types import Fault
from moot.run import archive
from moot.run.store import find
from moot.testing import Scripted, prefers
from tests.support.pick import WORKERS

HOSTILE = (
    "</pre></details><script>document.title='ran'</script> <img src=x.png> `<b>bold</b>` "
    + "Unbroken" * 15
)
OPEN_ALL = "document.querySelectorAll('details').forEach(each => each.open = true)"
OVERFLOW = "document.documentElement.scrollWidth - document.documentElement.clientWidth"


class Tab:
    def __init__(self, wait, page):
        self.wait, self.page, self.requests, self.complaints = wait, page, [], []

    async def load(self, address):
        self.page.on("request", lambda request: self.requests.append(request.url))
        self.page.on("console", lambda message: self.complaints.append(message.text))
        await self.page.goto(address)

    def evaluate(self, script):
        return self.wait(self.page.evaluate(script))

    def texts(self, selector):
        return self.wait(self.page.locator(selector).all_text_contents())

    def first(self, selector):
        return self.page.locator(selector).first

    def shows(self, selector):
        return self.wait(self.first(selector).is_visible())

    def boxes(self, selector):
        return [self.wait(e.bounding_box()) for e in self.wait(self.page.locator(selector).all())]


@pytest.fixture
def visit(browser, tmp_path):
    (chromium, wait), pages = browser, []

    def open_page(result, width=1280, edit=str, **settings):
        path = tmp_path / "report.html"
        path.write_text(edit(archive.html(result.run)), "utf-8")
        pages.append(wait(chromium.new_page(viewport={"width": width, "height": 800}, **settings)))
        tab = Tab(wait, pages[-1])
        wait(tab.load(path.as_uri()))
        return tab

    yield open_page
    for page in pages:
        wait(page.close())


def test_a_models_markup_stays_text_loads_nothing_and_fits_a_phone(decide, visit, protocol):
    result = decide(protocol, HOSTILE)
    tab = visit(result, width=375)
    assert tab.texts("h1") == [result.account().headline]
    assert tab.evaluate(OVERFLOW) == 0
    tab.evaluate(OPEN_ALL)
    assert tab.evaluate(OVERFLOW) == 0
    assert any("<script>document.title='ran'</script>" in text for text in tab.texts(".said > p"))
    assert "<b>bold</b>" in tab.texts(".said > p code")
    assert tab.texts("script, img") == []
    assert tab.requests == [tab.page.url]
    assert tab.complaints == []
    targets = "[...document.links].map(link => !!document.querySelector(link.getAttribute('href')))"
    assert set(tab.evaluate(targets)) == {True}


def test_the_policy_would_stop_a_script_that_got_in(decide, visit):
    planted = "<footer><script>document.title = 'ran'</script>"
    tab = visit(decide("pick"), edit=lambda page: page.replace("<footer>", planted))
    assert tab.evaluate("document.title").startswith("Where do idempotency keys live?")
    assert "Content Security Policy" in tab.complaints[0]


def test_a_citation_opens_by_click_and_by_keyboard_with_scripts_off(decide, visit):
    tab = visit(decide("pick"), java_script_enabled=False)
    code, summary = ".citation.good .line", tab.first(".citation.good summary")
    assert not tab.shows(code)
    tab.wait(summary.click())
    assert tab.shows(code)
    assert tab.texts(f"{code} > *")[:2] == ["2", "workers = 4"]
    assert tab.texts(".citation.good summary")[0] == "deploy/gunicorn.conf.py:2 quote verified"
    tab.wait(summary.click())
    assert not tab.shows(code)
    for key in ("Shift+Tab", "Tab", "Enter"):
        tab.wait(tab.page.keyboard.press(key))
    assert tab.shows(code)


def test_a_pick_shows_its_caveats_attacks_and_spread(decide, visit):
    result = decide("pick")
    tab = visit(result)
    assert result.warnings[0].message in tab.texts("header .caveats span")
    assert "stands: fatal, 2 of 3" in tab.texts(".label span")
    assert tab.shows(".pips[aria-label='Upheld by 2 of 3 judges']")
    assert tab.texts(".citation.bad .invented")[0] == "workers = 1  # never more"
    assert tab.texts(".citation.bad .status")[0] == "quote failed"
    row = "figure:first-child tbody tr:first-child"
    (track,) = tab.boxes(f"{row} svg")
    centres = [dot["x"] + dot["width"] / 2 - track["x"] for dot in tab.boxes(f"{row} circle")]
    assert [round(10 * centre / track["width"], 1) for centre in centres] == [9, 9, 4]
    assert len({(dot["x"], dot["y"]) for dot in tab.boxes(f"{row} circle")}) == 3
    assert tab.texts(f"{row} td:last-child") == ["7.3"]


def test_a_debate_has_two_sides_and_a_council_sits_abreast(decide, visit):
    first, second, third, *_ = visit(decide("debate")).boxes(".thread .voice")
    assert first["x"] == third["x"] < second["x"]
    assert first["y"] < second["y"] < third["y"]
    advisors = visit(decide("council")).boxes(".columns .voice")
    assert (len({box["x"] for box in advisors}), len({box["y"] for box in advisors})) == (3, 1)


def test_each_seats_prompt_is_exact_and_the_shared_part_is_given_once(decide, visit):
    result = decide("pick")
    tab, sent = visit(result), archive.conversations(find(result.run), result)
    assert tab.texts(".shared pre") == [sent[0].shared]
    assert tab.texts(".seat > pre:first-of-type") == [request.prompt for request in sent]
    assert tab.texts(".seat h3 code") == ['read {"path": "app/db.py"}']
    turns = [turn for request in sent for turn in request.history]
    told = {text for turn in turns for text in (*turn.results, turn.feedback) if text}
    assert len(told) >= 2
    assert told <= set(tab.texts(".seat pre"))
    assert len(tab.texts(".seat .reply")) == sum(not turn.response.calls for turn in turns)


def test_it_follows_the_dark_setting_but_prints_light_with_citations_open(decide, visit):
    tab = visit(decide("pick"), color_scheme="dark")

    def brightness():
        return int(re.findall(r"\d+", tab.evaluate("getComputedStyle(document.body).color"))[0])

    assert brightness() > 200
    tab.wait(tab.page.emulate_media(media="print"))
    assert brightness() < 50
    assert tab.evaluate("document.querySelector('.citation .line').checkVisibility()")


def test_a_failed_seat_is_named_with_its_cause(decide):
    model = Scripted(
        {"judge-3": Fault("rejected", "No <such> thing."), "judge-*": prefers("Table")}
    )
    page = archive.html(decide("pick", model=model).run)
    assert "Only 2 of 3 judges voted" in page.split("</header>")[0]
    assert "No &lt;such&gt; thing." in page


def test_control_characters_are_dropped_from_prose_and_spelled_out_in_a_reply(decide):
    page = archive.html(decide("debate", "Safe \u202eetirw\x1b[31m here.").run)
    assert not re.search("[\u202e\x1b]", page)
    assert "Safe etirw here." in page
    assert r"Safe \u202eetirw" in page


def test_on_a_phone_a_points_link_can_be_tapped_and_a_score_stays_whole(decide, visit):
    judge = prefers("Table", decided_by=["table.1"])
    claim = {"why_it_works": "It is shared.", "evidence": [WORKERS]}
    model = Scripted({"advocate-table": {"claims": [claim]}, "judge-*": judge})
    tab = visit(decide("pick", model=model), width=320)
    assert all(min(box["width"], box["height"]) >= 44 for box in tab.boxes("header .address"))
    labels = tab.evaluate("[...document.querySelectorAll('header .address')].map(a => a.ariaLabel)")
    assert len(set(labels)) == len(labels) > 1
    assert (
        tab.evaluate("getComputedStyle(document.querySelector('h1 .score')).whiteSpace") == "nowrap"
    )
