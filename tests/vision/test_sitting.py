"""The test's rules and routes, without a browser."""

import threading
import time
from contextlib import closing

import numpy as np
import pytest

import whitepoint
from whitepoint import vision
from whitepoint.demo.app import create_app
from whitepoint.demo.owner import owner_query
from whitepoint.demo.vision import vision_page
from whitepoint.demo.vision.watch import watching
from whitepoint.vision import store
from whitepoint.vision.sitting import PRACTICE_TRIALS, SLIDER_STEPS, Sitting


def honest(person):
    def respond(trial):
        threshold = person.thresholds(trial.reference[None], trial.direction[None])[0]
        position = 70 if trial.kind == "bright" else int(np.searchsorted(trial.gamma, threshold))
        return (position, trial.gap) if position <= SLIDER_STEPS else (SLIDER_STEPS, None)

    return respond


def sit(respond, sitting=None, leaving=0):
    sitting = sitting or Sitting("me", "", seed=3)
    while len(sitting.responses) < sitting.length - leaving:
        trial = sitting.trial()
        sitting.respond(trial, *respond(trial))
    return sitting


def answer(client, position=SLIDER_STEPS, gap=None):
    trial_id = client.get("/vision/trial").json["id"]
    return client.post("/vision/answer", json={"id": trial_id, "position": position, "gap": gap})


def light_of(name, lux=300):
    with closing(whitepoint.connect(f"sim://as7343?light={name}&lux={lux}&clock=fast")) as sensor:
        return sensor.read()


def owners_client(latest_light=None):
    app = create_app(vision_page(latest_light))
    client = app.test_client()
    client.get("/vision/new" + owner_query(app))
    return client


@pytest.fixture
def client():
    return owners_client()


def test_a_sitting_has_forty_queries_and_four_catches_on_sliders_that_differ(tested):
    trials, respond = [], honest(tested["tritan"][0])
    sitting = sit(lambda trial: trials.append(trial) or respond(trial))
    kinds = [trial.kind for trial in trials[PRACTICE_TRIALS:]]
    assert [kinds.count(kind) for kind in ("query", "bright", "blank")] == [40, 2, 2]
    assert np.ptp([np.searchsorted(trial.gamma, 0.01) for trial in trials if trial.kind == "query"]) > 20
    assert sitting.profile().type == "tritan"


@pytest.mark.parametrize(
    ("respond", "cause"),
    [
        (lambda trial: (50, "up"), "often missed"),
        (lambda trial: (0, trial.gap), "often missed"),
        (lambda trial: (SLIDER_STEPS, None), "check pictures"),
    ],
)
def test_not_looking_is_inconclusive(respond, cause, client):
    store.save_sitting(sit(respond))
    page = client.get("/vision/").text
    assert 'data-type="inconclusive"' in page
    assert cause in page
    assert "<ellipse" not in page


def test_an_answer_sent_twice_counts_once_and_bad_ones_not_at_all(client):
    client.post("/vision/new")
    sent = {"id": client.get("/vision/trial").json["id"], "position": 80, "gap": "up"}
    for change in ({"position": 101}, {"position": -1}, {"position": "8"}, {"gap": "north"}, {"gap": None}):
        assert client.post("/vision/answer", json=sent | change).status_code == 400
    assert client.post("/vision/answer", json=sent).json == client.post("/vision/answer", json=sent).json
    assert len(store.latest_sitting().responses) == 1


def test_finishing_stores_the_profile_which_more_answers_refine(client, tested, run_cli, tmp_path):
    respond = honest(tested["protan"][0])
    store.save_sitting(sitting := sit(respond, leaving=1))
    assert vision.stored_profile() is None
    assert answer(client, *respond(sitting.trial())).json == {"finished": True}
    assert vision.stored_profile().type == "protan"

    (tmp_path / "answers.csv").write_text(client.get("/vision/answers.csv").text)
    refitted = vision.fit(vision.read_answers(tmp_path / "answers.csv"))
    assert refitted.copunctal_xy == pytest.approx(vision.stored_profile().copunctal_xy, abs=1e-4)

    client.post("/vision/more")
    assert client.get("/vision/trial").json.items() >= {"number": 45, "of": 66}.items()


def test_a_new_test_never_replaces_an_earlier_one(client, deutan):
    vision.save_profile(deutan)
    client.post("/vision/new", data={"name": "Deutan"})
    assert store.latest_sitting().name == "Deutan 2"
    assert "another name" in client.post("/vision/new", data={"name": "../up"}).text


def test_a_damaged_test_is_named_and_a_new_one_offered(client, user_home):
    client.post("/vision/new")
    (user_home / "vision" / "test-me.json").write_text('{"format": "whitepoint vision test", "version": 1}')
    page = client.get("/vision/").text
    assert "damaged vision test" in page
    assert "Start the practice" in page


@pytest.mark.parametrize(
    ("later", "changed"), [(("D65", 330), False), (("A", 300), True), (("D65", 60), True), (("D65", 0), True)]
)
def test_a_change_in_the_room_is_flagged(later, changed, tested):
    lights = [light_of("D65"), light_of(*later)]
    store.save_sitting(sit(honest(tested["normal"][0]), Sitting("me", "", seed=3, rounds=1), leaving=3))
    client = owners_client(lambda: lights[0])
    assert not answer(client).json["lightChanged"]
    lights.reverse()
    assert answer(client).json["lightChanged"] == changed
    answer(client)
    profile = vision.stored_profile()
    assert (profile.light_changed, profile.room.simulated) == (changed, True)
    assert bool(profile.light_warning(lights[0])) == changed
    assert ("light changed during the test" in client.get("/vision/").text) == changed


def test_the_room_is_watched_in_the_background():
    with watching(whitepoint.connect("sim://as7343?light=A")) as latest_light:
        while (light := latest_light()) is None:
            time.sleep(0.05)
    assert light.cct_k == pytest.approx(2856, rel=0.15)


def test_another_board_ends_the_watch_in_one_line(caplog):
    sensor = whitepoint.connect("sim://as7343")
    with watching(sensor):
        sensor.board.port.unplug()
        sensor.board.port.board.unique_id = b"stranger"
        sensor.board.port.plug()
        while any(thread.name == "room light" for thread in threading.enumerate()):
            time.sleep(0.05)
    assert "another board" in caplog.text and "no longer recorded" in caplog.text
