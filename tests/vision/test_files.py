import json
import os
import stat
from pathlib import Path

import numpy as np
import pytest

from whitepoint import vision
from whitepoint.errors import InputError
from whitepoint.vision import store
from whitepoint.vision.profile_file import read_sitting, write_profile, write_sitting
from whitepoint.vision.sitting import Sitting

SAMPLES = Path(__file__).parent / "samples"
HEADER = "ref_x,ref_y,dir_x,dir_y,gamma,at_end\n"


@pytest.mark.parametrize(
    "text",
    [
        HEADER + "0.31,0.33,1,0,0.005,0\n0.24,0.22,0,-2,0.04,1\n",
        "\ufeffMy test\r\n\r\nAt End;Gamma;Ref X;Ref Y;Dir X;Dir Y\r\n"
        "FALSCH;0,005;0,31;0,33;1;0\r\n;;;;;\r\nWAHR;0,04;0,24;0,22;0;-2\r\n",
        "note," + HEADER + "first,0.31,0.33,1,0,5e-3,\nsecond,0.24,0.22,0,-2,0.04,1.0",
    ],
)
def test_answers_read_alike_however_they_are_saved(text, tmp_path):
    (tmp_path / "a.csv").write_bytes(text.encode())
    answers = vision.read_answers(tmp_path / "a.csv")
    rows = np.c_[answers.references, answers.directions, answers.gamma, answers.at_end]
    assert rows.tolist() == [[0.31, 0.33, 1, 0, 0.005, 0], [0.24, 0.22, 0, -2, 0.04, 1]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (HEADER, "0 answers"),
        (HEADER.replace("gamma", "g") + "0.3,0.3,1,0,0.01,0\n", "no column gamma"),
        (HEADER + "0.3,0.3,1,0,0.01,0\n0.3,0.3,1,0,oops,0\n", "row 3: gamma is 'oops'"),
        (HEADER + "0.3,0.3,0,0,0.01,0\n", "row 2: the direction has no length"),
        (HEADER + "0.3,0.3,1,0,0.01,maybe\n", "row 2: at_end is 'maybe'"),
        ("failed_check," + HEADER + "eyes,0.3,0.3,1,0,0.01,0\n", "row 2: failed_check is 'eyes'"),
        (HEADER + "0.3,0.3,1,0,0.01,0\n" * 10_001, "10,001 answers"),
    ],
    ids=range(7),
)
def test_a_bad_table_names_its_fault(text, message, tmp_path):
    (tmp_path / "a.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        vision.read_answers(tmp_path / "a.csv")


def test_a_stored_profile_gives_the_same_result(deutan):
    vision.save_profile(deutan)
    stored = vision.stored_profile("DEUTAN")
    assert (stored.headline, stored.created) == (deutan.headline, deutan.created)
    assert stored.severity == pytest.approx(deutan.severity, abs=1e-5)
    assert stored.eye.ellipses() == deutan.eye.ellipses()


@pytest.mark.skipif(os.name == "nt", reason="Windows has no permission bits")
def test_only_the_owner_can_read_what_is_stored(deutan, tmp_path):
    folder = vision.save_profile(deutan).parent
    store.save_sitting(Sitting("me", "", seed=1))
    (public := tmp_path / "public.json").touch(0o644)
    write_profile(public, deutan, force=True)
    modes = [stat.S_IMODE(path.stat().st_mode) for path in (folder, *folder.iterdir(), public)]
    assert modes == [0o700, 0o600, 0o600, 0o600]


def test_version_1_files_open():
    assert vision.read_profile(SAMPLES / "profile-v1.json").type == "deutan"
    sitting = read_sitting(SAMPLES / "test-v1.json")
    assert (len(sitting.answers), sitting.rooms[0].lux, sitting.finished) == (1, 300, False)


@pytest.mark.parametrize(
    ("rounds", "responses", "state"),
    [(4, 46, (None, False)), (4, 47, (44, True)), (6, 50, (66, False)), (6, 69, (66, True))],
)
def test_a_version_1_test_is_as_far_along_as_it_was(rounds, responses, state, tmp_path):
    document = json.loads((SAMPLES / "test-v1.json").read_text())
    document |= {"rounds": rounds, "responses": document["responses"][-1:] * responses}
    (tmp_path / "t.json").write_text(json.dumps(document))
    sitting = read_sitting(tmp_path / "t.json")
    assert (sitting.length, sitting.finished, len(sitting.responses)) == (*state, responses)
    write_sitting(tmp_path / "t.json", sitting)
    assert read_sitting(tmp_path / "t.json") == sitting


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 2}, "newer"),
        ({"format": "other"}, "not a vision profile"),
        ({"eye": [1, 2]}, "damaged"),
        ({"draws": []}, "damaged"),
        ({"eye": [float("nan")] * 16}, "damaged"),
        ({"log_noise": None}, "damaged"),
        ({"room": 3}, "damaged"),
    ],
)
def test_a_damaged_or_newer_profile_is_refused(change, message, tmp_path):
    document = json.loads((SAMPLES / "profile-v1.json").read_text()) | change
    (tmp_path / "p.json").write_text(json.dumps(document))
    with pytest.raises(InputError, match=message):
        vision.read_profile(tmp_path / "p.json")
