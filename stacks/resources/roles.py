"""IAM's roles and policies, and the profiles that give a role to an instance."""

from typing import Final

from nodes.drivers.kinds import InstanceProfile, Policy, Role, User
from stacks.language.schema import Schema
from stacks.resources import iam
from stacks.resources.base import MAIN, Answer, Instance, Invalid, Parts, Type
from stacks.resources.declare import id_of, integer, text, texts, unsupported

_USUAL_SESSION: Final = 3600


class AwsRole(Type):
    kind = Role
    schema = Schema(
        "Permissions that an instance or a service takes on. A reference gives its name.",
        {
            "RoleName": text("A name that no other role has.", replaces=True),
            "Path": text(iam.PATH, replaces=True),
            "AssumeRolePolicyDocument": iam.DOCUMENT,
            "Description": text("What it is for."),
            "MaxSessionDuration": integer(
                "In seconds.", minimum=_USUAL_SESSION, maximum=12 * _USUAL_SESSION
            ),
            **iam.GRANTS,
            **unsupported("Give MaxSessionDuration.", MaxSigninSessionDuration="integer"),
        },
        {"Arn": iam.ARN, "RoleId": "The id by which the provider knows it."},
    )
    sources = {
        "name": "RoleName",
        "trust": "AssumeRolePolicyDocument",
        "description": "Description",
        "most_session_seconds": "MaxSessionDuration",
        **iam.SOURCES,
    }

    def parts(self, it: Instance) -> Parts:
        given, trust = it.properties, self.sources["trust"]
        role = Role(
            **iam.place_of(it),
            **iam.grants_of(it),
            trust=iam.document(trust, given[trust]),
            description=given.get("Description", ""),
            most_session_seconds=given.get("MaxSessionDuration"),
        )
        yield MAIN, role

    def answer(self, it: Instance) -> Answer:
        return iam.name_of(it), {"Arn": iam.arn_of(it, "role"), "RoleId": it.main.id}


class AwsPolicy(Type):
    kind = Policy
    schema = Schema(
        "Puts one policy on roles, users or groups.",
        {
            "PolicyName": text("A name that no other policy of theirs has.", required=True),
            "PolicyDocument": iam.DOCUMENT,
            "Roles": texts("Roles, by name."),
            "Users": texts("Users, by name."),
            "Groups": texts("Groups that exist, by name."),
        },
        {"Id": "Its id."},
    )
    sources = {
        "name": "PolicyName",
        "document": "PolicyDocument",
        "role": "Roles",
        "user": "Users",
        "group": "Groups",
    }

    def parts(self, it: Instance) -> Parts:
        given = it.properties
        holders = [
            *(("role", id_of(it, each, Role)) for each in given.get("Roles", ())),
            *(("user", id_of(it, each, User)) for each in given.get("Users", ())),
            *(("group", each) for each in given.get("Groups", ())),
        ]
        if not holders:
            raise Invalid("Roles", "Give Roles, Users or Groups.")
        document = iam.document("PolicyDocument", given["PolicyDocument"])
        for number, (sort, holder) in enumerate(dict.fromkeys(holders)):
            policy = Policy(name=given["PolicyName"], document=document, **{sort: holder})
            yield f"{sort} {holder}" if number else MAIN, policy

    def answer(self, it: Instance) -> Answer:
        return it.main.id, {"Id": it.main.id}


class AwsInstanceProfile(Type):
    kind = InstanceProfile
    schema = Schema(
        "Gives a role to the instances that name it. A reference gives its name.",
        {
            "InstanceProfileName": text("A name that no other profile has.", replaces=True),
            "Path": text(iam.PATH, replaces=True),
            "Roles": texts("One role, by name.", required=True, minimum=1, maximum=1),
        },
        {"Arn": iam.ARN},
    )
    sources = {"name": "InstanceProfileName", "path": "Path", "role": "Roles"}

    def parts(self, it: Instance) -> Parts:
        role = id_of(it, it.properties["Roles"][0], Role)
        yield MAIN, InstanceProfile(**iam.place_of(it), role=role)

    def answer(self, it: Instance) -> Answer:
        return iam.name_of(it), {"Arn": iam.arn_of(it, "instance-profile")}
