"""Machines and their leases. This provider's far side is these tables, which no job stores."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from uuid import UUID

from django.db import IntegrityError, connection
from django.db.models import QuerySet

from nodes.drivers.contract import DriverError
from nodes.drivers.kinds import KeyPair
from nodes.machines import store
from nodes.machines.models import Lease, Login, Machine
from nodes.models import Asset, HostKey
from nodes.reach.doors import Door, door_by, pin
from project.db import DATABASE_AWAY, writing

LIVE = (Lease.State.TAKEN, Lease.State.STARTED)


@contextmanager
def _opened() -> Iterator[None]:
    """A driver runs in a job's threads, whose connections nobody else would close."""
    try:
        yield
    except DATABASE_AWAY as error:
        raise DriverError(f"The database is unavailable: {error}", passing=True) from None
    finally:
        connection.close()


class Books:
    def __init__(self, account: str) -> None:
        self._provider = UUID(account)

    @property
    def _machines(self) -> QuerySet[Machine]:
        own = Machine.objects.filter(login__asset__provider=self._provider)
        return own.select_related("login__asset", "login__jump", "lease")

    @_opened()
    def by_id(self, ids: Sequence[str]) -> dict[str, Machine]:
        """By the id of its own asset, or of a lease that has not ended."""
        own = self._machines.filter(login__asset__outside_id__in=ids)
        leased = self._machines.filter(lease__in=ids).exclude(lease__state=Lease.State.ENDED)
        found = {each.login.asset.outside_id: each for each in own}
        return found | {each.lease.id: each for each in leased}

    @_opened()
    def leasable(self) -> list[Machine]:
        return list(self.offered())

    def offered(self) -> QuerySet[Machine]:
        """The smallest first, whether free or not. For a plan, which keeps its connection."""
        order = ("ram", "vcpus", "disk", "login__asset__label")
        return self._machines.filter(leasable=True).order_by(*order)

    def holds_leases(self) -> bool:
        """For a plan too."""
        return self._machines.filter(lease__state__in=LIVE).exists()

    @_opened()
    def public_key(self, name: str, owner: str) -> str:
        """A stack's key pair is nothing here but its record."""
        for each in Asset.objects.filter(
            provider=self._provider, owner=owner, kind=KeyPair.kind
        ).order_by("-created_at"):
            if name in (each.wanted["name"], each.outside_id):
                return str(each.wanted["public_key"])
        raise DriverError(f'There is no key pair "{name}".')

    @_opened()
    def door(self, machine: Machine) -> Door:
        return door_by(machine.login, HostKey.objects.filter(pk=machine.pk).first())

    @_opened()
    def pin(self, door: Door, key: str) -> None:
        with writing():
            pin(door, key, proven=True)

    @_opened()
    def note_size(self, machine: Machine, size: dict[str, int]) -> None:
        Machine.objects.filter(pk=machine.pk).update(**size)

    @_opened()
    def take(self, machine: Machine, lease_id: str, start: str) -> bool:
        """False if another got there first, or an admin has withdrawn the machine."""
        try:
            with writing():
                if not Machine.objects.filter(pk=machine.pk, leasable=True).update(leasable=True):
                    return False
                machine.lease = Lease.objects.create(id=lease_id, machine=machine, start=start)
                store.show_lease(machine.pk)
        except IntegrityError:
            return False
        return True

    @_opened()
    def give_back(self, machine: Machine) -> None:
        """Nothing was done on it, so it needs no release."""
        with writing():
            if Lease.objects.filter(id=machine.lease.id).delete()[0]:
                store.show_lease(machine.pk)

    @_opened()
    def started(self, lease: Lease) -> None:
        taken = Lease.objects.filter(id=lease.id, state=Lease.State.TAKEN)
        taken.update(state=Lease.State.STARTED, start="")

    @_opened()
    def end(self, machine: Machine) -> None:
        with writing():
            if Lease.objects.filter(id=machine.lease.id).update(state=Lease.State.ENDED, start=""):
                store.show_lease(machine.pk)

    @_opened()
    def forget(self, machine: Machine) -> None:
        with writing():
            if store.is_leased(machine.pk):
                raise DriverError(f"{machine} is leased. Delete what holds it first.")
            Login.objects.filter(pk=machine.pk).delete()
