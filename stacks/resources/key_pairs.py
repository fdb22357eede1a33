"""Key pairs, generated or imported."""

from typing import ClassVar, Literal

from nodes.drivers.kinds import KeyPair
from nodes.ssh import keys
from stacks.language.schema import Schema
from stacks.language.values import LATER, Secret, Value
from stacks.resources.base import MAIN, Answer, Instance, Invalid, Parts, Type
from stacks.resources.declare import SHOW, flag, harmless, only, text


class Key(Type):
    kind = KeyPair
    most_characters: ClassVar[int] = 255

    def generate(self, it: Instance, kind: Literal["rsa", "ed25519"]) -> dict[str, Value]:
        if it.properties.get(self.sources["public_key"]):
            return {}
        key = keys.generate(kind)
        return {"public_key": key.public, "private_key": Secret(key.private)}

    def parts(self, it: Instance) -> Parts:
        source = self.sources["name"]
        if not 1 <= len(name := it.properties[source]) <= self.most_characters:
            raise Invalid(source, f"A key's name has 1 to {self.most_characters} characters.")
        yield MAIN, KeyPair(name=name, public_key=self._public_key(it))

    def _public_key(self, it: Instance) -> str:
        source = self.sources["public_key"]
        given: str = it.properties.get(source) or it.drawn.get("public_key", LATER)
        try:
            return given if given == LATER else keys.check_public(given)
        except ValueError as error:
            raise Invalid(source, str(error)) from None


class AwsKeyPair(Key):
    schema = Schema(
        "An SSH key for instances. A reference gives its name.",
        {
            "KeyName": text("A name that no other key has.", required=True, replaces=True),
            "PublicKeyMaterial": text("The key to import. Else one is generated.", replaces=True),
            "KeyType": text(
                "For a generated key.", default="rsa", choices=("rsa", "ed25519"), replaces=True
            ),
            "KeyFormat": text("Only pem is supported.", choices=("pem", "ppk"), replaces=True),
            **harmless("A key pair keeps no tags.", Tags="list"),
        },
        {
            "KeyPairId": "Its id.",
            "KeyFingerprint": "The SHA-256 fingerprint, as `ssh-keygen -l` prints it.",
            "PrivateKey": "Stackyard's own: the secret half of a generated key.",
        },
    )
    sources = {"name": "KeyName", "public_key": "PublicKeyMaterial"}

    def check(self, it: Instance) -> None:
        only(it, "KeyFormat", "pem", "Keys are not written in PuTTY's format. Use pem.")

    def draw(self, it: Instance) -> dict[str, Value]:
        return self.generate(it, it.properties["KeyType"])

    def answer(self, it: Instance) -> Answer:
        key_id, spec, _ = it.main
        return spec.get("name", key_id), {
            "KeyPairId": key_id,
            "KeyFingerprint": _fingerprint(spec.get("public_key", "")),
            "PrivateKey": it.drawn.get("private_key", ""),
        }


def _fingerprint(public_key: str) -> str | None:
    try:
        return keys.fingerprint(public_key)
    except ValueError:
        return None  # The provider does not tell the key behind an external id.


class NovaKeyPair(Key):
    schema = Schema(
        "An SSH key for servers. A reference gives its name.",
        {
            "name": text("A name that no other key has.", required=True, replaces=True),
            "public_key": text("The key to import. Else one is generated.", replaces=True),
            "save_private_key": flag(
                "Keep the secret half of a generated key.", default=False, replaces=True
            ),
            "type": text("Only ssh is supported.", choices=("ssh", "x509"), replaces=True),
            "user": text(unsupported="A key cannot be made for another user."),
        },
        {
            "public_key": "The public half.",
            "private_key": "The secret half if it was generated and saved, else empty text.",
        },
        SHOW,
    )
    sources = {"name": "name", "public_key": "public_key"}

    def check(self, it: Instance) -> None:
        only(it, "type", "ssh", "Only SSH keys are supported.")

    def draw(self, it: Instance) -> dict[str, Value]:
        drawn = self.generate(it, "rsa")
        if not it.properties["save_private_key"]:
            drawn.pop("private_key", None)
        return drawn

    def answer(self, it: Instance) -> Answer:
        key_id, spec, _ = it.main
        return spec.get("name", key_id), {
            "public_key": spec.get("public_key"),
            "private_key": it.drawn.get("private_key", ""),
        }
