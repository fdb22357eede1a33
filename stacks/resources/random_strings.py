"""Generated passwords."""

import secrets
import string
from typing import Final

from stacks.language.schema import Schema
from stacks.language.values import Secret, Value
from stacks.resources.base import Answer, Instance, Invalid, Type
from stacks.resources.declare import integer, records, text

CLASSES: Final = {
    "lettersdigits": string.ascii_letters + string.digits,
    "letters": string.ascii_letters,
    "lowercase": string.ascii_lowercase,
    "uppercase": string.ascii_uppercase,
    "digits": string.digits,
    "hexdigits": string.digits + "ABCDEF",
    "octdigits": string.octdigits,
}
LONGEST: Final = 512
_LEAST: Final = integer("How many of them at least.", default=1, minimum=1, maximum=LONGEST)


class RandomString(Type):
    schema = Schema(
        "A secret random text, which stays until a property changes. A reference gives the text.",
        {
            "length": integer("Its length.", default=32, minimum=1, maximum=LONGEST, replaces=True),
            "character_classes": records(
                "Sorts of characters to use. By default, letters and digits.",
                {"class": text(default="lettersdigits", choices=tuple(CLASSES)), "min": _LEAST},
                replaces=True,
            ),
            "character_sequences": records(
                "More characters to use.",
                {"sequence": text("The characters.", required=True), "min": _LEAST},
                replaces=True,
            ),
            "sequence": text(
                "An older way to name one class.", choices=tuple(CLASSES), replaces=True
            ),
            "salt": text("Change it to get a new text.", replaces=True),
        },
        {"value": "The text."},
    )

    def check(self, it: Instance) -> None:
        pools = _pools(it)
        if not pools or not all(characters for characters, _ in pools):
            raise Invalid("character_sequences", "There are no characters to choose from.")
        if (least := sum(count for _, count in pools)) > it.properties["length"]:
            raise Invalid("length", f"The minimums need a length of at least {least}.")

    def draw(self, it: Instance) -> dict[str, Value]:
        pools = _pools(it)
        chosen = [secrets.choice(characters) for characters, least in pools for _ in range(least)]
        anything = sorted({character for characters, _ in pools for character in characters})
        chosen += [secrets.choice(anything) for _ in range(it.properties["length"] - len(chosen))]
        secrets.SystemRandom().shuffle(chosen)
        return {"value": Secret("".join(chosen))}

    def answer(self, it: Instance) -> Answer:
        return it.drawn["value"], {"value": it.drawn["value"]}


def _pools(it: Instance) -> list[tuple[str, int]]:
    """Each set of characters, with how many of them there must be."""
    given = it.properties
    pools = [(CLASSES[each["class"]], each["min"]) for each in given.get("character_classes", ())]
    if "sequence" in given or "character_classes" not in given:
        pools.append((CLASSES[given.get("sequence", "lettersdigits")], 1))
    return pools + [(x["sequence"], x["min"]) for x in given.get("character_sequences", ())]
