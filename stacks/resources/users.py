"""IAM's users, and their access keys."""

from nodes.drivers.kinds import AccessKey, User
from stacks.language.schema import Property, Schema
from stacks.language.values import Secret
from stacks.resources import iam
from stacks.resources.base import MAIN, Answer, Instance, Invalid, Parts, Type
from stacks.resources.declare import flag, id_of, integer, text, texts


class AwsUser(Type):
    kind = User
    schema = Schema(
        "Someone who may call the provider. A reference gives the name.",
        {
            "UserName": text("A name that no other user has.", replaces=True),
            "Path": text(iam.PATH),
            "Groups": texts("Groups that exist, by name."),
            "LoginProfile": Property(
                "map",
                "For signing in to the provider's own pages.",
                keys={
                    "Password": text(required=True, secret=True),
                    "PasswordResetRequired": flag("Only false is supported."),
                },
            ),
            **iam.GRANTS,
        },
        {"Arn": iam.ARN},
    )
    sources = {"name": "UserName", "groups": "Groups", "password": "LoginProfile", **iam.SOURCES}

    def parts(self, it: Instance) -> Parts:
        login = it.properties.get("LoginProfile", {})
        if login.get("PasswordResetRequired"):
            raise Invalid("LoginProfile", "A password cannot be made to expire.", unsupported=True)
        user = User(
            **iam.place_of(it),
            **iam.grants_of(it),
            groups=it.properties.get("Groups", ()),
            password=login.get("Password"),
        )
        yield MAIN, user

    def answer(self, it: Instance) -> Answer:
        return iam.name_of(it), {"Arn": iam.arn_of(it, "user")}


class AwsAccessKey(Type):
    kind = AccessKey
    schema = Schema(
        "A user's credential. A reference gives the key's id.",
        {
            "UserName": text("The user.", required=True, replaces=True),
            "Status": text(default="Active", choices=("Active", "Inactive")),
            "Serial": integer("Change it to get a new key.", replaces=True),
        },
        {
            "Id": "The key's id.",
            "SecretAccessKey": "Its secret half, which is masked wherever it is shown.",
            "UserName": "The property `UserName`, as Heat gives it.",
        },
    )
    sources = {"user": "UserName", "active": "Status"}

    def parts(self, it: Instance) -> Parts:
        user = id_of(it, it.properties["UserName"], User)
        yield MAIN, AccessKey(user=user, active=it.properties["Status"] == "Active")

    def answer(self, it: Instance) -> Answer:
        key_id, _, facts = it.main
        return key_id, {
            "Id": key_id,
            "SecretAccessKey": Secret(facts["secret"]) if "secret" in facts else None,
            "UserName": it.marked.get("UserName"),
        }
