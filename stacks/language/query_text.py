"""Parsing yaql is slow, so a bundle's expressions are measured before the first is parsed."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from project.documents.document import Document
from stacks.language import limits


@dataclass(slots=True)
class QueryText:
    """The expressions of the files that are read together."""

    _characters: int = 0
    _counted: set[Document] = field(default_factory=set)

    def admit(self, document: Document) -> None:
        if document not in self._counted:
            self._counted.add(document)
            self._characters += sum(map(len, _expressions(document.data)))
        if self._characters > limits.TOTAL_YAQL_CHARACTERS:
            most = f"{limits.TOTAL_YAQL_CHARACTERS:,} characters"
            raise limits.PastLimit(f"Together, the expressions are past the limit of {most}.")


def _expressions(data: Any) -> Iterator[str]:
    left = [data]
    for item in left:
        if type(item) is list:
            left += item
        elif type(item) is dict:
            left += item.values()
            call = item.get("yaql")
            if type(call) is dict and type(text := call.get("expression")) is str:
                yield text
