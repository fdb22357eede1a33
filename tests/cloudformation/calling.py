import pytest
from botocore.exceptions import ClientError

from tests.cloudformation.samples import TEMPLATE

APP = {"StackName": "app"}
NEW = APP | {"TemplateBody": TEMPLATE}


def size(number):
    return [{"ParameterKey": "Size", "ParameterValue": str(number)}]


def refusal(call, **given):
    with pytest.raises(ClientError) as raised:
        call(**given)
    return "{Code}: {Message}".format_map(raised.value.response["Error"])


def described(cfn, name="app"):
    return cfn.describe_stacks(StackName=name)["Stacks"][0]


def outputs(cfn):
    return {each["OutputKey"]: each["OutputValue"] for each in described(cfn)["Outputs"]}
