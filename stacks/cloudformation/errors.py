"""Refusals in AWS's terms. Any other refusal is a `ValidationError`."""

from project.errors import Refused


class Fault(Refused):
    def __init__(self, code: str, message: str, status: int = 400) -> None:
        super().__init__(message)
        self.code = code
        self.status = status
