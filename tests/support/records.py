"""Writing a record with no run behind it."""

from moot.records.changes import apply, locked
from moot.records.writer import plan_record


def write_record(root, decision, **options):
    with locked(root):
        changes = plan_record(root, decision, **options)
        apply(root, changes)
    return changes
