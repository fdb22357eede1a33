"""What is known of the person's end of a terminal."""

from pydantic import BaseModel, Field

TERM = "xterm-256color"


class Size(BaseModel, frozen=True):
    columns: int = Field(default=80, ge=1, le=0xFFFF)
    rows: int = Field(default=24, ge=1, le=0xFFFF)
