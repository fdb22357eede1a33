"""The shape of a network's definition. What a file leaves out is None, and stays as it is."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from nodes.drivers.kinds import Offering
from nodes.groups.marks import Tree

Slug = Annotated[str, Field(pattern=r"^[-a-zA-Z0-9_]{1,50}$")]
Name = Annotated[str, Field(pattern=r"^[^\x00-\x1f]*$", min_length=1, max_length=255)]
Line = Annotated[str, Field(pattern=r"^[^\x00-\x1f]*$", max_length=200)]


class Part(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)


class ImagePart(Part):
    reference: Annotated[str, Field(pattern=r"^[^\x00-\x1f]+$", max_length=500)]
    description: Line = ""


class ProviderPart(Part):
    driver: str
    options: dict[str, Any] | None = None
    aliases: dict[Offering, dict[Name, Name]] = {}
    images: dict[Name, ImagePart] = {}
    settings: Tree | None = None


class GroupPart(Part):
    holds: list[str] | None = None
    settings: Tree | None = None


class NodePart(Part):
    groups: list[str] | None = None
    settings: Tree | None = None


class Definition(Part):
    stackyard_network: Literal[1]
    description: Line | None = None
    settings: Tree | None = None
    keys: dict[Name, str] = {}
    providers: dict[Slug, ProviderPart] = {}
    groups: dict[str, GroupPart | None] = {}
    nodes: dict[str, NodePart] = {}
    machines: list[Any] = []
    profiles: dict[str, Any] = {}
    provisioning: dict[str, Any] | None = None
