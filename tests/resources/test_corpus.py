"""Public templates, unchanged, on the simulator. Run it with -s for the figures and the misses."""

import re

import pytest

from project.documents.diagnostics import Refusal
from stacks.language.composites import COMPOSITES
from stacks.resources import TYPES
from tests.resources.corpus import bundle_of, needs_corpus, parameters_for, rows

NOT_EXPORTED = re.compile(r'no stack of this network exports: "(.*?)"')
NO_SUCH_TOOL = "unsupported: The config cannot be run."


def is_within_reach(row, fault):
    """It has only types and software tools that exist here, and all its files."""
    known = all(name in TYPES or name in COMPOSITES for name in row["types"])
    return known and not (row.get("missing_files") or row["needs_network"] or NO_SUCH_TOOL in fault)


def exporter(names):
    outputs = {f"O{n}": {"Value": "id", "Export": {"Name": each}} for n, each in enumerate(names)}
    return {"Resources": {"Nothing": {"Type": "OS::Heat::None"}}, "Outputs": outputs}


def fault_of(yard, row):
    """Why it does not deploy, plan again as unchanged, and delete. Empty if it does."""
    bundle = bundle_of(row)
    parameters = parameters_for(row, bundle)
    try:
        fault = yard.attempt(bundle, parameters).error
    except Refusal as refusal:
        return str(refusal)
    if imports := set(NOT_EXPORTED.findall(fault)):
        yard.deploy(exporter(imports), name="parent")
        fault = yard.attempt(bundle, parameters).error
    if not fault and (changes := yard.actions(bundle, parameters)):
        fault = f"The next plan has {changes}."
    for stack in yard.network.stacks.live().order_by("name"):
        fault += yard.delete(stack.name).error
    return fault


def share(chosen, faults):
    deployed = sum(not faults[row["path"]] for row in chosen)
    return f"{deployed} of {len(chosen)} ({deployed / len(chosen):.1%})"


@pytest.mark.slow
@needs_corpus
def test_public_templates_deploy_and_delete(yard):
    everything = rows()
    faults = {row["path"]: fault_of(yard, row) for row in everything}
    reachable = [row for row in everything if is_within_reach(row, faults[row["path"]])]
    valid = [row for row in reachable if row["valid"]]
    for chosen in (everything, reachable, valid):
        cfn, hot = ([row for row in chosen if row["dialect"] == each] for each in ("cfn", "hot"))
        print(*(share(each, faults) for each in (cfn, hot, chosen)), sep=" | ")
    for row in reachable:
        if fault := faults[row["path"]]:
            print(fault.splitlines()[0])
    assert len(reachable) > 100
    assert sum(not faults[row["path"]] for row in reachable) >= 0.95 * len(reachable)
    assert yard.things().keys() == {asset.outside_id for asset in yard.assets() if not asset.owner}
