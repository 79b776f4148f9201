"""What a debate changes besides its record."""

import posixpath
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from moot.brief import Notice
from moot.decisions.recording import Rerun
from moot.decisions.review_items import parse_review
from moot.errors import InputError
from moot.protocols.debate.plan import plan_folder, plan_rows
from moot.protocols.debate.types import Closing, DebateDetail, DebateTerms
from moot.records import amend
from moot.records.changes import Change
from moot.records.checkout import inside, read_page
from moot.records.decision import Decision, Link
from moot.records.names import is_document
from moot.records.stamp import read_stamp
from moot.redact.secrets import mask
from moot.result import AnyResult
from moot.settings import validated
from moot.text import one_line

BACKLOG = "proposed-backlog.md"


def cited(folder: str) -> Link:
    return Link(label="/".join(folder.split("/")[-2:]), path=f"{folder}/decision.md")


@dataclass
class Landing:
    """Plans the changes. `notices` says what could not be landed."""

    root: Path
    terms: DebateTerms
    detail: DebateDetail
    folder: str
    notices: list[Notice] = field(default_factory=list)

    @classmethod
    def of(cls, root: Path, result: AnyResult) -> "Landing | None":
        if isinstance(result.detail, DebateDetail) and result.folder:
            return cls(root, result.brief.terms, result.detail, result.folder)
        return None

    @property
    def backlog(self) -> str:
        plan = self.detail.plan_file
        return posixpath.join(posixpath.dirname(plan) if plan else plan_folder(self.terms), BACKLOG)

    @property
    def pages(self) -> list[str]:
        named = (self.detail.plan_file, self.terms.design_page, self.backlog)
        return [path for path in named if path and _is_page(self.root, path)]

    def _closing(self, chosen: str) -> Closing | None:
        """What follows from the debate's outcome does not follow from another choice."""
        closing = self.detail.closing
        return closing if closing and closing.chosen == chosen else None

    def referred_to(self, decision: Decision) -> Decision:
        """The record also has the review's evidence and the rule, and links to the pages."""
        plan, closing = self.detail.plan_file, self._closing(decision.chosen)
        links = [Link(label="The plan", path=plan)] if plan else []
        if review := re.sub(r":\d+$", "", self.terms.source):
            links.append(Link(label="The review that raised it", path=review))
        found = [f"- {said}" for item in parse_review(self.terms.item) for said in item.evidence]
        links.append(Link(label="The debate's decision", path=cited(self.folder).path))
        rule = [f"Design rule: {closing.design_rule}"] if closing and closing.design_rule else []
        return decision.model_copy(
            update={
                "links": tuple(link for link in links if inside(self.root, link.path).is_file()),
                "context": "\n".join(filter(None, [decision.context, *found])),
                "notes": (*rule, *decision.notes),
                "unsearched": (*decision.unsearched, *(f"/{page}" for page in self.pages)),
            }
        )

    def changes(self, record: str, decision: Decision, replaced: Sequence[str]) -> list[Change]:
        """What this debate added before, or one in a `replaced` folder, is taken out first."""
        link, closing = cited(self.folder), self._closing(decision.chosen)
        texts = {page: self._read(page) for page in self.pages}
        after = {page: text or "" for page, text in texts.items()}
        for old in map(cited, (self.folder, *replaced)):
            after = {page: amend.without(text, page, old) for page, text in after.items()}
        for page, edit in self._edits(closing, link) if closing else ():
            if page in after:
                after[page] = edit(after[page])
            else:
                message = f"{page} is no Markdown or reStructuredText page, so it was left alone."
                self.notices.append(Notice(code="not-a-document", message=message))
        if decision.status == "accepted":
            after = {page: amend.confirmed(text, page, link) for page, text in after.items()}
        changed = [page for page in self.pages if after[page] != (texts[page] or "")]
        changes = [Change(path=page, before=texts[page], after=after[page]) for page in changed]
        if (minutes := self._read(link.path)) is not None:
            landed = amend.with_landing(minutes, link.path, [record, *(changed if closing else ())])
            changes.append(Change(path=link.path, before=minutes, after=landed))
        return changes

    def _read(self, path: str) -> str | None:
        return read_page(self.root, path) if inside(self.root, path).exists() else None

    def _edits(self, closing: Closing, link: Link) -> Iterator[tuple[str, Callable[[str], str]]]:
        rule, work = mask(closing.design_rule), [mask(task) for task in closing.follow_up]
        if plan := self.detail.plan_file:
            yield plan, lambda text: self._amended(text, plan, closing, link)
        if rule and (design := self.terms.design_page):
            yield design, lambda text: amend.with_rule(text, design, rule, link)
        elif rule:
            message = "The design rule is only in the record. Set design_page under [debate]."
            self.notices.append(Notice(code="no-design-page", message=message))
        if work:
            yield self.backlog, lambda text: amend.with_work(text, self.backlog, work, link)

    def _amended(self, text: str, plan: str, closing: Closing, link: Link) -> str:
        for amendment in closing.amendments:
            note = mask(amendment.note)
            if line := plan_rows(text).get(amendment.row):
                text = amend.with_note(text, plan, line, note, link)
            else:
                message = f"{plan} has lost its row {amendment.row}. Amend it by hand: {note}"
                self.notices.append(Notice(code="row-gone", message=one_line(message)))
        return text


def confirmed(root: Path, changes: Sequence[Change]) -> list[Change]:
    """What a debate proposed loses that mark once its record, the first change, is accepted."""
    record = changes[0]
    stamp = read_stamp(record.after, record.path) if record.after != record.before else None
    if not stamp or not isinstance(folder := stamp.rerun.get("papers"), str):
        return []
    rerun = validated(Rerun, stamp.rerun, f"The moot comment of {record.path}")
    replaced = [cited(papers) for papers in debates_of(changes[1:])]
    found = []
    for path in dict.fromkeys([rerun.plan, rerun.brief.get("terms", {}).get("design_page")]):
        if isinstance(path, str) and _is_page(root, path) and (root / path).exists():
            before = read_page(root, path)
            after = amend.confirmed(before, path, cited(folder))
            for old in replaced:
                after = amend.without(after, path, old)
            found.append(Change(path=path, before=before, after=after))
    return found


def debates_of(changes: Sequence[Change]) -> Iterator[str]:
    """The folders of the debates behind records that are being closed."""
    for change in changes:
        with suppress(InputError):
            stamp = read_stamp(change.after, change.path)
            if stamp and isinstance(folder := stamp.rerun.get("papers"), str):
                yield folder


def _is_page(root: Path, path: str) -> bool:
    """A link's target counts too: a repository's settings could name any file."""
    return is_document(path) and is_document(inside(root, path).name)
