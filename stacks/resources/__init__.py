"""The table of resource types."""

from collections.abc import Mapping
from typing import Final

from stacks.language.schema import Schema
from stacks.resources import (
    addresses,
    configs,
    instances,
    key_pairs,
    random_strings,
    security_groups,
    servers,
    values,
    volumes,
    waits,
)
from stacks.resources.base import Type

TYPES: Final[Mapping[str, Type]] = {
    "AWS::CloudFormation::WaitCondition": waits.CfnWaitCondition(),
    "AWS::CloudFormation::WaitConditionHandle": waits.CfnHandle(),
    "AWS::EC2::EIP": addresses.AwsAddress(),
    "AWS::EC2::EIPAssociation": addresses.AwsAssociation(),
    "AWS::EC2::Instance": instances.AwsInstance(),
    "AWS::EC2::KeyPair": key_pairs.AwsKeyPair(),
    "AWS::EC2::SecurityGroup": security_groups.AwsSecurityGroup(),
    "AWS::EC2::Volume": volumes.AwsVolume(),
    "AWS::EC2::VolumeAttachment": volumes.AwsAttachment(),
    "OS::Cinder::Volume": volumes.CinderVolume(),
    "OS::Cinder::VolumeAttachment": volumes.CinderAttachment(),
    "OS::Heat::CloudConfig": configs.CloudConfig(),
    "OS::Heat::MultipartMime": configs.MultipartMime(),
    "OS::Heat::None": values.Nothing(),
    "OS::Heat::RandomString": random_strings.RandomString(),
    "OS::Heat::SoftwareConfig": configs.SoftwareConfig(),
    "OS::Heat::Value": values.HeatValue(),
    "OS::Heat::WaitCondition": waits.HeatWaitCondition(),
    "OS::Heat::WaitConditionHandle": waits.HeatHandle(),
    "OS::Neutron::FloatingIP": addresses.NeutronAddress(),
    "OS::Neutron::FloatingIPAssociation": addresses.NeutronAssociation(),
    "OS::Neutron::SecurityGroup": security_groups.NeutronSecurityGroup(),
    "OS::Nova::FloatingIP": addresses.NovaAddress(),
    "OS::Nova::FloatingIPAssociation": addresses.NovaAssociation(),
    "OS::Nova::KeyPair": key_pairs.NovaKeyPair(),
    "OS::Nova::Server": servers.NovaServer(),
}

SCHEMAS: Final[Mapping[str, Schema]] = {name: each.schema for name, each in TYPES.items()}
