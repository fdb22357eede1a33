"""Reads a pasted clouds.yaml. The SDK's own loader would follow paths, plugins and variables."""

import re
from dataclasses import dataclass, field
from typing import Any, Final

import yaml

PASSWORD_KEYS: Final = (
    *("username", "user_id", "password", "user_domain_id", "user_domain_name", "trust_id"),
    *("project_id", "project_name", "project_domain_id", "project_domain_name"),
)
CREDENTIAL_KEYS: Final = (
    *("application_credential_id", "application_credential_name", "application_credential_secret"),
    *("username", "user_id", "user_domain_id", "user_domain_name"),
)
AUTH_TYPES: Final = ("password", "v3password", "v3applicationcredential")
PASTE_FAULTS: Final = {"\t": "a tab", "\xa0": "a non-breaking space", "```": "a Markdown fence"}
OVERRIDES: Final = tuple(
    f"{service}_endpoint_override"
    for service in ("identity", "compute", "network", "image", "block_storage")
)


@dataclass(frozen=True)
class Login:
    auth_url: str
    auth: dict[str, str] = field(repr=False)
    """The arguments of keystoneauth's plugin."""
    region: str = ""
    options: dict[str, str] = field(default_factory=dict)
    """Which endpoints to use, as the SDK's configuration spells it."""
    verify: bool = True
    ca: str = ""

    def __post_init__(self) -> None:
        if not re.fullmatch(r"https?://[^\s/@]+(/\S*)?", self.auth_url):
            raise ValueError("The auth URL must be like https://cloud.example.org:5000/v3.")


class _Loader(yaml.SafeLoader):
    def flatten_mapping(self, node: yaml.MappingNode) -> None:
        super().flatten_mapping(node)
        # Without this, merges of merges grow exponentially.
        node.value = list(dict.fromkeys(reversed(node.value)))[::-1]

    def construct_scalar(self, node: Any) -> str:
        return str(super().construct_scalar(node)).encode().decode()  # No half of a character.


for _tag in ("int", "float", "bool", "timestamp"):  # A password such as 0123 is text.
    _Loader.add_constructor(f"tag:yaml.org,2002:{_tag}", _Loader.construct_scalar)


def read_login(text: str, *, cloud: str, password: str, region: str, ca: str) -> Login:
    """Raises ValueError, in words that never quote a secret."""
    entry = _chosen(_parse(text), cloud)
    options = _texts(entry)
    auth = options | _texts(entry.get("auth"))
    if options.get("auth_type", "password") not in AUTH_TYPES:
        raise ValueError("Its auth_type must be password or v3applicationcredential.")
    if "cert" in options or "key" in options:
        raise ValueError("Client certificates (cert and key) are not supported.")
    if "cacert" in options and not ca:
        raise ValueError("Its cacert names a file. Paste that file's text as the CA certificate.")
    if "auth_url" not in auth:
        raise ValueError("The cloud has no auth_url. A vendor's profile is not looked up.")
    by_credential = any(key.startswith("application_credential") for key in auth)
    interface = options.get("interface") or options.get("endpoint_type", "public")
    if interface.removesuffix("URL") not in ("public", "internal", "admin"):
        raise ValueError("Its interface must be public, internal or admin.")
    return Login(
        auth["auth_url"],
        _credential(auth, password) if by_credential else _password(auth, password),
        region or options.get("region_name") or _only_region(entry.get("regions")),
        {"interface": interface.removesuffix("URL")} | _only(options, OVERRIDES),
        verify=not _is(options.get("verify"), "false", "no")
        and not _is(options.get("insecure"), "true", "yes"),
        ca=ca,
    )


def _parse(text: str) -> dict[Any, Any]:
    try:
        document = yaml.load(text, _Loader)
    except (yaml.YAMLError, RecursionError, ValueError, OverflowError) as error:
        mark = getattr(error, "problem_mark", None)
        where = f", at line {mark.line + 1}" if mark else ""
        hints = "".join(f" It has {what}." for sign, what in PASTE_FAULTS.items() if sign in text)
        raise ValueError(f"The clouds.yaml is not valid YAML{where}.{hints}") from None
    clouds = document.get("clouds") if isinstance(document, dict) else None
    if not clouds or not isinstance(clouds, dict):
        raise ValueError('The clouds.yaml has no cloud under "clouds:". Paste the whole file.')
    return clouds


def _chosen(clouds: dict[Any, Any], name: str) -> dict[Any, Any]:
    entry = next(iter(clouds.values())) if len(clouds) == 1 and not name else clouds.get(name)
    if not isinstance(entry, dict):
        raise ValueError(f"Name one of the file's clouds: {', '.join(map(str, clouds))}.")
    return entry


def _texts(section: object) -> dict[str, str]:
    items = section.items() if isinstance(section, dict) else ()
    return {str(k).replace("-", "_"): v for k, v in items if isinstance(v, str) and v}


def _only(given: dict[str, str], keys: tuple[str, ...]) -> dict[str, str]:
    return {key: given[key] for key in keys if key in given}


def _is(value: str | None, *words: str) -> bool:
    return (value or "").lower() in words


def _credential(given: dict[str, str], secret: str) -> dict[str, str]:
    auth = _only(given, CREDENTIAL_KEYS)
    if secret:
        auth["application_credential_secret"] = secret
    if "application_credential_secret" not in auth:
        raise ValueError("The cloud has no application_credential_secret. Give it as the password.")
    if "application_credential_id" not in auth and "application_credential_name" not in auth:
        raise ValueError("The cloud has no application_credential_id.")
    return auth


def _password(given: dict[str, str], password: str) -> dict[str, str]:
    older = {key.replace("tenant_", "project_"): value for key, value in given.items()}
    auth = _only(older, PASSWORD_KEYS) | ({"password": password} if password else {})
    if "password" not in auth:
        raise ValueError("The clouds.yaml has no password, as is usual. Give it as the password.")
    if not auth.keys() & {"username", "user_id"}:
        raise ValueError("The cloud has no username.")
    if not auth.keys() & {"project_id", "project_name", "trust_id"}:
        raise ValueError("The cloud has no project_id or project_name.")
    for whose in ("user", "project"):
        if not auth.keys() & {f"{whose}_domain_id", f"{whose}_domain_name"}:
            if name := given.get("domain_name") or given.get("default_domain_name"):
                auth[f"{whose}_domain_name"] = name
            else:
                shared = given.get("domain_id") or given.get("default_domain_id")
                auth[f"{whose}_domain_id"] = shared or given.get("default_domain", "default")
    return auth


def _only_region(regions: object) -> str:
    listed = regions if isinstance(regions, list) else []
    found = [each.get("name") if isinstance(each, dict) else each for each in listed]
    names = [name for name in found if isinstance(name, str)]
    if len(names) > 1:
        raise ValueError(f"Name one of the cloud's regions: {', '.join(names)}.")
    return names[0] if names else ""
