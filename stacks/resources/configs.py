"""Types that compose user data. A server or a MIME part takes a reference to one as its text."""

import email
import hashlib
from collections.abc import Iterator, Mapping
from email.message import Message
from email.mime.multipart import MIMEMultipart
from email.mime.text import MIMEText
from pathlib import PurePosixPath
from typing import Any, Final

import yaml

from stacks.language.schema import Property, Schema
from stacks.language.values import UNKNOWN, Value, is_known, is_secret, revealed, secret_if
from stacks.resources.base import Answer, Instance, Invalid, Type
from stacks.resources.declare import harmless, records, text

MOST_CHARACTERS: Final = 1024 * 1024
"""Of an archive. Archives can hold each other, so without a bound a few lines could fill memory."""
_ATTRIBUTES: Final = {"config": "The text."}


class Config(Type):
    predictable = True

    def ingredients(self, it: Instance) -> Value:
        """All that the text is made from, with its marks."""
        raise NotImplementedError

    def compose(self, ingredients: Value) -> str:
        raise NotImplementedError

    def text(self, it: Instance) -> Value:
        ingredients = self.ingredients(it)
        if not is_known(ingredients):
            return UNKNOWN
        return secret_if(is_secret(ingredients), self.compose(revealed(ingredients)))

    def answer(self, it: Instance) -> Answer:
        return it.id, {"config": self.text(it)}


def text_behind(it: Instance, given: Value) -> Value:
    """The text of the config that the value refers to, or else the value itself."""
    reference = revealed(given)
    found = it.around.find(reference) if isinstance(reference, str) else None
    return found.type.text(found) if found and isinstance(found.type, Config) else given


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        """Whether equal values are one object must not show in the text."""
        return True


class CloudConfig(Config):
    schema = Schema(
        "Settings for cloud-init, for a server's user data or a MIME part.",
        {"cloud_config": Property("map", "The settings.", replaces=True)},
        _ATTRIBUTES,
    )

    def ingredients(self, it: Instance) -> Value:
        return it.marked.get("cloud_config", {})

    def compose(self, ingredients: Value) -> str:
        return "#cloud-config\n" + yaml.dump(ingredients, Dumper=_Dumper)


class MultipartMime(Config):
    schema = Schema(
        "Several texts as one archive for cloud-init.",
        {
            "parts": records(
                "The texts, in order.",
                {
                    "config": text("A text, or a reference to a config.", required=True),
                    "filename": text("Its name in the archive."),
                    "subtype": text("Such as x-shellscript. Else cloud-init goes by its start."),
                    "type": text(
                        "With multipart, the text is an archive whose parts are added.",
                        default="text",
                        choices=("text", "multipart"),
                    ),
                },
                replaces=True,
            ),
            **harmless("An archive is only ever user data.", group="string"),
        },
        _ATTRIBUTES,
    )

    def ingredients(self, it: Instance) -> Value:
        parts = it.marked.get("parts", [])
        if not is_known(parts):
            return UNKNOWN
        filled = [part | {"config": text_behind(it, part["config"])} for part in revealed(parts)]
        return secret_if(is_secret(parts), filled)

    def compose(self, ingredients: Value) -> str:
        if sum(len(part["config"]) for part in ingredients) > MOST_CHARACTERS:
            raise Invalid("parts", f"The parts can hold {MOST_CHARACTERS:,} characters at most.")
        messages = [message for part in ingredients for message in _messages(part)]
        # A random boundary would make an unchanged template look changed.
        digest = hashlib.sha256("".join(map(Message.as_string, messages)).encode()).hexdigest()
        return MIMEMultipart(boundary=f"=={digest[:32]}==", _subparts=messages).as_string()


def _messages(part: Mapping[str, Any]) -> Iterator[Message]:
    if part["type"] == "text":
        yield _message(part["config"], part.get("subtype"), part.get("filename"))
        return
    archive = email.message_from_bytes(part["config"].encode())
    if not archive.is_multipart():
        raise Invalid("parts", "A part of the type multipart must hold a MIME archive.")
    for member in archive.walk():
        if isinstance(content := member.get_payload(decode=True), bytes):
            subtype, filename = member.get_content_subtype(), member.get_filename()
            yield _message(_as_text(content), subtype, filename)


def _as_text(content: bytes) -> str:
    try:
        return content.decode()
    except UnicodeDecodeError:
        raise Invalid("parts", "Each part must be text in UTF-8.", unsupported=True) from None


def _message(content: str, subtype: str | None, filename: str | None) -> Message:
    subtype = subtype or PurePosixPath(filename or "plain").stem
    if not f"{subtype}{filename}".isprintable():
        raise Invalid("parts", "A part's filename and subtype must each be one line.")
    message = MIMEText(content, subtype, "us-ascii" if content.isascii() else "utf-8")
    if filename:
        message.add_header("Content-Disposition", "attachment", filename=filename)
    return message
