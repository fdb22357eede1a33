"""Who is acting, in which network, and with what right."""

from dataclasses import dataclass
from typing import Self

from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.shortcuts import get_object_or_404

from project.networks import users
from project.networks.models import AuditRecord, Network, Role


@dataclass(frozen=True)
class Access:
    """Pages, the API and commands each get one of these first, and query only through it."""

    network: Network
    role: Role
    actor: str
    is_site_admin: bool = False

    @classmethod
    def of(cls, user: User, network_name: str) -> Self:
        """Raises Http404 for a network that the user is not in, which hides that it exists."""
        network = get_object_or_404(Network.objects.open_to(user), name=network_name)
        return cls(network, Role(vars(network)["role"]), user.username, user.is_superuser)

    @classmethod
    def of_shell(cls, network: Network) -> Self:
        """Whoever runs a command can read the database and its keys, so may do anything."""
        return cls(network, Role.ADMIN, users.SHELL, is_site_admin=True)

    @property
    def can_operate(self) -> bool:
        return self.role >= Role.OPERATOR

    @property
    def can_administer(self) -> bool:
        return self.role >= Role.ADMIN

    def require(self, role: Role) -> None:
        if self.role < role:
            raise PermissionDenied(
                f"This needs the role {role.word} in the network {self.network}; "
                f"yours is {self.role.word}."
            )

    def audit(self, action: str, target: str, detail: str = "") -> None:
        self.audit_each(action, [(target, detail)])

    def audit_each(self, action: str, targets_and_details: list[tuple[str, str]]) -> None:
        common = {"network": self.network, "actor": self.actor, "action": action}
        AuditRecord.objects.bulk_create(
            AuditRecord(target=target, detail=detail, **common)
            for target, detail in targets_and_details
        )
