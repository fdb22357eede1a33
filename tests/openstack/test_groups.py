"""A group's own rule comes back after a rule apart, whatever goes wrong. Neutron is a mock."""

import copy
import itertools
from types import SimpleNamespace

import pytest

from nodes.drivers.contract import DriverError
from nodes.drivers.kinds import GroupRule, SecurityGroup
from nodes.drivers.openstack import rules
from nodes.drivers.openstack.api import Api
from nodes.drivers.openstack.errors import Refusal
from nodes.drivers.openstack.groups import RULES, GroupRules, SecurityGroups
from tests.drivers.yard import ALL_OUT, marker, tcp

OWN = (ALL_OUT, tcp(22), tcp(80, group="web"))
APART = [
    GroupRule(group="web", rule=tcp(443, direction="egress"), replaces_default_egress=True),
    GroupRule(group="web", rule=tcp(22)),
]


class Neutron:
    """Has one group. The answer to the request with the number `lose` is lost."""

    def __init__(self):
        self.group, self.rules, self.ids, self.lose = {}, {}, itertools.count(), 0

    def token(self):
        return SimpleNamespace(project_id="p")

    def request(self, _service, method, url, json=None, **_):
        answer = copy.deepcopy(self.answer(method, url.split("/")[1:], json))
        self.lose -= 1
        if not self.lose:
            raise DriverError("No answer came.", passing=True)
        return answer

    def answer(self, method, path, body):
        match method, *path:
            case "PUT", "security-groups", _, "tags":
                self.group |= body
                return body
            case _, "security-groups", *_:
                self.group |= body["security_group"] if body else {}
                row = self.group | {"id": "g", RULES: list(self.rules.values())}
                return {"security_group": row, "security_groups": [row]}
            case "POST", _:
                for fields in body.get(RULES) or body.values():
                    row = dict.fromkeys(rules.fields(ALL_OUT, "g", {})) | fields
                    row["id"] = str(next(self.ids))
                    self.rules[row["id"]] = row
                return {"security_group_rule": row}
            case _, _, rule_id if rule_id in self.rules:
                take = self.rules.pop if method == "DELETE" else self.rules.get
                return {"security_group_rule": take(rule_id)}
        raise Refusal("Neutron", 404, None)


def cloud():
    api = Api(None, None)
    api._session = neutron = Neutron()
    groups, apart = (each(SimpleNamespace(api=api)) for each in (SecurityGroups, GroupRules))
    groups.create(SecurityGroup(name="web", rules=OWN), marker())
    return neutron, groups, apart


def told(groups):
    row = groups.thing(groups.rows.get("g"))
    return set(SecurityGroup(**row.actual).rules)


@pytest.mark.parametrize("spec", APART)
def test_a_delete_that_loses_any_answer_gives_the_group_its_rule_back_when_repeated(spec):
    for lose in itertools.count(1):
        neutron, _, apart = cloud()
        rule_id = apart.create(spec, marker()).id
        neutron.lose = lose
        try:
            apart.delete(rule_id)
            break
        except DriverError:
            apart.delete(rule_id)
        finally:
            assert set(map(rules.as_asked, neutron.rules.values())) == set(OWN)
    assert lose > 3


@pytest.mark.parametrize("spec", [*APART, GroupRule(group="web", rule=OWN[2])])
def test_a_rule_that_stands_back_for_nothing_is_drift_and_an_update_brings_it_back(spec):
    neutron, groups, apart = cloud()
    rule_id = apart.create(spec, marker()).id
    assert told(groups) == set(OWN)
    del neutron.rules[rule_id]
    assert told(groups) == set(OWN) - {ALL_OUT if spec.replaces_default_egress else spec.rule}
    groups.update("g", SecurityGroup(name="web", rules=OWN))
    assert (told(groups), len(neutron.rules)) == (set(OWN), len(OWN))


def test_a_rule_that_cannot_come_back_does_not_block_a_delete():
    neutron, _, apart = cloud()
    rule_id = apart.create(GroupRule(group="web", rule=OWN[2]), marker()).id
    del neutron.rules[rule_id]
    neutron.group["name"] = "renamed"
    apart.delete(rule_id)
