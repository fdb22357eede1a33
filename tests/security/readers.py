"""Each reader of users' files, with sound files of its sort."""

import io
import json
import tarfile
import zipfile
from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from django.db import transaction

from nodes import providers
from nodes.drivers.openstack.settings import OpenStackSettings
from nodes.flavors import reading as flavors
from nodes.groups import importing as networks
from nodes.machines import actions as machines
from nodes.machines.importing import Import
from nodes.models import Provider
from nodes.profiles import importing as profiles
from nodes.profiles import options
from nodes.provisioning import trees
from nodes.states import reading as states
from project.documents.document import decode
from project.documents.uploads import unpack
from stacks.checking import findings
from stacks.language.bundle import Bundle, entry_candidates, environment_candidates
from stacks.language.program import load
from stacks.resources import SCHEMAS
from tests.security.mutation import mutate

TESTS = Path(__file__).parents[1]
CATALOG = TESTS.parent / "stacks/catalog"
CORPUS = TESTS.parents[1] / "shared/corpus"
SEEDS = Path(__file__).with_name("seeds")


class Reader(NamedTuple):
    read: Callable
    """Takes an Access and a Bundle, whose entry is the file to read."""
    seeds: Callable

    def mutant(self, random, seeds):
        seed, donor = random.choice(seeds), random.choice(seeds)
        name = random.choice([*seed.files, *(seed.environments * 3), seed.entry])
        spoilt = mutate(random, seed.files[name], donor.files.get(name, donor.files[donor.entry]))
        return replace(seed, files={**seed.files, name: spoilt})


def _template(_, bundle):
    return findings(load(bundle, SCHEMAS), {}, None)


def _archive(access, bundle):
    files = unpack(bundle.files)
    environments = tuple(environment_candidates(files))
    return [_template(access, Bundle(x, files, environments)) for x in entry_candidates(files)[:1]]


def _states(_, name, data):
    pillar = {"webs": ["a", "b"], "db": {"size": 2}}
    return states.read(name, data, pillar, None, lambda given: options.read(given).remarks)


def _inventory(form, access, name, data):
    asked = Import(source=decode(name, data), format=form, user="ops", key="default")
    with transaction.atomic():
        found, _ = machines.add(access, asked)
        transaction.set_rollback(True)
    return found.report()


def _network(access, name, data):
    return networks.preview(access, networks.read(name, data))


def _cloud(access, name, data):
    provider = Provider(network=access.network, name="cloud", driver="openstack")
    providers.save(access, provider, {"clouds_yaml": decode(name, data)})
    provider.delete()
    return OpenStackSettings(**provider.settings).login()


def _of_file(read, *patterns):
    def seeds():
        return [_alone(path) for each in patterns for path in sorted(TESTS.glob(each))]

    return Reader(lambda access, it: read(access, it.entry, it.files[it.entry]), seeds)


def _alone(path):
    return Bundle(path.name, {path.name: path.read_bytes()})


def _folder(root):
    paths = sorted(p for p in root.rglob("*") if p.is_file() and p.name != "expected.json")
    files = {path.relative_to(root).as_posix(): path.read_bytes() for path in paths}
    entry = next(iter(entry_candidates(files) or files))
    return Bundle(entry, files, tuple(environment_candidates(files)))


@cache
def _answers():
    return [_folder(each) for each in sorted(TESTS.glob("heat_answers/*/"))]


def _shipped(pattern):
    return [(_folder if p.is_dir() else _alone)(p) for p in sorted(CATALOG.glob(pattern))]


def _zipped(bundle):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, data in bundle.files.items():
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)
    return Bundle("a.zip", {"a.zip": buffer.getvalue()})


def _csar():
    [tosca] = _shipped("*-tosca")
    meta = f"TOSCA-Meta-File-Version: 1.0\nCSAR-Version: 1.1\nEntry-Definitions: {tosca.entry}\n"
    return replace(tosca, files={**tosca.files, "TOSCA-Metadata/TOSCA.meta": meta.encode()})


def _tars():
    tree = {"a/run.sh": trees.File(b"true\n"), "a/b": trees.File(b"run.sh", trees.LINK)}
    return [Bundle("a.tgz", {"a.tgz": trees.pack(tree)})]


def _plain_tars():
    """A spoilt gzip gets no further than its checksum."""
    with tarfile.open(fileobj=(buffer := io.BytesIO()), mode="w") as archive:
        for name, sort in (("ü", tarfile.REGTYPE), ("b", tarfile.LNKTYPE), ("c", tarfile.SYMTYPE)):
            member = tarfile.TarInfo(name)
            member.type, member.linkname, member.pax_headers = sort, "ü", {"size": "0"}
            archive.addfile(member)
        return [Bundle("a.tar", {"a.tar": buffer.getvalue()})]


def _tar_headers(_, bundle):
    """Gives each header its right checksum first."""
    data = bytearray(bundle.files["a.tar"])
    for at in range(0, len(data) - 511, 512):
        if data.startswith(b"ustar", at + 257):
            data[at + 148 : at + 156] = b" " * 8
            data[at + 148 : at + 155] = b"%06o\0" % sum(data[at : at + 512])
    return trees.from_uploads({"a.tar": bytes(data)})


def corpus(dialect):
    """Other people's templates, where they are at hand."""
    index = CORPUS / "index.jsonl"
    rows = map(json.loads, index.read_text().splitlines() if index.exists() else ())
    paths = (CORPUS / row["path"] for row in rows if row["dialect"] == dialect and row["valid"])
    return [_alone(path) for path in paths if path.is_file() and path.stat().st_size < 12_000]


READERS = {
    "cfn": Reader(_template, lambda: _shipped("*-cloudformation.yaml")),
    "hot": Reader(_template, lambda: _shipped("*-heat.yaml") + _answers()),
    "tosca": Reader(_template, lambda: _shipped("*-tosca")),
    "environment": Reader(_template, lambda: [each for each in _answers() if each.environments]),
    "csar": Reader(lambda access, it: _archive(access, _zipped(it)), lambda: [_csar()]),
    "zip": Reader(_archive, lambda: [_zipped(each) for each in _answers()[:20]]),
    "tar": Reader(lambda _, it: trees.from_uploads(it.files), _tars),
    "tar-headers": Reader(_tar_headers, _plain_tars),
    "states": _of_file(_states, "security/seeds/*.sls"),
    **{
        f"inventory-{form}": _of_file(partial(_inventory, form), f"security/seeds/hosts.{form}")
        for form in ("list", "ssh-config", "ini", "yaml")
    },
    "flavors": _of_file(lambda _, *file: flavors.read(*file), "flavors/listings/*"),
    "profiles": _of_file(profiles.preview, "profiles/cloud.profiles"),
    "network": _of_file(_network, "security/seeds/network.yaml"),
    "clouds": _of_file(_cloud, "security/seeds/clouds.yaml"),
}
