"""Makes and stores logins from what a person gave."""

from collections.abc import Collection, Hashable, Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import NamedTuple

from django.core.exceptions import PermissionDenied
from django.db.models import F, QuerySet

from nodes.machines.entries import Entry, SignIn, check_port, check_user, is_here, parse_jump
from nodes.machines.known_hosts import KnownHosts
from nodes.machines.models import JumpHost, Login
from nodes.models import HostKey
from nodes.ssh import keys
from project.errors import Refused
from project.networks.access import Access

ONLY_SITE_ADMIN = "It is on Stackyard's own machine, so it needs a site administrator."


class BadField(Refused):
    def __init__(self, field: str, message: str) -> None:
        super().__init__(message)
        self.field = field


@contextmanager
def about(field: str) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise BadField(field, str(error)) from None


class Draft(NamedTuple):
    """A login that is not stored yet, with the keys that known_hosts gave."""

    login: Login
    jump: JumpHost | None
    host_key: str

    @property
    def is_here(self) -> bool:
        return self.login.allow_host and not self.jump

    @property
    def place(self) -> Hashable:
        return _place(self.login, self.jump)

    @property
    def fingerprint(self) -> str:
        return self.host_key and keys.fingerprint(self.host_key)


class Locksmith:
    """Unlocks the keys once, for any number of machines."""

    def __init__(
        self,
        access: Access,
        given: SignIn,
        before: Login | None = None,
        *,
        to_preview: bool = False,
    ) -> None:
        """Raises BadField. A preview needs neither a key nor a user yet."""
        self._to_preview = to_preview
        self._access, self._given = access, given
        with about("user"):
            check_user(given.user)
        with about("port"):
            check_port(given.port)
        with about("jump"):
            self._jump = parse_jump(given.jump)
        with about("known_hosts"):
            self.known_hosts = KnownHosts(given.known_hosts)
        for key_field in ("private_key", "jump_private_key"):
            phrase = key_field.replace("private_key", "passphrase")
            if getattr(given, phrase) and not getattr(given, key_field) and not to_preview:
                raise BadField(phrase, "A passphrase needs the private key that it unlocks.")
        with about("private_key"):
            key = self._key(before)
        self._private_key, self._certificate = key.private, ""
        if given.certificate.strip() and key.public:
            with about("certificate"):
                self._certificate = keys.check_certificate(given.certificate, key.public)
        self._jump_key = before.jump_private_key if before else None
        if given.jump_private_key:
            with about("jump_private_key"):
                self._jump_key = keys.unlock(given.jump_private_key, given.jump_passphrase).private

    @cached_property
    def _jumps(self) -> dict[tuple[str, int], JumpHost]:
        """Read by the first draft, under the lock. Storing an older copy could drop its pin."""
        return {(each.address, each.port): each for each in self._access.network.jump_hosts.all()}

    def _key(self, before: Login | None) -> keys.KeyMaterial:
        given = self._given
        if given.private_key and given.key:
            raise ValueError("Give a private key or one of the network's key pairs, not both.")
        if given.private_key:
            return keys.unlock(given.private_key, given.passphrase)
        if given.key:
            pair = self._access.network.key_pairs.for_people().filter(name=given.key).first()
            if not (pair and pair.private_key):
                raise BadField("key", f'This network has no private key called "{given.key}".')
            return keys.unlock(pair.private_key)
        if self._to_preview:
            return keys.KeyMaterial("", "")
        if before is None:
            raise ValueError("Give a private key, or choose one of the network's key pairs.")
        return keys.unlock(before.private_key)

    def draft(self, entry: Entry) -> Draft:
        """Raises ValueError."""
        given, via = self._given, entry.jump or self._jump
        address, port = entry.place.address, entry.place.port or given.port
        if not (user := entry.place.user or given.user) and not self._to_preview:
            raise ValueError(f"{entry.name} has no user to sign in as.")
        login = Login(
            address=address,
            port=port,
            user=user,
            private_key=self._private_key,
            certificate=self._certificate,
            sudo=given.sudo if entry.sudo is None else entry.sudo,
            allow_host=is_here(via.address if via else address),
            jump_user=(via.user or user) if via else "",
            jump_private_key=self._jump_key if via else None,
        )
        if login.allow_host and not self._access.is_site_admin:
            raise PermissionDenied(f"{via.address if via else address}: {ONLY_SITE_ADMIN}")
        jump = self._jump_host(via.address, via.port or 22) if via else None
        known_as = (entry.key_alias, 22) if entry.key_alias else (address, port)
        return Draft(login, jump, self.known_hosts.key_of(*known_as))

    def _jump_host(self, address: str, port: int) -> JumpHost:
        new = JumpHost(network=self._access.network, address=address, port=port)
        jump = self._jumps.setdefault((address, port), new)
        if told := self.known_hosts.key_of(address, port):
            if _differ(jump.host_key, told):
                raise ValueError(_another_key(f"the jump host {jump}"))
            jump.host_key = jump.host_key or told
        return jump


def places(held: QuerySet[Login]) -> dict[Hashable, str]:
    """The name of the node at each. Two nodes for one machine could be leased to two stacks."""
    held = held.select_related("jump").defer("private_key", "jump_private_key")
    return {_place(x, x.jump): x.label for x in held.annotate(label=F("asset__label"))}


def _place(login: Login, jump: JumpHost | None) -> Hashable:
    return login.address, login.port, str(jump)


def store(drafts: Collection[Draft]) -> None:
    """A key that is pinned stays, until an admin accepts another."""
    for jump in {str(each.jump): each.jump for each in drafts if each.jump}.values():
        jump.save()
    for each in drafts:
        each.login.jump = each.jump
    fields = [each.name for each in Login._meta.fields if not each.primary_key]
    Login.objects.bulk_create(
        (each.login for each in drafts),
        update_conflicts=True,
        unique_fields=["asset"],
        update_fields=fields,
    )
    told = {each.login.pk: each for each in drafts if each.host_key}
    pins = (HostKey(asset_id=asset_id, key=each.host_key) for asset_id, each in told.items())
    HostKey.objects.bulk_create(pins, ignore_conflicts=True)
    for asset_id, key in HostKey.objects.filter(asset__in=list(told)).values_list("asset", "key"):
        if _differ(key, told[asset_id].host_key):
            raise BadField("known_hosts", _another_key(told[asset_id].login.address))


def _differ(pinned: str, told: str) -> bool:
    """A machine has a key of each kind, so one of another kind is no contradiction."""
    return pinned != told and pinned.split()[:1] == told.split()[:1]


def _another_key(whose: str) -> str:
    return f"Another key is pinned for {whose}. Test the sign-in, and accept the new key there."
