"""Each case is deployed by the engine, and must give what the real Heat answered."""

import json
from pathlib import Path

from stacks.language.bundle import Bundle

CASES = sorted(
    path.parent for path in Path(__file__).parents[1].glob("heat_answers/*/expected.json")
)


def test_every_case_gives_heats_answer(yard):
    assert len(CASES) > 100
    wrong = {}
    for number, case in enumerate(CASES):
        expected = json.loads((case / "expected.json").read_text())
        files = {
            p.relative_to(case).as_posix(): p.read_bytes() for p in case.rglob("*") if p.is_file()
        }
        bundle = Bundle("template.yaml", files, ("env.yaml",) if "env.yaml" in files else ())
        job = yard.attempt(bundle, expected["parameters"], name=f"case{number}")
        answer = yard.outputs(f"case{number}") if job.status == "succeeded" else None
        # As text, because Python holds 1, 1.0 and True equal.
        texts = [json.dumps(each, sort_keys=True) for each in (answer, expected.get("outputs"))]
        if texts[0] != texts[1] or "Unexpected" in job.error:
            wrong[case.name] = job.error or answer
    assert wrong == {}
