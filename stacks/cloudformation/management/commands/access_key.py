from project.errors import Refused
from project.networks import users
from project.shell.verbs import Shell, VerbCommand, Verbs, argument
from stacks.actions import find_provider
from stacks.cloudformation import keys

verb = Verbs()


class Command(VerbCommand):
    help = "Make and revoke keys for the AWS CLI and boto3."
    verbs = verb


@verb("create", argument("username"), argument("--provider", metavar="NAME"))
def create(shell: Shell) -> None:
    """Print a new key, whose secret is shown only once."""
    provider = find_provider(shell.access, shell.options.provider)
    key = keys.create(shell.access, users.named(shell.options.username), provider)
    shell.answer(
        {"access_key_id": key.id, "secret_access_key": key.secret},
        lambda pair: (f"AWS_{name.upper()}={value}" for name, value in pair.items()),
    )


@verb("revoke", argument("id", metavar="ID"))
def revoke(shell: Shell) -> None:
    """End a key at once."""
    key = keys.visible_to(shell.access).filter(id=shell.options.id).first()
    if key is None:
        raise Refused(f'The network {shell.access.network} has no access key "{shell.options.id}".')
    keys.revoke(shell.access, key)
    shell.answer({"revoked": shell.options.id}, lambda _: ["The key is revoked."])
