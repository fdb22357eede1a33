"""Carries secret marks to where text leaves the evaluator: the masker, and a driver's answers."""

from collections.abc import Iterable, Iterator

from project.credentials import credentials_in
from project.jobs.masking import Masker
from stacks.engine.records import Records
from stacks.language.values import Secret, Value, masked, secrets_in

# A line of a key file is a secret by itself, and so is a token that is a map's key.
# A line such as "}", or a key such as "user", is not.
LEAST_PIECE = 16


def _leaves(value: Value) -> Iterator[str]:
    if isinstance(value, Secret):
        yield from _leaves(value.value)
    elif isinstance(value, dict):
        yield from (key for key in value if len(key) >= LEAST_PIECE)
        yield from _leaves(list(value.values()))
    elif isinstance(value, list):
        for item in value:
            yield from _leaves(item)
    elif isinstance(value, str) or type(value) in (int, float):
        yield str(value)


def learn_sources(mask: Masker, value: Value) -> None:
    """For parameters and generated values, of which every piece is secret."""
    for secret in secrets_in(value):
        for text in _leaves(secret):
            mask.add(text)
            for line in text.splitlines():
                if len(line) >= LEAST_PIECE:
                    mask.add(line)


def learn_derived(mask: Masker, value: Value) -> None:
    """For computed values. The lines of a text are mostly the template's own, and stay readable."""
    for secret in secrets_in(value):
        for text in _leaves(secret):
            mask.add(text)


def learn_urls(mask: Masker, names: Iterable[str], *written: bytes | Value) -> None:
    """For the credentials in the names of files, and in what is written in files and parameters."""
    contents = [each for each in written if isinstance(each, bytes)]
    for each in credentials_in(names, [*contents, *_leaves(list(written))]):
        mask.add(each)


def learn_records(mask: Masker, records: Records) -> None:
    for resource in records.resources.values():
        for version in resource.versions:
            if version["drawn"]:
                learn_sources(mask, version["drawn"])
    for asset in records.assets.values():
        for secret in asset.secrets:
            mask.add(secret)


def marked_again(value: Value, mask: Masker) -> Value:
    """A spec has no marks, so what a type answers from one gets them back here."""
    if isinstance(value, dict):
        items = {key: marked_again(item, mask) for key, item in value.items()}
        return items if all(mask(key) == key for key in value) else Secret(value)
    if isinstance(value, list):
        return [marked_again(item, mask) for item in value]
    return Secret(value) if isinstance(value, str) and mask(value) != value else value


def marked_outputs(outputs: dict[str, dict[str, Value]], mask: Masker) -> dict[str, Value]:
    if not mask.secrets:
        return outputs
    return {
        name: each
        | {"value": marked_again(each["value"], mask)}
        | {key: mask(each[key]) for key in ("description", "error") if each[key]}
        for name, each in outputs.items()
    }


def shown(value: Value, mask: Masker) -> Value:
    return masked(marked_again(value, mask) if mask.secrets else value)
