"""What a template can learn about the place where it is deployed."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from stacks.language.values import Value


@dataclass(frozen=True, slots=True)
class Catalogue:
    """The flavors and images that a provider offers, for TOSCA to pick from."""

    flavors: Mapping[str, tuple[int, int, int]] = field(default_factory=dict)
    """Memory in MiB, processors, and disk in GiB."""
    images: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    """What is known of each one's architecture, type, distribution and version."""
    has_every_image: bool = False
    kept: Mapping[str, str] = field(default_factory=dict)
    """What the stack's earlier translations picked."""


@dataclass(frozen=True, slots=True)
class Context:
    stack_name: str = "stack"
    stack_id: str = "00000000-0000-0000-0000-000000000000"
    region: str = "us-east-1"
    account_id: str = "000000000000"
    zones: Sequence[str] = ()
    """Empty for the region's name with a letter after it, as on AWS."""
    exports: Mapping[str, Value] | None = None
    """What the other stacks export. None when that is not known."""
    vague: bool = False
    """Parameters, the region and its zones read as unknown, so only certain faults show."""
    catalogue: Catalogue | None = None


def pseudo_parameters(context: Context, *, hot: bool) -> dict[str, Value]:
    if hot:
        return {
            "OS::stack_id": context.stack_id,
            "OS::stack_name": context.stack_name,
            "OS::project_id": context.account_id,
        }
    china, government = context.region.startswith("cn-"), context.region.startswith("us-gov-")
    partition = "aws-cn" if china else "aws-us-gov" if government else "aws"
    stack_id = context.stack_id
    if isinstance(stack_id, str) and not stack_id.startswith("arn:"):  # Templates take it apart.
        owner = f"{partition}:cloudformation:{context.region}:{context.account_id}"
        stack_id = f"arn:{owner}:stack/{context.stack_name}/{stack_id}"
    return {
        "AWS::AccountId": context.account_id,
        "AWS::NotificationARNs": [],
        "AWS::Partition": partition,
        "AWS::Region": context.region,
        "AWS::StackId": stack_id,
        "AWS::StackName": context.stack_name,
        "AWS::URLSuffix": "amazonaws.com.cn" if china else "amazonaws.com",
    }
