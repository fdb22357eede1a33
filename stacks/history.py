"""The difference between two revisions or bundles, with no secret in it."""

import difflib
import json
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from project.jobs.masking import MASK, Masker
from stacks.engine.diff import same
from stacks.language.bundle import Bundle
from stacks.language.values import Value, is_secret, masked
from stacks.models import Revision
from stacks.sources import Sources


class Side(NamedTuple):
    label: str
    bundle: Bundle
    values: Sequence[Mapping[str, Value]] = ()
    """Parameters, whose secrets may stand in the files too."""

    @classmethod
    def of(cls, revision: Revision) -> "Side":
        return cls(str(revision), revision.bundle.open(), (revision.given, revision.parameters))


def compare(old: Revision, new: Revision) -> list[str]:
    """A unified diff of the files, then of the parameters."""
    return compare_files(Side.of(old), Side.of(new)) + _parameter_lines(old, new)


def compare_files(old: Side, new: Side) -> list[str]:
    mask, before, after = Masker(), old.bundle, new.bundle
    left, right = (Sources(each, *old.values, *new.values, mask=mask) for each in (before, after))
    # The main template is compared with the main template, whatever each was called.
    earlier = {name: name for name in before.files if name != before.entry}
    earlier[after.entry] = before.entry
    lines: list[str] = []
    for name in sorted({*earlier, *after.files}):
        texts = left.lines(earlier.get(name, "")), right.lines(name)
        labels = [f"{Sources.name(name)} ({side.label})" for side in (old, new)]
        lines += difflib.unified_diff(*texts, labels[0], labels[1], lineterm="")
    return lines


def _parameter_lines(old: Revision, new: Revision) -> list[str]:
    lines = []
    for name in {**old.parameters, **new.parameters}:
        if not same(old.parameters.get(name), new.parameters.get(name)):
            values = [each.marked_parameters.get(name) for each in (old, new)]
            secret = any(map(is_secret, values))
            for sign, revision, value in zip("-+", (old, new), values, strict=True):
                if name in revision.parameters:
                    lines.append(f"{sign}{name}: {MASK if secret else json.dumps(masked(value))}")
    return [f"--- parameters ({old})", f"+++ parameters ({new})", *lines] if lines else []
