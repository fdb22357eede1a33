"""What the scopes inside all composites share."""

from abc import ABC, abstractmethod
from dataclasses import replace

from project.documents.diagnostics import LimitReached, Refusal
from project.documents.document import Place
from stacks.language import limits
from stacks.language.definition import Definition, Resolved
from stacks.language.scope import Scope, Setting
from stacks.language.template import Template
from stacks.language.values import UNKNOWN, Value


class Inner(Scope, ABC):
    def __init__(
        self,
        owner: Definition,
        template: Template,
        parameters: dict[str, Value],
        facade: Resolved | None = None,
    ) -> None:
        outer = owner.scope
        if owner.path.count("/") >= limits.NESTING:
            message = (
                f"Stacks and groups are nested deeper than the limit of {limits.NESTING} levels."
            )
            raise LimitReached(
                owner.entry.place.error(f"{message} Does a template include itself?")
            )
        self.owner = owner
        context = replace(
            outer.context, stack_name=f"{outer.context.stack_name}-{owner.name}", stack_id=owner.ref
        )
        registry = outer.registry.within(owner.name, owner.found.entry)
        super().__init__(
            outer.run, template, parameters, Setting(context, registry, f"{owner.path}/", facade)
        )

    def finish(self) -> None:
        self.owner.settle_by(self.owner.ref, self)

    @abstractmethod
    def attribute(self, path: list[Value], place: Place) -> Value:
        """An attribute of the composite, by its name and a path into it, or all of them."""

    def of_member(self, key: str, path: list[Value], place: Place) -> Value:
        """Reads resource.NAME, which is an id, or resource.NAME.ATTRIBUTE."""
        _, name, *attribute = key.split(".", 2)
        member = self.resources.get(name)
        if member is None:
            if self.incomplete:
                return UNKNOWN
            hint = self.run.findings.suggest(name, self.resources)
            raise Refusal(place.error(f'"{self.owner.name}" holds no resource "{name}".{hint}'))
        return self.read(member, [*attribute, *path], place) if attribute or path else member.ref

    def read(self, member: Definition, path: list[Value], place: Place) -> Value:
        return member.attribute(path, place)
