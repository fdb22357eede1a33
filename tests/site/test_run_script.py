import shutil
import subprocess
from pathlib import Path

import pytest


@pytest.mark.slow
def test_run_installs_only_when_the_requirements_change_and_passes_everything_on(tmp_path):
    checkout = tmp_path / "a checkout"
    checkout.mkdir()
    shutil.copy(Path(__file__).parents[2] / "run", checkout)
    (checkout / "manage.py").write_text("import os, sys; print(os.getcwd(), sys.argv[1:]); exit(3)")

    def run(requirements):
        (checkout / "requirements.txt").write_text(requirements)
        command = [checkout / "run", "stack", "two words"]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)

    first = run("# none")
    assert (first.returncode, first.stdout) == (3, f"{tmp_path} ['stack', 'two words']\n")
    assert "Making .venv" in first.stderr
    assert run("# none").stderr == ""
    assert run("# changed").stderr == "Installing requirements.txt\n"
    for _ in range(2):  # A failure is not recorded as done.
        assert "pip could not install" in run("./absent").stderr
