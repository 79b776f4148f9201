"""No seat reads a report that moot saved, whatever it is called."""

import pytest

import moot
from moot.protocols.registry import NAMES
from moot.redact.own_output import holds_report, is_own_output
from moot.redact.snapshot import Snapshot
from tests.support import command

FORMS = ([], ["--full"], ["--markdown"], ["--html", "-"], ["--json"])


@pytest.mark.parametrize("protocol", NAMES)
def test_every_form_of_report_is_hidden(released, protocol):
    run, before = released.finished[protocol], Snapshot.take(released.project)
    reports = [*(command.moot("show", run, *form).out for form in FORMS), moot.export(run)]
    saved = [text.encode(encoding) for text in reports for encoding in ("utf-8", "utf-16")]
    assert [number for number, data in enumerate(saved) if not is_own_output(data)] == []
    for number, data in enumerate(saved):
        (released.project / f"saved-{number}.txt").write_bytes(data)
    after = Snapshot.take(released.project)
    assert after.paths() == before.paths() and before.changed() == []
    assert {file.path for file in after.export()} == {*before.paths()}


def test_records_and_a_persons_own_words_are_not_reports(released):
    records = [path.read_bytes() for path in released.project.glob("docs/adr/*.md")]
    report = command.moot("show", released.finished["pick"]).out
    assert records and not any(map(holds_report, [*records, f"So:\n```\n{report}```".encode()]))
    notes = f"# My notes\n\n{report}".encode()
    assert holds_report(notes) and not is_own_output(notes)
