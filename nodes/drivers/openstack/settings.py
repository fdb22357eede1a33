import ssl
from typing import Self
from urllib.parse import urlsplit

from pydantic import Field, SecretStr, field_validator, model_validator

from nodes.drivers.openstack.clouds_file import Login, read_login
from nodes.reach.settings import CloudSettings

MOST_CHARACTERS = 65536


class OpenStackSettings(CloudSettings):
    region: str = Field(
        default="us-east-1",
        title="AWS region",
        description="What AWS::Region gives in CloudFormation templates.",
    )
    clouds_yaml: SecretStr | None = Field(
        default=None,
        max_length=MOST_CHARACTERS,
        title="clouds.yaml",
        description="The whole file, such as Horizon's download under API Access.",
        json_schema_extra={"lines": True},
    )
    cloud: str = Field(default="", description="Which of the file's clouds, if it has several.")
    password: SecretStr | None = Field(
        default=None, description="Used in place of the file's, which is often left out."
    )
    auth_url: str = Field(
        default="",
        title="Auth URL",
        description="Keystone's URL, to use an application credential in place of a clouds.yaml.",
    )
    application_credential_id: str = Field(default="", description="It goes with the auth URL.")
    application_credential_secret: SecretStr | None = Field(
        default=None, description="It goes with the auth URL."
    )
    region_name: str = Field(
        default="", title="OpenStack region", description="Needed if the cloud has several."
    )
    ca_certificate: str = Field(
        default="",
        max_length=MOST_CHARACTERS,
        title="CA certificate",
        description="In PEM, if a private authority signed the cloud's certificates.",
        json_schema_extra={"lines": True},
    )
    default_network: str = Field(
        default="",
        description="The name or id of the network for servers that name none. "
        "Needed if the project has several.",
    )
    external_network: str = Field(
        default="",
        description="The name or id of the network that public addresses come from. "
        "Needed if the cloud has several and no default.",
    )
    encrypted_volume_type: str = Field(
        default="", description="The volume type for volumes that must be encrypted."
    )
    privileged: bool = Field(
        default=False,
        description="The cloud's policy lets this user do what usually takes the role admin.",
    )

    @field_validator("ca_certificate")
    @classmethod
    def _is_a_certificate(cls, text: str) -> str:
        try:
            if text:
                ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).load_verify_locations(cadata=text)
        except (ssl.SSLError, TypeError):
            raise ValueError("Paste a certificate, from its line BEGIN CERTIFICATE on.") from None
        return text

    @model_validator(mode="after")
    def _can_sign_in(self) -> Self:
        self.login()
        return self

    def place(self) -> dict[str, object]:
        login = self.login()
        return {"cloud": urlsplit(login.auth_url).hostname, "OpenStack region": login.region}

    def signs_in_as(self) -> object:
        login = self.login()
        return login.auth_url, login.auth

    def login(self) -> Login:
        if self.auth_url:
            if not (self.application_credential_id and self.application_credential_secret):
                raise ValueError("An auth URL needs an application credential's id and secret.")
            secret = self.application_credential_secret.get_secret_value()
            auth = {
                "application_credential_id": self.application_credential_id,
                "application_credential_secret": secret,
            }
            return Login(self.auth_url, auth, self.region_name, ca=self.ca_certificate)
        if not self.clouds_yaml:
            raise ValueError("Paste a clouds.yaml, or give an auth URL and application credential.")
        return read_login(
            self.clouds_yaml.get_secret_value(),
            cloud=self.cloud,
            password=self.password.get_secret_value() if self.password else "",
            region=self.region_name,
            ca=self.ca_certificate,
        )
