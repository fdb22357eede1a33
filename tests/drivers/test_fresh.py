import re
import subprocess

from nodes.drivers.fresh import afresh
from tests.drivers.yard import server


def test_a_clouds_copy_clears_up_at_its_first_start_only(tmp_path):
    script = afresh(server(preparation="echo prepared")).preparation
    script = re.sub(r" /(?=var|opt|etc)", f" {tmp_path}/", script)
    assert set(re.findall(r"\s(/\S+)", script)) == set(re.findall(rf"\s({tmp_path}/\S+)", script))
    old, new = (tmp_path / "var/lib/cloud/instances" / name for name in ("i-old", "i-new"))
    seed = tmp_path / "var/lib/stackyard/seed"
    old.mkdir(parents=True)
    new.mkdir()
    for stays in (False, True):
        seed.mkdir(parents=True)
        said = subprocess.check_output(["/bin/sh", "-c", script], env={"INSTANCE_ID": "i-new"})
        assert (said, old.exists(), new.exists(), seed.exists()) == (
            b"prepared\n",
            False,
            True,
            stays,
        )
