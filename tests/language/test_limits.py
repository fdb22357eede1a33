import pytest

from project.documents.diagnostics import Refusal
from stacks.language import limits
from stacks.language.functions import queries
from tests.language.walker import findings, outputs, program_of


def hot(resources=None, value=None, **sections):
    return {
        "heat_template_version": "wallaby",
        "resources": resources or {},
        "outputs": {"o": {"value": value}},
        **sections,
    }


def chain(length, step, first="x"):
    values = [first, *(step({"get_attr": [f"r{n}", "value"]}) for n in range(length - 1))]
    resources = {
        f"r{n}": {"type": "OS::Heat::Value", "properties": {"value": value}}
        for n, value in reversed(list(enumerate(values)))
    }
    return hot(resources, {"get_attr": [f"r{length - 1}", "value"]})


def group(count, member):
    return {
        "type": "OS::Heat::ResourceGroup",
        "properties": {"count": count, "resource_def": member},
    }


def query(expression):
    return hot(value={"yaql": {"expression": expression}})


def pattern(text, default):
    constraints = [{"allowed_pattern": text}]
    return hot(parameters={"p": {"type": "string", "default": default, "constraints": constraints}})


def loops(depth):
    body = {"R" + "".join(f"x${{V{n}}}" for n in range(depth)): {"Type": "OS::Heat::None"}}
    for n in range(depth):
        body = {f"Fn::ForEach::L{n}": [f"V{n}", [*map(str, range(100))], body]}
    return {"Transform": "AWS::LanguageExtensions", "Resources": body}


NONE = {"type": "OS::Heat::None"}
HUNDRED = [*map(str, range(100))]
PAST_A_LIMIT = {
    "resources": hot({f"r{n}": NONE for n in range(10_001)}),
    "count": hot({"g": group(10**12, NONE)}),
    "groups in groups": hot({"g": group(1000, group(1000, NONE))}),
    "large members": hot({"g": group(9000, NONE | {"properties": {"a": "%index%" * 100_000}})}),
    "members with many parts": hot(
        {"g": group(9000, NONE | {"properties": {"a": [[]] * 100_000}})}
    ),
    "itself": hot({"a": {"type": "main.yaml"}, "b": {"type": "main.yaml"}}),
    "doubled text": chain(60, lambda last: {"list_join": ["", [last, last]]}),
    "doubled lists": chain(60, lambda last: [last, last]),
    "deep lists": chain(2000, lambda last: [last]),
    "squared text": chain(
        9, lambda last: {"str_replace": {"template": last, "params": {"x": last}}}, "xx"
    ),
    "delimiter": hot(value={"list_join": ["x" * 100_000, [""] * 100_000]}),
    "repeat": hot(
        value={"repeat": {"for_each": dict.fromkeys("abcdef", HUNDRED), "template": "a"}}
    ),
    "loops": loops(5),
    "conditions": hot(
        value={"if": ["c0", 1, 2]}, conditions={f"c{n}": {"not": f"c{n + 1}"} for n in range(300)}
    ),
    "slow pattern": pattern("(a|aa)+(?=b)", "a" * 80),
    "many slow patterns": hot(
        parameters={
            f"p{n}": {
                "type": "string",
                "default": "a" * 31 + "c",
                "constraints": [{"allowed_pattern": "(a|aa)+(?=b)|.*"}],
            }
            for n in range(3000)
        }
    ),
    "large pattern": pattern("((a{999}){999}){999}", "a"),
    "variables": {"Resources": {"R": {"Type": "A", "Metadata": {"Fn::Sub": "${a}" * 300_000}}}},
    "yaql text": hot(value=[{"yaql": {"expression": f"'{n}{'a' * 40_000}'"}} for n in range(7)]),
    "yaql items": query("range(100000000).sum()"),
    "yaql time": query("range(9000).select(range(9000).sum()).sum()"),
    "yaql power": query("pow(10, 1000000000)"),
    "yaql squares": query("range(60).aggregate($1 * $1, 3)"),
    "yaql pattern": query("('a' * 80) =~ '^(a|aa)+(?=b)'"),
    "yaql regex": query("regex('^(a|aa)+(?=b)').search('a' * 80)"),
    "yaql replace": query("('a' * 1000000).replace('a', 'b' * 1000000)"),
    "yaql laughs": query("str(range(60).aggregate([$1, $1], 1))"),
    "yaql comparison": query("range(60).aggregate([$1, $1], 1) = range(60).aggregate([$1, $1], 1)"),
    "yaql memory": query("range(9000).select('a' * 9000000 + str($)).toList().len()"),
    "yaql list": query("([1] * 100000000).len()"),
    "yaql result": query("range(60).aggregate([$1, $1], 1)"),
}


@pytest.mark.parametrize("name", PAST_A_LIMIT)
def test_a_template_past_a_limit_is_refused_with_the_limit(name):
    with pytest.raises(Refusal, match="the limit of"):
        outputs(PAST_A_LIMIT[name])


def test_a_check_stops_at_the_first_limit():
    (finding,) = findings(PAST_A_LIMIT["groups in groups"])
    assert "limit of 10,000 resources" in finding


def unused_condition(expression):
    return hot(conditions={"unused": {"yaql": {"expression": expression}}})


def test_bad_yaql_in_a_condition_counts_though_nothing_uses_it():
    (finding,) = findings(unused_condition("1 +"))
    assert "yaql cannot parse its expression" in finding


def test_too_much_yaql_is_refused_before_any_is_parsed(monkeypatch):
    monkeypatch.delattr(queries, "_parse")
    (finding,) = findings(PAST_A_LIMIT["yaql text"])
    assert "limit of 250,000 characters" in finding


@pytest.mark.parametrize("place", [query, unused_condition])
def test_the_yaql_of_a_bundles_files_counts_together_before_any_is_parsed(place, monkeypatch):
    monkeypatch.delattr(queries, "_parse")
    files = {f"{n}.yaml": place(f"'{'a' * 40_000}'") for n in range(7)}
    (found,) = program_of(hot({name: {"type": name} for name in files}), files).diagnostics
    assert (found.position.file, "limit of 250,000" in found.message) == ("6.yaml", True)


def test_parsing_a_computed_expression_counts_as_its_time(monkeypatch):
    monkeypatch.setattr(limits, "TOTAL_YAQL_SECONDS", 0.001)
    broken = {"yaql": {"expression": {"list_join": ["", ["1 + " * 2000]]}}}
    found = findings(hot(outputs={name: {"value": broken} for name in "ab"}))
    assert "for all of a stack's expressions" in found[-1]


def test_a_chain_of_5000_resources_works():
    assert outputs(chain(5000, lambda last: last)) == {"o": "x"}


def test_the_parameters_of_a_groups_members_count_together():
    child = hot(parameters={f"p{n}": {"type": "string", "default": ""} for n in range(1000)})
    (found,) = findings(
        hot({"g": group(9000, {"type": "child.yaml"})}), files={"child.yaml": child}
    )
    assert "limit of 500,000 parameters, conditions and outputs" in found


def test_the_values_of_a_bundles_files_count_together():
    files = {f"{n}.yaml": hot(value=[0] * 400_000) for n in range(3)}
    (found,) = program_of(hot({name: {"type": name} for name in files}), files).diagnostics
    assert (
        str(found) == "2.yaml:1:1: error: The files hold more than the limit of 1,000,000 values."
    )


def test_a_flood_of_warnings_is_cut_short_and_hides_no_error():
    template = hot(value={"get_attr": ["ghost", "a"]})
    template["outputs"]["o"] |= {f"key{n}": 0 for n in range(1500)}
    found = findings(template)
    assert len(found) == 1002
    assert sum("limit of 1,000 that are shown" in each for each in found) == 1
    assert sum('"ghost" is not a resource' in each for each in found) == 1
