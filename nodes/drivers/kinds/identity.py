"""Who may call the provider. A policy's document is AWS's, as JSON text with sorted keys."""

from collections.abc import Iterable

from nodes.drivers.kinds.base import Spec


class User(Spec):
    kind = "user"

    name: str
    path: str = "/"
    policies: dict[str, str] = {}
    """Its own documents, by name. Each `Policy` is apart from these."""
    managed_policies: tuple[str, ...] = ()
    boundary: str | None = None
    groups: tuple[str, ...] = ()
    password: str | None = None
    tags: dict[str, str] = {}

    def claims(self) -> Iterable[str]:
        return [f"the user name {self.name}"]


class AccessKey(Spec):
    """Its id is the key's. A provider that tells the secret only once finds it PARTIAL."""

    kind = "access_key"
    refers = ("user",)

    user: str
    active: bool = True


class Role(Spec):
    kind = "role"

    name: str
    path: str = "/"
    trust: str
    description: str = ""
    policies: dict[str, str] = {}
    managed_policies: tuple[str, ...] = ()
    boundary: str | None = None
    most_session_seconds: int | None = None
    tags: dict[str, str] = {}

    def claims(self) -> Iterable[str]:
        return [f"the role name {self.name}"]


class Policy(Spec):
    """One document, put on one user, role or group."""

    kind = "policy"
    refers = ("user", "role")
    is_link = True

    name: str
    document: str
    user: str | None = None
    role: str | None = None
    group: str | None = None

    def claims(self) -> Iterable[str]:
        return [f"the policy name {self.name} of {self.user or self.role or self.group}"]


class InstanceProfile(Spec):
    kind = "instance_profile"
    refers = ("role",)

    name: str
    path: str = "/"
    role: str

    def claims(self) -> Iterable[str]:
        return [f"the instance profile name {self.name}"]
