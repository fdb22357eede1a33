"""What only the whole command does: gathering from the disk, and asking the types."""

import json
from argparse import ArgumentParser
from pathlib import Path

import pytest

from stacks.checking import findings
from stacks.cli.files import Source
from stacks.cli.options import inputs
from stacks.language.program import load
from stacks.resources import SCHEMAS

CORPUS = Path(__file__).parents[3] / "shared" / "corpus"


def checked(file, *options, parameters=None):
    parser = ArgumentParser()
    inputs(parser)
    program = load(Source(str(file), parser.parse_args(options)).bundle(), SCHEMAS)
    return findings(program, parameters or {}, None)


def written(file, resource, **sections):
    file.write_text(json.dumps({"Resources": {"R": resource}, **sections}))
    return file


def test_a_computed_url_may_be_mapped(tmp_path):
    url = {"Fn::Sub": "https://${AWS::Region}.invalid/a"}
    stack = {"Type": "AWS::CloudFormation::Stack", "Properties": {"TemplateURL": url}}
    parent = written(tmp_path / "parent", stack)
    child = written(tmp_path / "child", {"Type": "AWS::CloudFormation::WaitConditionHandle"})
    assert "or map the URL" in checked(parent)[0].message
    assert checked(parent, "--map", f"https://us-east-1.invalid/a={child}") == []


@pytest.mark.parametrize(
    ("source", "parameters", "expected"),
    [
        ({"Ref": "Range"}, {}, "unsupported"),
        ({"Ref": "Range"}, {"Range": "nowhere"}, "error"),
        ("x.x.x.x/x", {}, "error"),
    ],
)
def test_what_a_type_objects_to_in_a_default_is_no_error(tmp_path, source, parameters, expected):
    rule = {"IpProtocol": "tcp", "FromPort": 22, "ToPort": 22, "CidrIp": source}
    properties = {"GroupDescription": "web", "SecurityGroupIngress": [rule]}
    file = written(
        tmp_path / "t",
        {"Type": "AWS::EC2::SecurityGroup", "Properties": properties},
        Parameters={"Range": {"Type": "String", "Default": "x.x.x.x/x"}},
    )
    assert [each.severity for each in checked(file, parameters=parameters)] == [expected]


@pytest.mark.skipif(not CORPUS.is_dir(), reason="the corpus of public templates is not here")
def test_no_public_template_causes_an_exception_and_no_valid_one_gets_an_error():
    errors = []
    for entry in map(json.loads, (CORPUS / "index.jsonl").read_text().splitlines()):
        if entry["dialect"] != "tosca":
            found = checked(CORPUS / entry["path"])
            errors += [str(each) for each in found if entry["valid"] and each.severity == "error"]
    assert errors == []
