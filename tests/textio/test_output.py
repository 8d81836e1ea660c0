import csv
import io
import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from whitepoint.errors import InputError
from whitepoint.textio.output import RowWriter, check_new, create, write_text


def written(style, *blocks, formats=None):
    stream = io.StringIO()
    writer = RowWriter(stream, style, formats)
    for block in blocks:
        writer.write(block)
    return stream.getvalue()


def test_a_file_is_replaced_only_when_asked(tmp_path):
    write_text(path := tmp_path / "a.txt", "first")
    with pytest.raises(InputError, match="--force"):
        write_text(path, "second")
    assert path.read_text() == "first"
    write_text(path, "second", force=True)
    assert path.read_text() == "second"


def test_a_failed_write_leaves_the_old_file_and_no_other(tmp_path):
    write_text(path := tmp_path / "a.txt", "first")
    with pytest.raises(KeyboardInterrupt), create(path, force=True) as scratch:
        scratch.write_text("half")
        raise KeyboardInterrupt
    assert [file.read_text() for file in tmp_path.iterdir()] == ["first"]


def test_a_file_that_appears_meanwhile_is_kept(tmp_path):
    with pytest.raises(InputError, match="exists"), create(path := tmp_path / "a.txt"):
        path.write_text("another program's")
    assert path.read_text() == "another program's"


def test_a_missing_folder_is_named(tmp_path):
    with pytest.raises(InputError, match="no folder"):
        write_text(tmp_path / "absent" / "a.txt", "")


@pytest.mark.skipif(not Path("/proc/self").exists(), reason="needs a folder that not even root can write to")
def test_an_unwritable_folder_is_found_before_the_work():
    with pytest.raises(InputError, match="cannot be written"):
        check_new("/proc/model.onnx")


def test_checking_leaves_nothing_behind(tmp_path):
    check_new(tmp_path / "a.txt")
    assert not list(tmp_path.iterdir())


def test_formulas_stay_text_and_numbers_stay_numbers():
    cells = ["=1+1", " @SUM(A1)", "+cmd|x", "-2+3", "\t=A1", "-2.5", "-1,5", "a=b"]
    header, *rows = csv.reader(io.StringIO(written("csv", {"=name": cells})))
    assert header == ["'=name"]
    assert [row[0] for row in rows] == [*("'" + cell for cell in cells[:5]), *cells[5:]]


def test_a_table_sends_the_terminal_no_commands():
    assert written("table", {"note": ["\x1b[2Ja\nb"]}).split("\n")[1].strip() == "[2Ja b"


def test_no_answer_is_empty_or_null():
    blocks = (
        {"a": np.array([1.256, np.nan, np.inf]), "b": True},
        {"a": None, "b": False},
        {"a": 0.251, "b": 3},
    )
    formats = {"a": "%.2f"}
    assert written("csv", *blocks, formats=formats) == "a,b\n1.26,true\n,true\n,true\n,false\n0.25,3\n"
    lines = written("json", *blocks, formats=formats).splitlines()
    assert [json.loads(line)["a"] for line in lines] == [1.26, None, None, None, 0.25]


@given(st.text(min_size=1), st.lists(st.text(), min_size=1))
def test_any_text_comes_back(name, cells):
    lines = written("json", {name: cells}).split("\n")[:-1]
    assert [json.loads(line) for line in lines] == [{name: cell} for cell in cells]
    rows = list(csv.reader(io.StringIO(written("csv", {"n": 1, "note": cells}), newline="")))[1:]
    assert all(row[1] in (cell, "'" + cell) for row, cell in zip(rows, cells, strict=True))
