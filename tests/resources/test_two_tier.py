import pytest

from tests.fixtures.two_tier import DIALECTS, journey


@pytest.mark.parametrize("dialect", DIALECTS)
def test_a_two_tier_stack_is_created_updated_and_deleted(yard, dialect):
    rules = {}

    def inspect(stage, outputs):
        group = yard.things().get(outputs["dbGroup"], {"rules": []})
        rules[stage] = {(r["from_port"], r["group"]) for r in group["rules"] if r["from_port"]}
        if stage == "created":
            assert rules[stage] == {(22, None), (5432, outputs["webGroup"])}

    journey(yard, dialect, inspect=inspect)
    assert rules["updated"] - rules["created"] == {(80, None)}
    assert yard.things() == {}
