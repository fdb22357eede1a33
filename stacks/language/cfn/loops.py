"""Writes out Fn::ForEach, as the AWS::LanguageExtensions transform does."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, Final

from project.documents.diagnostics import LimitReached, Refusal
from project.documents.document import Place
from stacks.language.compiler import Compiler
from stacks.language.limits import PastLimit, check_size
from stacks.language.scalars import aws_text
from stacks.language.values import is_known, is_secret

if TYPE_CHECKING:
    from stacks.language.scope import Scope

PREFIX: Final = "Fn::ForEach::"
_PLACEHOLDER: Final = re.compile(r"([$&])\{([^${}]+)\}")


def has_loop(raw: Any) -> bool:
    if isinstance(raw, dict):
        return any(key.startswith(PREFIX) or has_loop(item) for key, item in raw.items())
    return isinstance(raw, list) and any(map(has_loop, raw))


class Unroller:
    def __init__(self, compiler: Compiler, scope: "Scope") -> None:
        self.incomplete = False
        """A loop was left out, because what it runs over is not known yet."""
        self._compiler = compiler
        self._scope = scope
        self._values = self._characters = 0

    def entries(
        self, raw: dict[str, Any], place: Place, bound: dict[str, str]
    ) -> dict[str, tuple[Any, Place]]:
        """Each key of a map with its value and its place, which may be within a loop."""
        entries: dict[str, tuple[Any, Place]] = {}
        for key, value, here in self._items(raw, place, bound):
            if key in entries:
                raise Refusal(here.error(f'Fn::ForEach makes the key "{key}" twice.'))
            entries[key] = (value, here)
        return entries

    def _items(
        self, raw: dict[str, Any], place: Place, bound: dict[str, str]
    ) -> Iterator[tuple[str, Any, Place]]:
        for key, item in raw.items():
            here = place.key(key)
            if not key.startswith(PREFIX):
                yield self._filled(key, here, bound), self._value(item, here, bound, key), here
                continue
            if (
                not isinstance(item, list)
                or [type(part) for part in item[::2]] != [str, dict]
                or item[3:]
            ):
                raise Refusal(here.error("Fn::ForEach takes a list: [name, list, map]."))
            for each in self._collection(self._value(item[1], here / 1, bound), here / 1):
                self._count(here, len(bound))
                yield from self._items(item[2], here / 2, bound | {item[0]: each})

    def _value(self, raw: Any, place: Place, bound: dict[str, str], key: str = "") -> Any:
        self._count(place, 0)
        if isinstance(raw, str):
            fills = key in ("Fn::Sub", "Fn::GetAtt", "Ref")
            return self._filled(raw, place, bound) if fills else self._counted(raw, place)
        if isinstance(raw, list):
            return [
                self._value(item, place / index, bound, "" if index and key == "Fn::Sub" else key)
                for index, item in enumerate(raw)
            ]
        if not isinstance(raw, dict):
            return raw
        if len(raw) == 1 and isinstance(raw.get("Ref"), str) and raw["Ref"] in bound:
            return self._counted(bound[raw["Ref"]], place)
        value = {name: item for name, (item, _) in self.entries(raw, place, bound).items()}
        text = value.get("Fn::Sub")
        # As plain text it can serve where only a name may stand, as in DependsOn.
        return (
            text
            if bound and len(value) == 1 and isinstance(text, str) and "${" not in text
            else value
        )

    def _collection(self, raw: Any, place: Place) -> list[str]:
        items = self._compiler.compile(raw, place).value(self._scope)
        if not is_known(items):
            self.incomplete = True
            return []
        if is_secret(items):
            raise Refusal(
                place.unsupported(
                    "Fn::ForEach cannot run over a secret, which would show in names."
                )
            )
        if not isinstance(items, list) or not all(
            isinstance(aws_text(item), str) for item in items
        ):
            raise Refusal(place.error("Fn::ForEach runs over a list of texts."))
        return [aws_text(item) for item in items]

    def _filled(self, text: str, place: Place, bound: dict[str, str]) -> str:
        def fill(found: re.Match[str]) -> str:
            value = bound.get(found[2])
            if value is None:
                return found[0]
            self._counted(value, place)
            return value if found[1] == "$" else re.sub("[^A-Za-z0-9]", "", value)

        return _PLACEHOLDER.sub(fill, self._counted(text, place))

    def _counted(self, text: str, place: Place) -> str:
        self._count(place, len(text))
        return text

    def _count(self, place: Place, characters: int) -> None:
        self._values += 1
        self._characters += characters
        try:
            check_size(values=self._values, characters=self._characters)
        except PastLimit as fault:
            raise LimitReached(place.error(f"Fn::ForEach: {fault}")) from None
