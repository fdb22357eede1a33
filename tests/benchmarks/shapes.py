"""Graphs of resources, and templates of them. No two calls give the same names."""

import itertools
import json

import yaml

_serial = itertools.count()


def unique():
    return f"u{next(_serial)}"


def as_yaml(document):
    return yaml.dump(document, Dumper=yaml.CSafeDumper, sort_keys=False)


def hot(resources, **more):
    return as_yaml({"heat_template_version": "2021-04-16", "resources": resources, **more})


# A graph maps each resource's name to the names of those that it reads, which come before it.


def independent(size):
    prefix = unique()
    return {f"{prefix}r{n}": [] for n in range(size)}


def chain(size):
    names = list(independent(size))
    return {name: names[n - 1 : n] for n, name in enumerate(names)}


def layers(size, width=50):
    """Each reads two of the layer before."""
    names = list(independent(size))
    rows = [names[start : start + width] for start in range(0, size, width)]
    return {name: [] for name in rows[0]} | {
        name: [above[n], above[(n + 1) % width]]
        for above, row in itertools.pairwise(rows)
        for n, name in enumerate(row)
    }


def funnel(size):
    """The last reads all the others."""
    graph = independent(size - 1)
    return graph | {unique(): list(graph)}


class Values:
    """Each resource is a list: its own name, or the first item of each that it reads.

    The last one also holds `mark`, and is the output.
    """

    def __init__(self, graph, mark="first"):
        self._graph, self._mark, self._last = graph, mark, next(reversed(graph))

    def _lists(self, first_of):
        for name, reads in self._graph.items():
            items = [first_of(each) for each in reads] or [name]
            yield name, [*items, self._mark] if name == self._last else items

    @property
    def output(self):
        known = {}
        for name, items in self._lists(lambda each: known[each][0]):
            known[name] = items
        return known[self._last]

    def as_hot(self):
        resources = {
            name: {"type": "OS::Heat::Value", "properties": {"value": items}}
            for name, items in self._lists(lambda each: {"get_attr": [each, "value", 0]})
        }
        return hot(resources, outputs={"last": {"value": {"get_attr": [self._last, "value"]}}})

    def as_tofu(self):
        lists = self._lists(lambda each: f"${{terraform_data.{each}.output[0]}}")
        resources = {"terraform_data": {name: {"input": items} for name, items in lists}}
        output = {"last": {"value": f"${{terraform_data.{self._last}.output}}"}}
        return json.dumps({"resource": resources, "output": output})


def volumes(graph):
    """HOT in which each resource is a volume of the same name."""
    kind = "OS::Cinder::Volume"
    return hot(
        {
            name: {"type": kind, "depends_on": reads, "properties": {"name": name, "size": 1}}
            for name, reads in graph.items()
        }
    )


def cloudformation(size):
    """A network and a subnet, then instances with a security group each."""
    resources = {
        "Vpc": {"Type": "AWS::EC2::VPC", "Properties": {"CidrBlock": "10.0.0.0/16"}},
        "Subnet": {
            "Type": "AWS::EC2::Subnet",
            "Properties": {"VpcId": {"Ref": "Vpc"}, "CidrBlock": "10.0.0.0/18"},
        },
    }
    for port, name in enumerate(independent(size // 2 - 1), 1024):
        rule = {"IpProtocol": "tcp", "FromPort": port, "ToPort": port, "CidrIp": "10.0.0.0/16"}
        group = {"GroupDescription": name, "VpcId": {"Ref": "Vpc"}, "SecurityGroupIngress": [rule]}
        instance = {
            "ImageId": {"Ref": "Image"},
            "InstanceType": "t3.micro",
            "SubnetId": {"Ref": "Subnet"},
            "SecurityGroupIds": [{"Fn::GetAtt": [f"{name}Group", "GroupId"]}],
            "Tags": [{"Key": "Name", "Value": {"Fn::Sub": f"${{AWS::StackName}}-{name}"}}],
        }
        resources[f"{name}Group"] = {"Type": "AWS::EC2::SecurityGroup", "Properties": group}
        resources[name] = {"Type": "AWS::EC2::Instance", "Properties": instance}
    parameters = {"Image": {"Type": "AWS::EC2::Image::Id"}}
    return as_yaml({"Parameters": parameters, "Resources": resources})


OPERATIONS = ("create", "configure", "start")
SCRIPTS = {f"{each}.sh": f"#!/bin/sh\necho {each}\n" for each in OPERATIONS}


def tosca(size):
    """Machines, each the host of a component that runs the three `SCRIPTS`."""
    nodes = {}
    for name in independent(size // 2):
        host = {"num_cpus": 2, "mem_size": "4 GB", "disk_size": "10 GB"}
        system = {"type": "Linux", "distribution": "Ubuntu"}
        nodes[name] = {
            "type": "tosca.nodes.Compute",
            "capabilities": {"host": {"properties": host}, "os": {"properties": system}},
        }
        nodes[f"{name}_app"] = {
            "type": "tosca.nodes.SoftwareComponent",
            "requirements": [{"host": name}],
            "interfaces": {"Standard": {each: f"{each}.sh" for each in OPERATIONS}},
        }
    topology = {"node_templates": nodes}
    return as_yaml(
        {"tosca_definitions_version": "tosca_simple_yaml_1_0", "topology_template": topology}
    )
