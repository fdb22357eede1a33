"""OpenStack's refusals, in plain words."""

from typing import Any, Final

from nodes.drivers.contract import DriverError

# Neutron's names for refusals that end when something else, already under way, has finished.
PASSING: Final = frozenset(
    {
        "NetworkInUse",
        "SubnetInUse",
        "RouterInUse",
        "SecurityGroupInUse",
        "RouterInterfaceInUseByFloatingIP",
        "RouterExternalGatewayInUseByFloatingIp",
    }
)
NO_WAY_OUT: Final = "ExternalGatewayForFloatingIPNotFound"


class Refusal(DriverError):
    def __init__(self, service: str, status: int, body: Any) -> None:
        self.status = status
        self.kind, said = _fault(body)
        # Nova says "Cannot … while it is in task_state …" of a server that is busy.
        busy = status == 409 and " while it is in " in said
        passing = busy or status in (408, 429) or status >= 500 or self.kind in PASSING
        message = f"{self._summary(service, said.lower())} {said[:500]}".strip()
        super().__init__(message, passing=passing or self.kind == NO_WAY_OUT)

    def _summary(self, service: str, said: str) -> str:
        if self.status == 401:
            return "OpenStack did not accept the provider's credentials."
        if self.status == 413 or (self.status in (403, 409) and "quota" in said):
            return "The project's quota is used up."
        if self.status == 403:
            return f"{service} does not allow this user to do that."
        if "InUse" in self.kind:
            return "It is still in use."
        if self.kind == NO_WAY_OUT:
            return "No router joins the subnet to the public address's network."
        if self.status == 429:
            return f"{service} is getting too many requests."
        if self.status >= 500:
            return f"{service} has a fault of its own (HTTP {self.status})."
        return f"{service} refused:" if said else f"{service} refused (HTTP {self.status})."


def _fault(body: Any) -> tuple[str, str]:
    """Each service wraps its message in a key of its own."""
    for inner in body.values() if isinstance(body, dict) else ():
        if isinstance(inner, dict) and "message" in inner:
            return str(inner.get("type", "")), str(inner["message"])
    return "", ""
