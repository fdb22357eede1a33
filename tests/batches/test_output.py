import pytest

from nodes.batches.output import Output
from project.jobs.escapes import plain
from project.jobs.masking import Masker

SECRET = "XYZZY-PLUGH-QUUX"


@pytest.mark.parametrize("between", ["\n", " "])
def test_no_cut_shows_part_of_a_secret(between):
    mask, data = Masker([SECRET]), (f"ab {SECRET}{between}" * 90).encode()
    for room in range(800, 840):
        output = Output(room)
        for start in range(0, len(data), 7):
            output.add(data[start : start + 7])
            assert not set(output.text(mask, ended=False)) & set("XYZPLUGHQ")
        assert "ab ******" in output.text(mask, ended=True)


@pytest.mark.parametrize("between", ["\n", " "])
def test_no_cut_shows_part_of_a_secret_whose_letters_are_coloured(between):
    coloured = "".join(f"\x1b[01;31m\x1b[K{letter}\x1b[m\x1b[K" for letter in SECRET)
    mask, data = Masker([SECRET]), (f"{'ab ' * 30}{coloured}{between}" * 12).encode()
    for room in range(2400, 3200, 90):
        output = Output(room)
        for start in range(0, len(data), 37):
            output.add(data[start : start + 37])
            assert not set(plain(output.text(mask, ended=False))) & set("XYZPLUGHQ")
        assert "******" in output.text(mask, ended=True)


def test_output_that_fits_is_exact():
    output = Output(8)
    output.add("aaaé\nb".encode())
    assert output.text(Masker(), ended=True) == "aaaé\nb"
