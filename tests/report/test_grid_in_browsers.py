"""The grid, a diff and links to both, in Chromium and in Debian's Firefox."""

import pytest

from moot.report.html import page
from tests.report.conftest import FIREFOX, IN_CI
from tests.report.firefox import firefox


class Chromium:
    def __init__(self, page, wait):
        self.page, self.wait = page, wait

    def open(self, address):
        self.wait(self.page.goto("about:blank"))
        self.wait(self.page.goto(address))

    def evaluate(self, script):
        return self.wait(self.page.evaluate(script))

    def click(self, selector):
        self.wait(self.page.locator(selector).first.click())


@pytest.fixture(params=["chromium", "firefox"])
def tab(request, tmp_path):
    if request.param == "chromium":
        chromium, wait = request.getfixturevalue("browser")
        phone = wait(chromium.new_page(viewport={"width": 375, "height": 700}))
        yield Chromium(phone, wait)
        wait(phone.close())
        return
    if not FIREFOX and not IN_CI:
        pytest.skip("there is no firefox-esr on PATH")
    assert FIREFOX, "CI must install firefox-esr"
    with firefox(FIREFOX, tmp_path) as opened:
        yield opened


def in_view(tab, selector):
    """The text of each such element that is drawn, and is within the window."""
    return tab.evaluate(
        f"[...document.querySelectorAll(`{selector}`)].filter(each => each.checkVisibility()"
        " && each.getBoundingClientRect().top < innerHeight"
        " && each.getBoundingClientRect().bottom > 0).map(each => each.textContent)"
    )


def test_a_cell_opens_its_message_and_a_link_opens_a_cell_or_a_diff(compared, tab, tmp_path):
    (path := tmp_path / "report.html").write_text(page(compared, ()), "utf-8")
    tab.open(path.as_uri())
    assert in_view(tab, "h1") == [compared.account().headline]
    assert tab.evaluate("document.querySelectorAll('script, img').length") == 0
    cells = "[...document.querySelectorAll('#test-1 td[title]')]"
    assert tab.evaluate(f"{cells}.map(cell => cell.textContent)") == ["✗", "✓", "✗", "∅"]
    assert tab.evaluate(f"Math.min(...{cells}.map(cell => cell.offsetWidth))") > 24
    colours = tab.evaluate(f"{cells}.map(cell => getComputedStyle(cell).color)")
    assert colours[0] == colours[2] != colours[1]
    assert not tab.evaluate("document.querySelector('#test-2').checkVisibility()")

    tab.click("#test-1 a[href='#test-1-2']")
    [message] = in_view(tab, ".message pre")
    assert "71 != 73" in message and "<img src=x>" in message
    tab.click("#test-1-2 a")
    assert in_view(tab, ".message pre") == []
    tab.open(f"{path.as_uri()}#test-1-0")
    assert "72 != 73" in in_view(tab, ".message pre")[0]

    tab.click("a[aria-label='The diff of agent/lower']")
    assert "- 1" in in_view(tab, ":target ins")[0]
    address = tab.evaluate("location.href")
    tab.open(address)
    assert "<script>" in in_view(tab, ":target ins")[0]
    assert in_view(tab, ":target ins .k") == ["return"]
    overflow = "document.documentElement.scrollWidth - document.documentElement.clientWidth"
    assert tab.evaluate(overflow) == 0
