"""What the doctor says. Nothing here needs the settings, which may be what is wrong."""

import json
from collections.abc import Iterable
from typing import Literal, NamedTuple

from project.shell.lines import clean


class Finding(NamedTuple):
    status: Literal["ok", "warning", "fault", "skipped"]
    finding: str
    mend: str = ""


def ok(finding: str) -> Finding:
    return Finding("ok", finding)


def warning(finding: str, mend: str) -> Finding:
    return Finding("warning", finding, mend)


def fault(finding: str, mend: str) -> Finding:
    return Finding("fault", finding, mend)


def skipped(finding: str) -> Finding:
    return Finding("skipped", finding)


def show(findings: Iterable[tuple[str, Finding]], as_json: bool) -> int:
    """Takes each with the name of its check, and returns the exit status."""
    rows = []
    for check, each in findings:
        rows.append({"check": check, **each._asdict()})
        if not as_json:
            mend = each.mend and f"\n{'':21}To mend: {each.mend}"
            print(clean(f"{each.status:9}{check:11} {each.finding}{mend}"), flush=True)
    is_well = all(row["status"] != "fault" for row in rows)
    if as_json:
        print(json.dumps({"ok": is_well, "checks": rows}, indent=2))
    return 0 if is_well else 1
