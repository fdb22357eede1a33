from nodes.actions import provider_named
from nodes.batches.cli import PACE, REFERENCES, carry_out, pace_of, see_through
from nodes.cli.following import finish
from nodes.control import actions, discovery, errands, reports
from project.shell.lines import listing
from project.shell.verbs import YES, Shell, Verbs, argument

verb = Verbs()
PROVIDER = argument("provider", metavar="PROVIDER")


@verb("start", REFERENCES, *PACE)
def start(shell: Shell) -> None:
    """Start nodes."""
    carry_out(shell, errands.Start())


@verb("stop", REFERENCES, *PACE)
def stop(shell: Shell) -> None:
    """Shut nodes down. They keep their disks."""
    carry_out(shell, errands.Stop())


@verb("reboot", REFERENCES, *PACE)
def reboot(shell: Shell) -> None:
    """Reboot nodes, and wait for them."""
    carry_out(shell, errands.Reboot())


@verb("destroy", REFERENCES, YES, *PACE)
def destroy(shell: Shell) -> None:
    """Destroy nodes that belong to no stack. An existing machine is only forgotten."""
    doomed = actions.removals(shell.access, shell.options.references)
    for each in doomed:
        shell.say("\n  ".join((each.node.name, *each.lines)))
    _confirm(shell, words := actions.to_type(doomed))
    see_through(shell, actions.destroy(shell.access, doomed, words, pace_of(shell)))


@verb("forget", REFERENCES)
def forget(shell: Shell) -> None:
    """Drop the records of existing or taken-in machines, and leave the machines alone."""
    nodes = actions.forget(shell.access, shell.options.references)
    shell.answer(reports.named(nodes), lambda rows: (f"Forgot {row['name']}." for row in rows))


@verb("image", REFERENCES, argument("--name", default="", help="default: NODE-TIME"), *PACE)
def image(shell: Shell) -> None:
    """Make an image of each node's boot disk."""
    options = shell.options
    job = actions.make_image(shell.access, options.references, options.name, pace_of(shell))
    see_through(shell, job)


@verb("images")
def images(shell: Shell) -> None:
    """List the images that were made of nodes."""
    rows = list(map(reports.image_report, actions.images(shell.access)))
    if_none = "No images. `stackyard node image REFERENCE` makes one."
    shell.answer(rows, lambda _: listing(rows, "name", "provider", "status", "node"), if_none)


@verb("remove-image", PROVIDER, argument("name", metavar="NAME"), YES)
def remove_image(shell: Shell) -> None:
    """Destroy an image that was made of a node."""
    provider = provider_named(shell.access.network, shell.options.provider)
    name = actions.image_named(shell.access, provider, shell.options.name).name
    _confirm(shell, name)
    finish(shell, actions.remove_image(shell.access, provider, name))
    shell.answer({"name": name, "status": "removed"}, lambda _: [f"Removed {name}."])


@verb("discover", PROVIDER)
def discover(shell: Shell) -> None:
    """List a provider's machines that are not nodes."""
    provider = provider_named(shell.access.network, shell.options.provider)
    finish(shell, actions.discover(shell.access, provider))
    rows = list(map(reports.machine_report, discovery.free(provider)))
    columns = ("name", "id", "status", "address", "flavor")
    shell.answer(rows, lambda _: listing(rows, *columns), "It has no machine that is not a node.")


@verb("take-in", PROVIDER, argument("machines", nargs="+", metavar="MACHINE", help="name or id"))
def take_in(shell: Shell) -> None:
    """Make nodes of a provider's machines, without touching them."""
    provider = provider_named(shell.access.network, shell.options.provider)
    finish(shell, actions.discover(shell.access, provider))
    nodes = actions.take_in(shell.access, provider, shell.options.machines)
    shell.answer(reports.named(nodes), lambda rows: (f"Took in {row['name']}." for row in rows))


def _confirm(shell: Shell, words: str) -> None:
    shell.confirm(f'Type "{words}" to go ahead:', words)
