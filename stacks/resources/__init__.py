"""The table of resource types."""

from collections.abc import Mapping
from typing import Final

from stacks.language.schema import Schema
from stacks.resources import values, waits
from stacks.resources.base import Type

TYPES: Final[Mapping[str, Type]] = {
    "AWS::CloudFormation::WaitCondition": waits.CfnWaitCondition(),
    "AWS::CloudFormation::WaitConditionHandle": waits.CfnHandle(),
    "OS::Heat::None": values.Nothing(),
    "OS::Heat::Value": values.HeatValue(),
    "OS::Heat::WaitCondition": waits.HeatWaitCondition(),
    "OS::Heat::WaitConditionHandle": waits.HeatHandle(),
}

SCHEMAS: Final[Mapping[str, Schema]] = {name: each.schema for name, each in TYPES.items()}
