"""The settings that every cloud provider has."""

import re
from contextlib import suppress
from ipaddress import IPv4Network, IPv6Network, ip_network
from typing import Annotated, Self

from pydantic import AfterValidator, ConfigDict, Field, SecretStr, field_validator, model_validator

from nodes.drivers.contract import Settings
from nodes.ssh import keys

SSH_PORT = 22
_NAME = r"[\w-]{1,63}(\.[\w-]{1,63})*\.?"
_IPV6 = r"[0-9A-Fa-f]*:[0-9A-Fa-f]*:[0-9A-Fa-f:]*"
_PORT = r"[0-5]?[0-9]{1,4}|6[0-4][0-9]{3}|65[0-4][0-9]{2}|655[0-2][0-9]|6553[0-5]"
# It is written into user data, often unquoted, so it holds nothing that a shell would read.
PLAIN_URL = re.compile(rf"https?://({_NAME}|\[{_IPV6}\])(:({_PORT}))?(/[\w.-]+)*", re.A)


def _plain_url(text: str) -> str:
    if text and not PLAIN_URL.fullmatch(text.rstrip("/")):
        raise ValueError("Give a plain URL such as https://signals.example.org:8443.")
    return text.rstrip("/")


SignalUrl = Annotated[
    str,
    Field(
        title="Signal URL",
        description="Where nodes reach the signal listener. With none, signals are kept on the "
        "node and collected over SSH.",
    ),
    AfterValidator(_plain_url),
]


class CloudSettings(Settings):
    model_config = ConfigDict(hide_input_in_errors=True)

    management_user: bool = Field(
        default=True,
        description='Give new nodes the user "stackyard", with sudo, as whom Stackyard signs in.',
    )
    ssh_source: str = Field(
        default="",
        title="SSH source",
        description="The address or range that nodes see SSH come from: the jump host's, or else "
        "the worker's. Plans check security groups against it.",
    )
    private_route: bool = Field(
        default=False,
        description="The worker can reach nodes' private addresses, as from inside the cloud.",
    )
    jump_host: str = Field(
        default="", description="The name or address of an SSH server that can reach the nodes."
    )
    jump_port: int = Field(
        default=SSH_PORT, ge=1, le=65535, description="The jump host's SSH port."
    )
    jump_user: str = Field(default="", description="The user on the jump host.")
    jump_private_key: SecretStr | None = Field(
        default=None,
        description="That user's private key, in OpenSSH's format and without a password.",
        json_schema_extra={"lines": True},
    )
    jump_host_key: str = Field(
        default="", description='The jump host\'s own public key: "ssh-ed25519 AAAA…".'
    )
    signal_url: SignalUrl = ""
    allow_host: bool = Field(
        default=False,
        description="Let this provider's addresses lead to the machine that Stackyard runs on.",
        json_schema_extra={"site_admin": True},
    )

    @property
    def source(self) -> IPv4Network | IPv6Network | None:
        """Where nodes see SSH come from, if that is known."""
        if self.ssh_source:
            return ip_network(self.ssh_source)
        with suppress(ValueError):
            # Nodes seldom see a jump host's public address.
            if not (address := ip_network(self.jump_host)).is_global:
                return address
        return None

    @field_validator("ssh_source")
    @classmethod
    def _is_a_range(cls, text: str) -> str:
        try:
            return text and str(ip_network(text))
        except ValueError:
            raise ValueError("Give an address such as 203.0.113.7, or a range.") from None

    @field_validator("jump_host")
    @classmethod
    def _is_a_host(cls, text: str) -> str:
        if text and not re.fullmatch(f"{_NAME}|{_IPV6}", text, re.A):
            raise ValueError("Give only its name or address. The user and the port go apart.")
        return text

    @field_validator("jump_private_key")
    @classmethod
    def _is_a_private_key(cls, key: SecretStr | None) -> SecretStr | None:
        if key:
            keys.load_private(key.get_secret_value())
        return key

    @field_validator("jump_host_key")
    @classmethod
    def _is_a_public_key(cls, text: str) -> str:
        return text and keys.check_public(text)

    @model_validator(mode="after")
    def _jump_host_is_whole(self) -> Self:
        if self.jump_host and not (self.jump_user and self.jump_private_key and self.jump_host_key):
            raise ValueError("A jump host needs its user, a private key and its host key.")
        return self
