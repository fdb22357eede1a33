"""How a batch goes through its nodes."""

from typing import Final, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

MOST_AT_ONCE: Final = 256
MOST_SECONDS: Final = 86_400


class Pace(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    at_once: int | None = Field(None, ge=1, le=MOST_AT_ONCE)
    """With none, as many as may be."""
    failure_limit: int | None = Field(None, ge=1)
    """No further node is begun once so many have failed."""
    timeout: float | None = Field(None, gt=0, le=MOST_SECONDS)
    """Seconds for each node. With none, the errand's own."""

    @model_validator(mode="after")
    def _can_stop(self) -> Self:
        if self.failure_limit and not self.at_once:
            raise ValueError("A failure limit stops nothing unless only some nodes run at once.")
        return self


IN_PARALLEL: Final = Pace()
