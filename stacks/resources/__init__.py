"""The table of resource types."""

from collections.abc import Mapping
from typing import Final

from stacks.language.schema import Schema
from stacks.resources import (
    addresses,
    configs,
    group_rules,
    instances,
    key_pairs,
    networks,
    ports,
    random_strings,
    routers,
    routes,
    security_groups,
    servers,
    values,
    volumes,
    vpcs,
    waits,
)
from stacks.resources.base import Type

TYPES: Final[Mapping[str, Type]] = {
    "AWS::CloudFormation::WaitCondition": waits.CfnWaitCondition(),
    "AWS::CloudFormation::WaitConditionHandle": waits.CfnHandle(),
    "AWS::EC2::EIP": addresses.AwsAddress(),
    "AWS::EC2::EIPAssociation": addresses.AwsAssociation(),
    "AWS::EC2::Instance": instances.AwsInstance(),
    "AWS::EC2::InternetGateway": routes.AwsInternetGateway(),
    "AWS::EC2::KeyPair": key_pairs.AwsKeyPair(),
    "AWS::EC2::NatGateway": routes.AwsNatGateway(),
    "AWS::EC2::NetworkInterface": ports.AwsNetworkInterface(),
    "AWS::EC2::Route": routes.AwsRoute(),
    "AWS::EC2::RouteTable": routes.AwsRouteTable(),
    "AWS::EC2::SecurityGroup": security_groups.AwsSecurityGroup(),
    "AWS::EC2::SecurityGroupEgress": group_rules.AwsEgress(),
    "AWS::EC2::SecurityGroupIngress": group_rules.AwsIngress(),
    "AWS::EC2::Subnet": vpcs.AwsSubnet(),
    "AWS::EC2::SubnetRouteTableAssociation": routes.AwsRouteTableAssociation(),
    "AWS::EC2::VPC": vpcs.AwsVpc(),
    "AWS::EC2::VPCGatewayAttachment": routes.AwsGatewayAttachment(),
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
    "OS::Neutron::Net": networks.NeutronNet(),
    "OS::Neutron::Port": ports.NeutronPort(),
    "OS::Neutron::Router": routers.NeutronRouter(),
    "OS::Neutron::RouterGateway": routers.NeutronRouterGateway(),
    "OS::Neutron::RouterInterface": routers.NeutronRouterInterface(),
    "OS::Neutron::SecurityGroup": security_groups.NeutronSecurityGroup(),
    "OS::Neutron::SecurityGroupRule": group_rules.NeutronRule(),
    "OS::Neutron::Subnet": networks.NeutronSubnet(),
    "OS::Nova::FloatingIP": addresses.NovaAddress(),
    "OS::Nova::FloatingIPAssociation": addresses.NovaAssociation(),
    "OS::Nova::KeyPair": key_pairs.NovaKeyPair(),
    "OS::Nova::Server": servers.NovaServer(),
}

SCHEMAS: Final[Mapping[str, Schema]] = {name: each.schema for name, each in TYPES.items()}
