"""Keystone's users, and their EC2 credentials."""

import hashlib
import json
import secrets
from collections.abc import Iterable, Mapping, Sequence

from nodes.drivers.contract import Facts, Marker, Objection, Thing
from nodes.drivers.kinds import AccessKey, User
from nodes.drivers.openstack import labels
from nodes.drivers.openstack.api import Api, Row, the_one
from nodes.drivers.openstack.base import Base


def _domain(api: Api) -> str:
    return str(api.session.token().project_domain_id)


class Users(Base[User]):
    honours = frozenset({"name", "password"})
    updatable = frozenset({"password"})
    harmless = {
        **dict.fromkeys(
            ("policies", "managed_policies", "boundary", "groups"),
            "Away from AWS, it grants nothing.",
        ),
        **dict.fromkeys(("path", "tags"), "Keystone keeps none for a user."),
    }
    note = "It is a Keystone user with no role, so it may do nothing until it is given one."

    def objections(self, spec: User) -> Iterable[Objection]:
        return self.for_administrators("make a user")

    def create(self, spec: User, marker: Marker) -> Thing:
        fields = {
            "name": spec.name,
            "password": spec.password,
            "description": labels.stamped("", marker.attempt),
            "domain_id": _domain(self.api),
            "default_project_id": self.api.project,
        }
        return _user(self.api.users.create(fields))

    def find(self, spec: User, marker: Marker) -> Thing | None:
        rows = self.api.users.list(name=spec.name, domain_id=_domain(self.api))
        mine = (row for row in rows if labels.attempt_of(row.get("description")) == marker.attempt)
        return next(map(_user, mine), None)

    def read(self, ids: Sequence[str]) -> Mapping[str, Thing]:
        return {row["id"]: _user(row) for row in map(self.api.users.find, ids) if row}

    def update(self, thing_id: str, spec: User) -> Thing:
        body = {"user": {"password": spec.password}}
        return _user(self.api.users.call("PATCH", thing_id, body=body)["user"])

    def delete(self, thing_id: str) -> None:
        self.api.users.delete(thing_id)


def _user(row: Row) -> Thing:
    return Thing(row["id"], actual={"name": row["name"]})


class AccessKeys(Base[AccessKey]):
    """The marker is the access key itself, and so the id."""

    honours = frozenset({"user"})

    def objections(self, spec: AccessKey) -> Iterable[Objection]:
        return self.for_administrators("make an access key for a user")

    def create(self, spec: AccessKey, marker: Marker) -> Thing:
        users = self.api.users
        user = users.find(spec.user) or the_one(
            users.list(name=spec.user, domain_id=_domain(self.api)), "user", spec.user
        )
        blob = json.dumps({"access": marker.attempt, "secret": secrets.token_hex(20)})
        fields = {
            "type": "ec2",
            "blob": blob,
            "user_id": user["id"],
            "project_id": self.api.project,
        }
        return _key(self.api.credentials.create(fields))

    def find(self, spec: AccessKey, marker: Marker) -> Thing | None:
        return self.read([marker.attempt]).get(marker.attempt)

    def read(self, ids: Sequence[str]) -> Mapping[str, Thing]:
        rows = (self.api.credentials.find(_credential_id(each)) for each in ids)
        return {thing.id: thing for thing in map(_key, filter(None, rows))}

    def delete(self, thing_id: str) -> None:
        self.api.credentials.delete(_credential_id(thing_id))


def _credential_id(access_key: str) -> str:
    """As Keystone derives it."""
    return hashlib.sha256(access_key.encode()).hexdigest()


def _key(row: Row) -> Thing:
    blob = json.loads(row["blob"])
    return Thing(blob["access"], facts=Facts(secret=blob["secret"]), actual={"active": True})
