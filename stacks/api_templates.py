"""The routes that check and translate a template, and those of the shipped ones."""

import base64
import io
import zipfile
from typing import Any

from django.http import Http404, HttpRequest
from ninja import Query, Router
from typing_extensions import TypedDict

from nodes.actions import provider_named
from nodes.models import Provider
from project.api import access_to
from project.api.paging import Page, Paging
from project.networks.models import Role
from stacks import catalog, checking, translations
from stacks.api_bodies import Source
from stacks.language.bundle import Bundle
from stacks.language.parameters import Parameter
from stacks.language.program import load
from stacks.language.values import masked
from stacks.resources import SCHEMAS
from stacks.sources import Sources, quoted

router = Router(tags=["Catalog"])
TEMPLATES = "networks/{network}/templates"
SHIPPED = TEMPLATES + "/shipped"


class ParameterReport(TypedDict):
    name: str
    type: str
    description: str
    required: bool
    secret: bool
    default: Any
    choices: list[Any]


class Checked(TypedDict):
    """`valid` is true where there are only warnings. `missing` names files that it still needs."""

    valid: bool
    dialect: str | None
    diagnostics: list[dict[str, Any]]
    missing: list[str]
    parameters: list[ParameterReport]


class Translated(TypedDict):
    """`nodes` has the TOSCA node of each resource. `diagnostics` tells what was left out."""

    template: str
    nodes: dict[str, str]
    diagnostics: list[dict[str, Any]]


class ShippedSummary(TypedDict):
    name: str
    title: str
    description: str
    dialect: str


class ShippedTemplate(ShippedSummary):
    """`archive` is a zip of the files in base64, as a deploy or a plan takes it."""

    entry: str
    files: dict[str, str]
    archive: str


def _open(request: HttpRequest, network: str, body: Source) -> tuple[Bundle, Provider | None]:
    access = access_to(request, network)
    access.require(Role.OPERATOR)
    provider = provider_named(access.network, body.provider) if body.provider else None
    return body.open(access), provider


def _parameter(each: Parameter) -> ParameterReport:
    return {
        "name": each.name,
        "type": each.shape,
        "description": each.description,
        "required": each.required,
        "secret": each.secret,
        "default": None if each.secret else masked(each.default),
        "choices": [] if each.secret else list(each.choices),
    }


def _summary(entry: catalog.Entry) -> ShippedSummary:
    slug, title, description, dialect = entry
    return {"name": slug, "title": title, "description": description, "dialect": dialect}


@router.post(f"{TEMPLATES}/check")
def check_template(request: HttpRequest, network: str, body: Source) -> Checked:
    """Check a template.

    For operators. Finds what is wrong, and lists the parameters. Nothing is stored.
    """
    bundle, provider = _open(request, network, body)
    program = load(bundle, SCHEMAS)
    found = checking.findings(program, body.parameters, provider)
    return {
        "valid": not any(each.blocks for each in found),
        "dialect": program.dialect,
        "diagnostics": quoted(found, program, body.parameters),
        "missing": list(map(Sources.name, program.missing)),
        "parameters": list(map(_parameter, program.parameters.values())),
    }


@router.post(f"{TEMPLATES}/translate")
def translate_template(request: HttpRequest, network: str, body: Source) -> Translated:
    """Translate TOSCA to HOT.

    For operators.
    """
    bundle, provider = _open(request, network, body)
    translation = translations.of_bundle(bundle, body.parameters, provider)
    return {
        "template": translation.text,
        "nodes": translation.nodes,
        "diagnostics": [each.as_json() for each in translation.diagnostics],
    }


@router.get(SHIPPED)
def list_shipped_templates(
    request: HttpRequest, network: str, paging: Query[Paging]
) -> Page[ShippedSummary]:
    """List the templates that come with Stackyard."""
    access_to(request, network)
    return paging.among(map(_summary, catalog.entries()), lambda each: each["name"])


@router.get(SHIPPED + "/{shipped}")
def show_shipped_template(request: HttpRequest, network: str, shipped: str) -> ShippedTemplate:
    """Get a shipped template's files."""
    access_to(request, network)
    entry = next((each for each in catalog.entries() if each.slug == shipped), None)
    if entry is None:
        raise Http404(f'No template "{shipped}" is shipped.')
    bundle = catalog.bundle(shipped)
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, content in bundle.files.items():
            archive.writestr(name, content)
    return {
        **_summary(entry),
        "entry": bundle.entry,
        "files": {name: content.decode() for name, content in bundle.files.items()},
        "archive": base64.b64encode(buffer.getvalue()).decode(),
    }
