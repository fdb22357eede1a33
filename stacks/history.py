"""The difference between two revisions, with no secret in it."""

import difflib
import json

from project.jobs.masking import Masker
from stacks.engine import secrecy
from stacks.engine.diff import same
from stacks.language.program import load
from stacks.language.values import MASK, Secret, is_secret, masked
from stacks.models import Revision
from stacks.resources import SCHEMAS


def compare(old: Revision, new: Revision) -> list[str]:
    """A unified diff of the files, then of the parameters."""
    mask, before, after = Masker(), old.bundle.open(), new.bundle.open()
    for revision, bundle in ((old, before), (new, after)):
        secrecy.learn_sources(mask, revision.parameters)
        for parameter in load(bundle, SCHEMAS).parameters.values():
            if parameter.secret and parameter.default is not None:
                secrecy.learn_sources(mask, Secret(parameter.default))
    # The main template is compared with the main template, whatever each was called.
    files = {name: content for name, content in before.files.items() if name != before.entry}
    files[after.entry] = before.files[before.entry]
    lines: list[str] = []
    for name in sorted({*files, *after.files}):
        texts = [mask(_text(each.get(name, b""))).splitlines() for each in (files, after.files)]
        lines += difflib.unified_diff(
            texts[0], texts[1], f"{name} ({old})", f"{name} ({new})", lineterm=""
        )
    return lines + _parameter_lines(old, new)


def _text(content: bytes) -> str:
    return content.decode(json.detect_encoding(content), errors="replace")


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
