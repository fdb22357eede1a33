"""Adding providers and changing their settings, and who may.

A setting's `json_schema_extra` may say `site_admin` (only a site administrator turns it on) and
`lines` (it is a text of several lines).
"""

import re
from collections.abc import Mapping
from typing import Any

from django.core.exceptions import PermissionDenied
from django.db import connection
from django.db.models import ProtectedError
from pydantic import ValidationError

from nodes.drivers import DRIVERS, driver_class
from nodes.drivers.contract import DriverError, Settings
from nodes.models import Provider
from nodes.reach.settings import CloudSettings
from project.errors import Refused
from project.networks.access import Access
from project.networks.models import Role

COMMON = CloudSettings.model_fields.keys()
FOR_REACHING_NODES = COMMON - {"region", "allow_host"}


class BadSettings(Refused):
    def __init__(self, *faults: tuple[str, str]) -> None:
        """Each is the name of a setting, which may be empty, and what is wrong with it."""
        super().__init__(" ".join(": ".join(filter(None, fault)) for fault in faults))
        self.faults = faults


def described(driver: str) -> dict[str, dict[str, Any]]:
    """Each setting's JSON schema, with `required` and `label`. The driver's own come first."""
    model = driver_class(driver).settings_class
    schema = model.model_json_schema()["properties"]
    return {
        name: {
            **schema[name].get("anyOf", [{}])[0],  # An optional setting is "this or null".
            **schema[name],
            "required": field.is_required(),
            "label": field.title or name.replace("_", " ").capitalize(),
        }
        for name, field in sorted(model.model_fields.items(), key=lambda f: f[0] in COMMON)
    }


def may_set_up(access: Access, driver: str, *settings: Mapping[str, Any]) -> bool:
    """What a site administrator opened up, nobody else may point somewhere new."""
    if access.is_site_admin or not access.can_administer or DRIVERS[driver].reaches_host:
        return access.is_site_admin
    guarded = [name for name, each in described(driver).items() if each.get("site_admin")]
    return not any(each.get(name) for each in settings for name in guarded)


def require_set_up(access: Access, driver: str, *settings: Mapping[str, Any]) -> None:
    access.require(Role.ADMIN)
    if not may_set_up(access, driver, *settings):
        raise PermissionDenied(
            "This provider can reach the host, so it needs a site administrator."
        )


def is_secret(schema: Mapping[str, Any]) -> bool:
    return schema.get("format") == "password"


def described_to(access: Access, driver: str) -> dict[str, dict[str, Any]]:
    """Only the settings that this person may give."""
    every = described(driver).items()
    return {n: each for n, each in every if access.is_site_admin or not each.get("site_admin")}


def fault_of_name(provider: Provider, name: str) -> str:
    if not re.fullmatch(r"[\w-]{1,50}", name, re.ASCII):
        return "A provider's name has up to 50 letters, digits, hyphens and underscores."
    is_taken = provider.network.providers.filter(name=name).exclude(id=provider.id).exists()
    return f'This network already has a provider "{name}".' if is_taken else ""


def save(access: Access, provider: Provider, settings: Mapping[str, Any]) -> None:
    """Stores a new or a changed provider, with these as all its settings."""
    is_new, before = provider._state.adding, provider.settings
    require_set_up(access, provider.driver, before, settings)
    if fault := fault_of_name(provider, provider.name):
        raise Refused(fault)
    model = driver_class(provider.driver).settings_class
    try:
        checked = model.model_validate(settings)
    except ValidationError as error:
        raise BadSettings(*map(_in_words, error.errors())) from None
    changed = [name for name in model.model_fields if before.get(name) != settings.get(name)]
    if not is_new and provider.assets.exists():
        _refuse_a_move(provider, model.model_validate(before), checked)
    elif changed and provider.offers.pop("identity", ""):
        provider.listed_at = None  # So that it is listed again before it holds anything.
    provider.settings = dict(settings)
    provider.save()
    access.audit("provider.add" if is_new else "provider.change", provider.name, ", ".join(changed))


def _refuse_a_move(provider: Provider, old: Settings, new: Settings) -> None:
    """Elsewhere its things would all read as gone, and a delete would leave them running."""
    for what, place in old.place().items():
        if new.place()[what] != place:
            raise BadSettings(("", f"The {what} cannot change while the provider holds things."))
    held_in = provider.offers.get("identity")
    if not held_in or new.signs_in_as() == old.signs_in_as():
        return
    if connection.in_atomic_block:  # Every other writer would wait for the cloud.
        raise BadSettings(("", "It holds things, so change its credentials on its own page."))
    try:  # No job can ask this: another could use the new settings before it has the answer.
        reached = driver_class(provider.driver)(provider.id.hex, new).identity()
    except DriverError as error:
        raise BadSettings(("", f"The new credentials could not be confirmed. {error}")) from None
    if reached != held_in:
        fault = f"The provider holds things in {held_in}, but these credentials are for {reached}."
        raise BadSettings(("", fault))


def change(access: Access, provider: Provider, changes: Mapping[str, Any]) -> None:
    """Saves it with these settings beside those that it has. None, or no text, unsets one."""
    require_set_up(access, provider.driver)
    known = described(provider.driver)
    for name in changes.keys() - known.keys():
        raise Refused(f'There is no setting "{name}". There are: {", ".join(known)}.')
    settings = {**provider.settings, **changes}.items()
    save(access, provider, {name: value for name, value in settings if value not in (None, "")})


def remove(access: Access, provider: Provider) -> None:
    require_set_up(access, provider.driver, provider.settings)
    try:
        provider.delete()
    except ProtectedError:
        raise Refused(f"The provider {provider} still has stacks, or things left behind.") from None
    access.audit("provider.remove", provider.name)


def _in_words(fault: Mapping[str, Any]) -> tuple[str, str]:
    name, *inside = fault["loc"] or ("",)
    where = f"At {'.'.join(map(str, inside))}: " if inside else ""
    return name, where + fault["msg"].removeprefix("Value error, ")
