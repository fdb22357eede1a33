from nodes.batches.cli import Ticker
from nodes.cli.following import follow
from nodes.groups import texts
from nodes.profiles import actions, importing, launching, reports, resolving
from nodes.profiles.spellings import takes_text
from nodes.provisioning.verbs import NO_PROVISION, given_options, recipe_arguments
from project.jobs.models import Status
from project.shell import files
from project.shell.lines import Document, Lines, Table, listing
from project.shell.verbs import (
    YAML_FILE,
    YES,
    Shell,
    Unsuccessful,
    VerbCommand,
    Verbs,
    argument,
    flag,
)
from project.templatetags.pages import as_text

verb = Verbs()

NAME = argument("name", metavar="PROFILE")
CHANGES = (
    argument("--extends", metavar="PROFILE", help="'' for none"),
    argument("--options", dest="more", metavar="FILE", help="more, as YAML; - is standard input"),
    argument("--unset", action="append", default=[], metavar="OPTION", help="may be repeated"),
)
HOW_MANY = (
    argument("--count", type=int, default=1, metavar="N", help="default: %(default)s"),
    argument("--prefix", default="", help="of the nodes' names; default: the profile's name"),
)


def _lines(profile: Document) -> Lines:
    rows = (
        (each["name"], " ".join(as_text(each["value"]).split()), each["from"], each["note"])
        for each in profile["values"]
    )
    return [Table(rows, ("OPTION", "VALUE", "FROM", "NOTE"))]


@verb("list")
def list_profiles(shell: Shell) -> None:
    """List profiles."""
    found = reports.profiles(shell.access.network)
    columns = ("name", "extends", "provider", "image", "flavor")
    if_none = "No profiles. `stackyard profile set PROFILE --flavor FLAVOR` makes one."
    shell.answer(found, lambda _: listing(found, *columns), if_none)


@verb("show", NAME)
def show(shell: Shell) -> None:
    """Show each value of a profile, and the profile that it came from."""
    shell.answer(reports.profile(shell.access.network, shell.options.name), _lines)


@verb("set", NAME, recipe_arguments, *CHANGES)
def set_profile(shell: Shell) -> None:
    """Make a profile, or change the values that are named."""
    options = shell.options
    given = given_options(options)
    if options.more:
        given = texts.read_layer(options.more, files.read(options.more), takes_text) | given
    actions.amend(shell.access, options.name, options.extends, given, options.unset)
    shell.answer(reports.profile(shell.access.network, options.name), _lines)


@verb("remove", NAME, YES)
def remove(shell: Shell) -> None:
    """Remove a profile. Its nodes stay."""
    name = resolving.named(resolving.profiles_of(shell.access.network), shell.options.name).name
    shell.confirm(f"Remove the profile {name}?")
    actions.remove(shell.access, name)
    shell.answer({"removed": name}, lambda _: [f"The profile {name} is removed."])


@verb("import", YAML_FILE, YES, flag("--preview", "only say what would change"))
def import_profiles(shell: Shell) -> None:
    """Import a salt-cloud profiles file, all or nothing."""
    options = shell.options
    source = shell.access, options.file, files.read(options.file)
    is_agreed = options.yes and not options.preview
    outcome = importing.apply(*source) if is_agreed else importing.preview(*source)
    shell.say(
        "\n".join([*map(str, outcome.diagnostics), *(outcome.changes or ["Nothing differs."])])
    )
    imports = bool(outcome.changes) and not options.preview
    if imports and not is_agreed:
        shell.confirm("Import this?")
        importing.apply(*source, outcome.changes)
    shell.answer(reports.imported(outcome), lambda _: ["Imported."] * imports)


@verb("launch", NAME, *HOW_MANY, recipe_arguments, NO_PROVISION)
def launch(shell: Shell) -> None:
    """Create nodes from a profile, then bootstrap, seed and provision them."""
    options = shell.options
    wanted = options.name, options.count, options.prefix, given_options(options)
    job = launching.launch(shell.access, *wanted, provision=not options.no_provision)
    follow(shell, job, look=Ticker(shell, job).tell)
    nodes = [
        {"id": str(node.id), "name": node.name, "address": node.address}
        for node in shell.access.network.nodes.filter(id__in=job.payload["names"])
    ]
    report = {"status": job.status, "error": job.error, "nodes": nodes}
    shell.answer(report, lambda _: [job.error or f"{job.title}: {job.status}."])
    if job.status != Status.SUCCEEDED:
        raise Unsuccessful


class Command(VerbCommand):
    verbs = verb
