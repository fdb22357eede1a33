from project.errors import Refused
from project.networks import users
from project.shell.lines import listing
from project.shell.verbs import Shell, VerbCommand, Verbs, argument
from stacks.actions import find_provider
from stacks.cloudformation import keys

verb = Verbs()


class Command(VerbCommand):
    verbs = verb


@verb(
    "create",
    argument("username", metavar="USERNAME", help="whom the key stands for"),
    argument("--provider", metavar="NAME", help="where its stacks go; default: the only real one"),
)
def create(shell: Shell) -> None:
    """Print a new key, whose secret is shown only once."""
    provider = find_provider(shell.access, shell.options.provider)
    key = keys.create(shell.access, users.named(shell.options.username), provider)
    shell.answer(
        {"access_key_id": key.id, "secret_access_key": key.secret},
        lambda pair: (f"AWS_{name.upper()}={value}" for name, value in pair.items()),
    )


@verb("list")
def list_keys(shell: Shell) -> None:
    """List the network's keys."""
    found = [
        {
            "id": key.id,
            "user": key.user.username,
            "provider": key.provider.name,
            "created": key.created_at.date().isoformat(),
            "used": key.used_on and key.used_on.isoformat(),
        }
        for key in keys.visible_to(shell.access)
    ]
    if_none = "No access keys. `stackyard access-key create USERNAME` makes one."
    shell.answer(found, lambda _: listing(found, *found[0]), if_none)


@verb("revoke", argument("id", metavar="ID", help="as `access-key list` shows it"))
def revoke(shell: Shell) -> None:
    """End a key at once."""
    key = keys.visible_to(shell.access).filter(id=shell.options.id).first()
    if key is None:
        raise Refused(f'The network {shell.access.network} has no access key "{shell.options.id}".')
    keys.revoke(shell.access, key)
    shell.answer({"revoked": shell.options.id}, lambda _: ["The key is revoked."])
