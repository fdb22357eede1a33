"""`stackyard node add`, and the verbs of the stages."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from typing import Any

from nodes.batches.cli import PACE, REFERENCES, Ticker, carry_out
from nodes.batches.reports import result_report
from nodes.cli.following import follow
from nodes.groups.references import resolve_one
from nodes.profiles.resolving import recipe_for
from nodes.provisioning import actions, reports
from nodes.provisioning.errands import Provision
from nodes.provisioning.making import Recipe
from nodes.provisioning.models import Stage
from project.jobs.models import Status
from project.shell.files import read_text
from project.shell.verbs import Shell, Unsuccessful, Verbs, argument, flag

verb = Verbs()
NO_PROVISION = flag("--no-provision", "only create")
PROFILE = argument("--profile", help="the other options override its values")
FROM_START = flag("--from-start", "repeat the steps that a failed stage had done")


def recipe_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--provider", help="default: the only one that makes real nodes")
    add("--flavor", help=f"default: {Recipe.model_fields['flavor'].default}")
    add("--image", help="default: the provider's only one")
    add("--region", help="must be the provider's")
    add("--user", help="a login with sudo, beside the image's own")
    add("--key", help="default: default")
    add("--user-data", dest="user_data_file", metavar="FILE", help="a script or a cloud-config")
    for name, field in (("group", "groups"), ("security-group", "security_groups")):
        add(f"--{name}", dest=field, action="append", metavar="NAME", help="may be repeated")
    add(
        "--virtual-network",
        dest="networks",
        action="append",
        metavar="NAME",
        help="may be repeated",
    )


def given_options(options: Namespace) -> dict[str, Any]:
    """Those of `recipe_arguments` that were typed."""
    names = ["provider", *(name for name in Recipe.model_fields if name != "name")]
    given = {name: getattr(options, name, None) for name in names}
    if options.user_data_file:
        given["user_data"] = read_text(options.user_data_file)
    return {name: value for name, value in given.items() if value is not None}


@verb("add", argument("name", help="the new node's"), PROFILE, recipe_arguments, NO_PROVISION)
def add(shell: Shell) -> None:
    """Create a node, then bootstrap, seed and provision it."""
    options = shell.options
    given = given_options(options)
    provider, recipe = recipe_for(shell.access.network, options.profile, options.name, given)
    job = actions.add_node(shell.access, provider, recipe, provision=not options.no_provision)
    follow(shell, job, look=Ticker(shell, job).tell)
    node, result = provider.nodes.filter(id=job.payload["node"]).first(), job.results.first()
    report = {
        "name": recipe.name,
        "id": node and str(node.id),
        "address": node and node.address,
        "status": job.status,
        "error": job.error,
        "provisioning": result and result_report(result),
    }
    words = job.error or f"{job.title}: {job.status}. {result.reason if result else ''}".strip()
    shell.answer(report, lambda _: [words])
    if job.status != Status.SUCCEEDED:
        raise Unsuccessful


def _which(parser: ArgumentParser) -> None:
    add = parser.add_mutually_exclusive_group().add_argument
    for name, stages, words in (
        ("--all-stages", list(Stage), "bootstrap and seed an initialised node too"),
        ("--seed", [Stage.SEED, Stage.PROVISION], "seed it afresh, then provision"),
        ("--only", [Stage.PROVISION], "neither bootstrap nor seed"),
    ):
        add(name, dest="stages", action="store_const", const=stages, default=[], help=words)


@verb("provision", REFERENCES, _which, flag("--dry-run", "change nothing"), FROM_START, *PACE)
def provision(shell: Shell) -> None:
    """Apply the run lists of the nodes' groups. New nodes are bootstrapped and seeded first."""
    given = {name: getattr(shell.options, name) for name in Provision.model_fields}
    carry_out(shell, Provision(**given))


@verb("bootstrap", REFERENCES, FROM_START, *PACE)
def bootstrap(shell: Shell) -> None:
    """Install the management key and base tools, and run the network's bootstrap script."""
    carry_out(shell, Provision(stages=[Stage.BOOTSTRAP], from_start=shell.options.from_start))


@verb("seed", REFERENCES, *PACE)
def seed(shell: Shell) -> None:
    """Replace the nodes' copies of the project, packages, identity files and attachments."""
    carry_out(shell, Provision(stages=[Stage.SEED]))


@verb("stages", argument("reference", help="a node's name or address"))
def stages(shell: Shell) -> None:
    """Show how each stage last went on a node."""
    node = resolve_one(shell.access.network, shell.options.reference)
    shell.answer(reports.of_stages(node), _stage_lines)


def _stage_lines(stages: list[dict[str, Any]]) -> Iterator[str]:
    for stage in stages:
        yield f"{stage['stage']}: {stage['status']}. {stage['error']}".strip()
        yield from (f"  {'done' if s['done'] else 'left'}  {s['name']}" for s in stage["steps"])
        yield from (f"  {source}: {version}" for source, version in stage["versions"].items())
