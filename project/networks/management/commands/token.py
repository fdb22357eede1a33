from project.errors import Refused
from project.networks import tokens, users
from project.networks.forms import TokenForm
from project.networks.models import ApiToken
from project.shell.lines import Document, Lines, Table, moment, status
from project.shell.verbs import Shell, VerbCommand, Verbs, argument

verb = Verbs()


class Command(VerbCommand):
    verbs = verb
    has_network = False


@verb(
    "create",
    argument("username", metavar="USERNAME", help="whom the token stands for"),
    argument("--name", default=tokens.NAME, help="what will use it"),
    argument("--days", default=tokens.DAYS, help="until it expires; default: %(default)s"),
)
def create(shell: Shell) -> None:
    """Print a new token, which is shown only once."""
    form = TokenForm(vars(shell.options))
    if form.errors:
        raise Refused(" ".join(f"--{name}: {said[0]}" for name, said in form.errors.items()))
    user = users.named(shell.options.username)
    token = tokens.create(user, actor=users.SHELL, **form.cleaned_data)
    shell.answer({"token": token}, lambda _: [token])


@verb("list", argument("username", nargs="?", metavar="USERNAME", help="default: everybody's"))
def list_tokens(shell: Shell) -> None:
    """List tokens, without their secrets."""
    name = shell.options.username
    found = tokens.of(users.named(name)) if name else ApiToken.objects.order_by("-id")
    if_none = "No tokens. `stackyard token create USERNAME` makes one."
    shell.answer([_report(each) for each in found.select_related("user")], _lines, if_none)


@verb("revoke", argument("id", type=int, metavar="ID", help="as `token list` shows it"))
def revoke(shell: Shell) -> None:
    """End a token at once."""
    token = ApiToken.objects.filter(id=shell.options.id).first()
    if token is None:
        raise Refused(f"There is no token {shell.options.id}. `stackyard token list` shows them.")
    tokens.revoke(token.user, token.id, actor=users.SHELL)
    words = f'The token "{token.name}" of {token.user} is revoked.'
    shell.answer({"revoked": token.id}, lambda _: [words])


def _report(token: ApiToken) -> Document:
    return {
        "id": token.id,
        "user": token.user.username,
        "name": token.name,
        "status": "expired" if token.has_expired else "active",
        "expires_at": token.expires_at.isoformat(),
        "last_used_at": token.last_used_at and token.last_used_at.isoformat(),
    }


def _lines(found: list[Document]) -> Lines:
    def row(token: Document) -> tuple[object, ...]:
        days = (token[key] and moment(token[key], "%F") for key in ("expires_at", "last_used_at"))
        return token["id"], token["user"], status(token["status"]), *days, token["name"]

    return [Table(map(row, found), ("ID", "USER", "STATUS", "EXPIRES", "USED", "NAME"))]
