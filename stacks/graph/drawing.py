"""A graph as the JSON that static/js/graph.js draws. It holds no property, so no secret."""

import json
from typing import Any, NamedTuple

from project.templatetags.pages import tone_of
from stacks.graph import outline
from stacks.models import Stack
from stacks.templatetags.stacks import action_tone, action_words

LONGEST_REASON = 600


class Box(NamedTuple):
    path: str
    type: str
    needs: list[str]
    word: str
    tone: str
    reason: str = ""
    is_stored: bool = False


def of_stack(stack: Stack) -> list[Box]:
    declared = {}
    is_unfinished = stack.in_progress or stack.failed
    if is_unfinished and stack.revision and not stack.status.startswith(("DELETE", "ROLLBACK")):
        declared = outline.of_revision(stack.id, stack.revision.number)
    boxes = {
        path: Box(path, each["type"], each["needs"], "PENDING", "idle")
        for path, each in declared.items()
    }
    rows = stack.resources.values_list("path", "type", "status", "reason", "versions")
    for path, type_name, status, reason, versions in rows:
        needs = declared[path]["needs"] if path in declared else outline.last_needs(versions)
        boxes[path] = Box(path, type_name, needs, status, tone_of(status), reason, is_stored=True)
    return list(boxes.values())


def of_plan(result: dict[str, Any]) -> list[Box]:
    changes = {change["resource"]: change for change in result["plan"]["changes"]}
    boxes = []
    for path, each in result["graph"].items():
        word, tone, reason = "no change", "idle", ""
        if change := changes.get(path):
            word, reason = action_words(change["action"]), change["reason"]
            tone = action_tone(change["action"]) or "warn"
            if change["data_loss"]:
                word, tone = f"{word}, data is lost", "bad"
        boxes.append(Box(path, each["type"], each["needs"], word, tone, reason))
    return boxes


def as_json(boxes: list[Box]) -> str:
    """A fan of servers names the same few needs, so those go by number."""
    boxes = sorted(boxes)
    numbers = {box.path: number for number, box in enumerate(boxes)}
    return json.dumps(
        [
            box._asdict()
            | {
                "needs": [numbers[need] for need in box.needs if need in numbers],
                "reason": box.reason[:LONGEST_REASON],
            }
            for box in boxes
        ],
        separators=(",", ":"),
    )
