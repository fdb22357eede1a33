"""CloudFormation's CreationPolicy."""

import re
from typing import Final, NamedTuple

from project.documents.diagnostics import Refusal, did_you_mean
from stacks.language.values import UNKNOWN, Value, revealed
from stacks.resources.base import Instance

MOST_SECONDS: Final = 43_200
_DURATION: Final = re.compile(r"PT(?:(\d{1,9})H)?(?:(\d{1,9})M)?(?:(\d{1,9})S)?", re.ASCII)


class Policy(NamedTuple):
    wanted: int
    timeout: int


def policy_of(it: Instance) -> Policy | None:
    """None where no signal is asked for. What a plan does not know yet reads as the default."""
    given = revealed(it.creation_policy)
    if not (given and it.definition):
        return None
    place = it.definition.entry.settings["creation_policy"].place
    for key in given.keys() - {"ResourceSignal"}:
        message = f'"{key}" is not supported here. A CreationPolicy takes ResourceSignal.'
        raise Refusal(place.key(key).unsupported(message))
    signal, place = _known(given["ResourceSignal"], {}), place / "ResourceSignal"
    if not isinstance(signal, dict):
        raise Refusal(place.error("ResourceSignal must be a map."))
    for key in signal.keys() - {"Count", "Timeout"}:
        hint = did_you_mean(key, ("Count", "Timeout"))
        raise Refusal(place.key(key).error(f'ResourceSignal has no "{key}".{hint}'))
    count = str(_known(signal.get("Count"), 1))
    if not re.fullmatch(r"[0-9]{1,4}", count):
        raise Refusal((place / "Count").error("Count must be a whole number below 10,000."))
    found = _DURATION.fullmatch(str(_known(signal.get("Timeout"), "PT5M")))
    hours, minutes, seconds = map(int, found.groups("0") if found else "000")
    if not 0 < (timeout := hours * 3600 + minutes * 60 + seconds) <= MOST_SECONDS:
        message = "Timeout must be a duration such as PT15M, from PT1S to PT12H."
        raise Refusal((place / "Timeout").error(message))
    return Policy(int(count), timeout) if int(count) else None


def _known(value: Value, default: Value) -> Value:
    return default if value is None or value is UNKNOWN else value
