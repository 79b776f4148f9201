"""JUnit XML that the command wrote: Maven's, and that of any runner without a reporter here."""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element, ParseError

from defusedxml.ElementTree import fromstring

from moot.compare.runners.results import MAX_REPORT_BYTES, Results
from moot.compare.runners.types import TestStatus

_WORD = re.compile(r"[^\W_]+")
_COPIED = re.compile(r"(^|/)(test-classes|resources|fixtures|testdata|node_modules|site-packages)/")
_MAVEN = re.compile(r"(.*?)target/(?:surefire|failsafe)-reports/TEST-")

NAMES = ("junit", "maven", "gradle")


def read(results: Results) -> None:
    for log in results.logs("xml"):
        results.runners.append("pytest")
        results.complete &= not re.search(r"!!! (stopping after|Interrupted)", results.output)
        for case in _cases(results, log.encode()):
            _add_pytest(results, case)
    known = {word for name in results.tests for word in _WORD.findall(name)}
    known |= {word for scope in results.errors for word in _WORD.findall(scope)}
    for path, data in sorted(results.written(".xml")):
        cases = (
            list(_cases(results, data)) if b"<testcase" in data and not _COPIED.search(path) else []
        )
        # The user's own report of tests that a reporter here has given already.
        repeated = sum(known.issuperset(_WORD.findall(case.get("name", ""))) for case in cases)
        maven = _MAVEN.match(path)
        if cases and (maven or 2 * repeated < len(cases)):
            results.runners.append("maven" if maven else "junit")
            for case in cases:
                _add(results, case, f"{maven[1]}src/test/java/" if maven else "")


def _cases(results: Results, data: bytes) -> Iterator[Element]:
    try:
        if len(data) <= MAX_REPORT_BYTES:
            return fromstring(data).iter("testcase")
    except (ParseError, ValueError, LookupError):  # It is cut short, or it declares entities.
        pass
    results.complete = False
    return iter(())


def _add_pytest(results: Results, case: Element) -> None:
    """pytest's own XML gives dotted names, in which only a capital tells a class from a module."""
    module = re.split(r"\.(?=[A-Z])", case.get("classname") or case.get("name", ""))[0]
    case.set("file", f"{module.replace('.', '/')}.py")
    if case.get("classname"):
        _add(results, case, "")
    elif text := case.findtext("error"):
        results.error(case.get("file", ""), re.findall(r"(?m)^E +(.*)", text)[-1:])


def _add(results: Results, case: Element, java_folder: str) -> None:
    owner, name, file = case.get("classname", ""), case.get("name", ""), case.get("file", "")
    if java_folder:
        file = f"{java_folder}{(owner or name).partition('$')[0].replace('.', '/')}.java"
    status: TestStatus = "passed" if case.find("skipped") is None else "skipped"
    message = ""
    for fault in case.findall("failure") + case.findall("error"):
        text = (fault.text or "").strip()
        status, message = "failed", text if java_folder else fault.get("message") or text
    message = re.split(r"\n\s+at ", message)[0]
    results.add(".".join(filter(None, [owner, name])), status, file, message)
