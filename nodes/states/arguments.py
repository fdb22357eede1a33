"""What each function takes besides its name, its guards and its requisites."""

from collections.abc import Mapping
from typing import Final

from pydantic import AliasChoices, BaseModel, ConfigDict, Field

from nodes.states.state import Function

_EITHER: Final = AliasChoices("provider", "cloud_provider")


class Arguments(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)


class Placed(Arguments):
    provider: str | None = Field(None, validation_alias=_EITHER)


class NewNode(Arguments):
    """Any other argument is an option of the node: see `nodes.profiles.options`."""

    model_config = ConfigDict(extra="allow")

    provision: bool = Field(True, validation_alias=AliasChoices("provision", "deploy"))


class Present(NewNode):
    provider: str = Field(validation_alias=_EITHER)


class Profile(NewNode):
    profile: str


class VolumePresent(Placed):
    size: int | None = Field(None, gt=0, le=65536)
    """GiB. It may be left out beside a snapshot, or for a volume that is known to exist."""
    snapshot: str | None = None
    image: str | None = None
    description: str = ""
    volume_type: str | None = Field(
        None, validation_alias=AliasChoices("volume_type", "voltype", "type")
    )
    iops: int | None = Field(None, gt=0)
    throughput: int | None = Field(None, gt=0)
    encrypted: bool = False
    zone: str | None = Field(None, validation_alias=AliasChoices("zone", "availability_zone"))
    tags: dict[str, str] = {}


class VolumeAttached(Placed):
    server_name: str
    device: str | None = None


class VolumeDetached(Placed):
    server_name: str | None = None


MODELS: Final[Mapping[Function, type[BaseModel]]] = {
    "present": Present,
    "profile": Profile,
    "absent": Placed,
    "volume_present": VolumePresent,
    "volume_absent": Placed,
    "volume_attached": VolumeAttached,
    "volume_detached": VolumeDetached,
}
