"""What a provider on AWS is told."""

import re
from typing import Self

from pydantic import Field, SecretStr, ValidationInfo, field_validator, model_validator

from nodes.reach.settings import PLAIN_URL, CloudSettings

FORMS = {
    "region": (r"[a-z]+(-[a-z]+)+-[0-9]+", "Give a region such as eu-west-1."),
    "access_key_id": (r"\w*", "An access key's id has only letters and digits."),
    "role_arn": (
        r"(arn:[a-z-]+:iam::[0-9]{12}:role/[!-~]+)?",
        "Give a role such as arn:aws:iam::123456789012:role/stackyard.",
    ),
    "default_subnet": (r"(subnet-[0-9a-f]+)?", "Give a subnet's id, such as subnet-0a1b2c3d."),
    "endpoint": (f"({PLAIN_URL.pattern}/?)?", "Give a plain URL such as https://aws.example.org."),
}


class AwsSettings(CloudSettings):
    region: str = Field(default="us-east-1", description="Where everything is made.")
    access_key_id: str = Field(default="", description="The id of an IAM user's access key.")
    secret_access_key: SecretStr | None = Field(default=None, description="That key's secret.")
    role_arn: str = Field(
        default="", title="Role ARN", description="A role to assume, and to do everything as."
    )
    external_id: SecretStr | None = Field(
        default=None, description="The external id that the role's trust policy asks for."
    )
    host_credentials: bool = Field(
        default=False,
        description="In place of a key, use the AWS credentials of the machine that Stackyard "
        "runs on: its environment, its files or its instance profile.",
        json_schema_extra={"site_admin": True},
    )
    default_subnet: str = Field(
        default="",
        description="The id of the subnet for servers that name none. Its zone is the default "
        "zone. Without it, the default VPC and the region's first zone are used.",
    )
    endpoint: str = Field(
        default="",
        description="The URL of a service that stands in for AWS. Usually empty.",
    )

    def place(self) -> dict[str, object]:
        return {"region": self.region, "endpoint": self.endpoint}

    def signs_in_as(self) -> object:
        return self.access_key_id, self.role_arn

    @field_validator(*FORMS)
    @classmethod
    def _has_its_form(cls, text: str, about: ValidationInfo) -> str:
        pattern, advice = FORMS[str(about.field_name)]
        if not re.fullmatch(pattern, text, re.ASCII):
            raise ValueError(advice)
        return text

    @model_validator(mode="after")
    def _has_one_way_in(self) -> Self:
        if not self.host_credentials and not (self.access_key_id and self.secret_access_key):
            raise ValueError("Give an access key's id and its secret.")
        if self.host_credentials and (self.access_key_id or self.secret_access_key):
            raise ValueError("Give an access key or use the host's credentials, not both.")
        if self.host_credentials and self.endpoint:
            raise ValueError("The host's credentials are sent only to AWS, not to an endpoint.")
        if self.external_id and not self.role_arn:
            raise ValueError("An external id needs a role to assume.")
        return self
