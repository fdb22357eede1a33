"""What a stack has now.

A resource has a version for each time that it was made. The last is current. A replaced one stays,
with its assets, until a deploy has wholly succeeded, so that a rollback can take it up again.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import NotRequired, Self, TypedDict

from nodes.models import Asset
from stacks.language.values import Value
from stacks.models import Resource, Stack


class Declared(TypedDict):
    """All that a template says of a resource. A change of any of it is a change."""

    properties: dict[str, Value]
    metadata: NotRequired[Value]
    deletion_policy: NotRequired[str]
    replace_policy: NotRequired[str]
    update_policy: NotRequired[Value]
    creation_policy: NotRequired[Value]
    external_id: NotRequired[Value]


class Version(TypedDict):
    id: str
    type: str
    name: str
    declared: Declared
    needs: list[str]
    drawn: dict[str, Value]
    done: bool


def within(path: str, top: str) -> bool:
    return path == top or path.startswith(top + "/")


def parent_of(path: str) -> str:
    return path.rpartition("/")[0]


class Records:
    def __init__(self, resources: Iterable[Resource] = (), assets: Iterable[Asset] = ()) -> None:
        self.resources = {resource.path: resource for resource in resources}
        self.assets: dict[str, Asset] = {}
        self._by_version: defaultdict[str, list[Asset]] = defaultdict(list)
        self._by_claim: defaultdict[str, list[Asset]] = defaultdict(list)
        for asset in sorted(assets, key=lambda asset: asset.created_at):
            self.add(asset)
            for claim in asset.spec.claims():
                self._by_claim[claim].append(asset)

    @classmethod
    def of(cls, stack: Stack | None) -> Self:
        if stack is None:
            return cls()
        return cls(
            Resource.objects.filter(stack=stack).order_by(), Asset.objects.filter(owner=stack.key)
        )

    @classmethod
    def holding_data(cls, stack: Stack) -> Self:
        """Without the assets that hold no data, and empty if that is all of them."""
        assets = [a for a in Asset.objects.filter(owner=stack.key) if a.spec.takes_data_with_it]
        return cls(Resource.objects.filter(stack=stack) if assets else (), assets)

    def add(self, asset: Asset) -> None:
        self.assets[str(asset.id)] = asset
        self._by_version[asset.memo["version"]].append(asset)

    def drop(self, asset: Asset) -> None:
        del self.assets[str(asset.id)]

    def has(self, asset: Asset) -> bool:
        return str(asset.id) in self.assets

    def versions(self, path: str) -> list[Version]:
        return self.resources[path].versions if path in self.resources else []

    def assets_of(self, version_id: str) -> list[Asset]:
        return [asset for asset in self._by_version.get(version_id, ()) if self.has(asset)]

    def claimants(self, claim: str) -> list[Asset]:
        """Of the assets that were there at the start, those that have what is claimed."""
        holders = self._by_claim.get(claim, ())
        return [asset for asset in holders if self.has(asset) and claim in asset.spec.claims()]

    def users_of(self, used: Asset) -> list[Asset]:
        """Of the assets that were there when this was first asked, those that still use it."""
        users = (each for each in self._by_use.get(used.outside_id, ()) if each is not used)
        return [each for each in users if self.has(each) and used.outside_id in each.spec.uses()]

    @cached_property
    def _by_use(self) -> dict[str, list[Asset]]:
        users = defaultdict(list)
        for asset in self.assets.values():
            for used in asset.spec.uses():
                users[used].append(asset)
        return users

    def under(self, top: str) -> Iterator[Resource]:
        return (resource for path, resource in self.resources.items() if within(path, top))

    def rename(self, old: str, new: str) -> Sequence[Resource | Asset]:
        """Moves a resource and its members, and returns every record that changed."""

        def moved(path: str) -> str:
            return new + path.removeprefix(old) if within(path, old) else path

        changed: list[Resource | Asset] = []
        for resource in self.resources.values():
            paths = [resource.path, *(need for v in resource.versions for need in v["needs"])]
            if any(within(path, old) for path in paths):
                resource.path = moved(resource.path)
                for version in resource.versions:
                    version["needs"] = [moved(need) for need in version["needs"]]
                changed.append(resource)
        self.resources = {resource.path: resource for resource in self.resources.values()}
        for asset in self.assets.values():
            asset.label = moved(asset.label)
            asset.memo["needs"] = [moved(need) for need in asset.memo["needs"]]
        return [*changed, *self.assets.values()]
