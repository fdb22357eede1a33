"""The difference between two revisions, with no secret in it."""

import difflib
import json

from project.jobs.masking import Masker
from stacks.engine.diff import same
from stacks.language.values import MASK, is_secret, masked
from stacks.models import Revision
from stacks.sources import Sources


def compare(old: Revision, new: Revision) -> list[str]:
    """A unified diff of the files, then of the parameters."""
    mask, before, after = Masker(), old.bundle.open(), new.bundle.open()
    values = (old.given, old.parameters, new.given, new.parameters)
    left, right = (Sources(bundle, *values, mask=mask) for bundle in (before, after))
    # The main template is compared with the main template, whatever each was called.
    earlier = {name: name for name in before.files if name != before.entry}
    earlier[after.entry] = before.entry
    lines: list[str] = []
    for name in sorted({*earlier, *after.files}):
        texts, label = (left.lines(earlier.get(name, "")), right.lines(name)), Sources.name(name)
        lines += difflib.unified_diff(*texts, f"{label} ({old})", f"{label} ({new})", lineterm="")
    return lines + _parameter_lines(old, new)


def _parameter_lines(old: Revision, new: Revision) -> list[str]:
    lines = []
    for name in {**old.parameters, **new.parameters}:
        values = [each.parameters.get(name) for each in (old, new)]
        if not same(*values):
            secret = any(map(is_secret, values))
            for sign, revision, value in zip("-+", (old, new), values, strict=True):
                if name in revision.parameters:
                    lines.append(f"{sign}{name}: {MASK if secret else json.dumps(masked(value))}")
    return [f"--- parameters ({old})", f"+++ parameters ({new})", *lines] if lines else []
