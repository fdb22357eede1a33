INIT = "AWS::CloudFormation::Init"
WHO = "--stack ${AWS::StackName} --region ${AWS::Region} --resource"


def stack(parameters=(), outputs=None, **resources):
    return {
        "AWSTemplateFormatVersion": "2010-09-09",
        "Parameters": {
            name: {"Type": "String", "Default": "first", "NoEcho": name == "Password"}
            for name in parameters
        },
        "Resources": resources,
        "Outputs": {name: {"Value": value} for name, value in (outputs or {}).items()},
    }


def instance(script, init=None, policy=None, **properties):
    properties |= {"UserData": {"Fn::Base64": {"Fn::Sub": f"#!/bin/bash\n{script}\n"}}}
    return {
        "Type": "AWS::EC2::Instance",
        "Properties": {"ImageId": "debian", "InstanceType": "m1.tiny", **properties},
        **({"Metadata": {INIT: init}} if init else {}),
        **({"CreationPolicy": {"ResourceSignal": policy}} if policy is not None else {}),
    }


def set_up(name, holder=None):
    return f"cfn-init {WHO} {holder or name}\n/opt/aws/bin/cfn-signal -e $? {WHO} {name}"


def gate(**policy):
    return {
        "Type": "AWS::CloudFormation::WaitCondition",
        "CreationPolicy": {"ResourceSignal": policy},
    }


def holder(init):
    return {"Type": "AWS::CloudFormation::WaitConditionHandle", "Metadata": {INIT: init}}


def ssh_group():
    rule = {"IpProtocol": "tcp", "FromPort": 22, "ToPort": 22, "CidrIp": "0.0.0.0/0"}
    return {
        "Type": "AWS::EC2::SecurityGroup",
        "Properties": {"GroupDescription": "SSH", "SecurityGroupIngress": [rule]},
    }


def writes(content, path="/etc/motd"):
    return {"config": {"files": {path: {"content": content}}}}
