"""The test's routes, without a browser."""

import json
import shutil
import time
from contextlib import closing
from pathlib import Path

import pytest

import whitepoint
from benchmarks.vision import by_sight, take_test
from whitepoint import vision
from whitepoint.demo.app import create_app
from whitepoint.demo.owner import owner_query
from whitepoint.demo.vision import front_door, vision_page
from whitepoint.vision import store
from whitepoint.vision.profile_file import write_sitting
from whitepoint.vision.sitting import SHORTEST_TEST, SLIDER_STEPS, Sitting

SAMPLES = Path(__file__).parent / "samples"
AS_BROWSER = {"Accept": "text/html"}


def address(sitting):
    return f"/vision/test/{sitting.seed}-{sitting.name}/"


def answer(client, test, position=SLIDER_STEPS, gap=None):
    trial_id = client.get(test + "trial").json["id"]
    return client.post(test + "answer", json={"id": trial_id, "position": position, "gap": gap})


def light_of(name, lux=300):
    with closing(whitepoint.connect(f"sim://as7343?light={name}&lux={lux}&clock=fast")) as sensor:
        return sensor.read()


def owners_client(latest_light=None, name=None):
    app = create_app(vision_page(latest_light), front_door(name))
    client = app.test_client()
    client.get("/" + owner_query(app))
    return client


@pytest.fixture
def client():
    return owners_client()


@pytest.fixture
def almost_done(tested, rng):
    """A protan's test, which any next answer finishes."""
    return take_test(by_sight(tested["protan"][0], rng, 0.1), Sitting("Ann", "", seed=3), SHORTEST_TEST - 1)


@pytest.fixture
def done(almost_done):
    almost_done.respond(almost_done.trial(), SLIDER_STEPS, None)
    assert almost_done.finished
    return almost_done


@pytest.mark.parametrize(
    ("respond", "cause", "advice"),
    [
        (lambda trial: (50, "up"), "often missed", "Do not guess"),
        (lambda trial: (0, trial.gap), "often missed", "Do not guess"),
        (lambda trial: (SLIDER_STEPS, None), "check pictures", "is a check"),
        # Good thresholds, which alone would give a type.
        (lambda trial: (40, trial.gap if trial.kind == "query" else "up"), "check pictures", "is a check"),
    ],
)
def test_not_looking_is_inconclusive_on_the_page_and_in_the_download(
    respond, cause, advice, client, tmp_path
):
    sitting = Sitting("me", "", seed=3, length=22)
    while not sitting.finished:
        sitting.respond(trial := sitting.trial(), *respond(trial))
    store.save_sitting(sitting)
    page = client.get(address(sitting)).text
    assert all(words in page for words in ('data-type="inconclusive"', cause, advice, "Download answers"))
    assert "<ellipse" not in page

    (tmp_path / "answers.csv").write_text(client.get(address(sitting) + "answers.csv").text)
    assert vision.fit(vision.read_answers(tmp_path / "answers.csv")).reason == vision.stored_profile().reason


def test_an_answer_sent_twice_counts_once_and_bad_ones_not_at_all(client):
    test = client.post("/vision/").location
    sent = {"id": client.get(test + "trial").json["id"], "position": 80, "gap": "up"}
    for change in ({"position": 101}, {"position": -1}, {"position": "8"}, {"gap": "north"}, {"gap": None}):
        assert client.post(test + "answer", json=sent | change).status_code == 400
    assert client.post(test + "answer", json=sent).json == client.post(test + "answer", json=sent).json
    assert len(store.stored_sitting("me").responses) == 1


def test_finishing_stores_the_profile_that_the_download_gives(client, almost_done, tmp_path):
    store.save_sitting(almost_done)
    assert vision.stored_profile() is None
    assert answer(client, address(almost_done)).json == {"finished": True}
    assert vision.stored_profile().type == "protan"

    (tmp_path / "answers.csv").write_text(client.get(address(almost_done) + "answers.csv").text)
    refitted = vision.fit(vision.read_answers(tmp_path / "answers.csv"))
    assert refitted.copunctal_xy == pytest.approx(vision.stored_profile().copunctal_xy, abs=1e-4)


@pytest.mark.parametrize("step", ["write_profile", "write_sitting"])
def test_stopping_at_the_last_answer_leaves_no_result_without_a_profile(
    step, client, almost_done, monkeypatch
):
    def stop(*arguments):
        raise OSError("stopped")

    store.save_sitting(almost_done)
    with monkeypatch.context() as patch:
        patch.setattr(store, step, stop)
        assert answer(client, address(almost_done)).status_code == 400
    assert 'id="test"' in client.get(address(almost_done)).text
    assert answer(client, address(almost_done)).json == {"finished": True}
    assert vision.stored_profile("Ann").type == "protan"


def test_a_finished_test_gets_back_a_missing_older_or_damaged_profile(client, done, user_home):
    (folder := user_home / "vision").mkdir()
    write_sitting(folder / "test-ann.json", done)
    assert vision.stored_profile("Ann").type == "protan"
    older = json.loads((SAMPLES / "profile-v1.json").read_text()) | {"created": "2001-01-01T00:00:00+00:00"}
    for text in (json.dumps(older), "{"):
        (folder / "profile-ann.json").write_text(text)
        assert 'data-type="protan"' in client.get(address(done)).text
        assert vision.stored_profile("Ann").type == "protan"


def test_a_page_cannot_reach_a_later_test_of_the_same_name(client, done):
    store.save_sitting(done)
    store.forget("Ann")
    client.post("/vision/", data={"name": "Ann"})
    sent = {"id": 0, "position": 80, "gap": "up"}
    replies = [client.get(address(done) + path) for path in ("", "trial", "answers.csv")]
    replies += [client.post(address(done) + path, json=sent) for path in ("answer", "refine", "stop")]
    assert {reply.status_code for reply in replies} == {404}
    assert "no longer stored" in client.get(address(done), headers=AS_BROWSER).text
    assert store.stored_sitting("Ann").responses == []


def test_a_copied_test_never_writes_to_the_original(client, almost_done, user_home):
    store.save_sitting(almost_done)
    shutil.copy(user_home / "vision" / "test-ann.json", user_home / "vision" / "test-bo.json")
    answer(client, client.get("/vision/?name=bo").location)
    assert {each.name: each.status for each in vision.people()} == {"Ann": "unfinished", "bo": "finished"}


@pytest.mark.parametrize("name", ["..", "50% #1 & co.", "山田 太郎", "-1", "W" * 70])
def test_any_name_has_its_own_address_and_is_never_cut_or_reused(name, client):
    tests = [client.post("/vision/", data={"name": name}).location for _ in range(2)]
    answer(client, tests[0])
    assert {each.name: len(each.sitting.responses) for each in vision.people()} == {name: 1, f"{name} 2": 0}
    assert "attachment" in client.get(tests[0] + "answers.csv").headers["Content-Disposition"]


@pytest.mark.parametrize(
    ("name", "cause"), [("../up", "any of /"), ("W" * 81, "80 char"), ("山" * 70, "bytes")]
)
def test_an_unusable_name_is_refused_with_the_form_kept(name, cause, client):
    page = client.post("/vision/", data={"name": name}, headers=AS_BROWSER).text
    assert cause in page
    assert f'value="{name}"' in page
    assert vision.people() == []


def test_the_welcome_lists_everyone_and_no_result(client, done, deutan, user_home):
    store.save_sitting(done)
    vision.save_profile(vision.Profile(deutan.eye, deutan.draws, 0.2, 40, name="Fitted"))
    client.post("/vision/", data={"name": "Bo"})
    (user_home / "vision" / "test-cy.json").write_text('{"format": "whitepoint vision test", "version": 1}')
    page = client.get("/", follow_redirects=True).text
    assert all(f"<bdi>{name}</bdi>" in page for name in ("Ann", "Fitted", "Bo", "cy"))
    assert "protan" not in page.lower()
    assert 'data-type="deutan"' in client.get("/vision/?name=Fitted").text
    assert "damaged vision test" in client.get("/vision/?name=cy", headers=AS_BROWSER).text


def test_the_named_person_is_opened_for_the_owner_alone(done):
    store.save_sitting(done)
    assert "Result for <bdi>Ann" in owners_client(name="ann").get("/", follow_redirects=True).text
    assert 'value="Bo"' in owners_client(name="Bo").get("/", follow_redirects=True).text
    assert create_app(vision_page(), front_door("Ann")).test_client().get("/").location == "/vision/"


def test_every_address_refuses_a_visitor(done):
    store.save_sitting(done)
    app = create_app(vision_page())
    rules = [rule for rule in app.url_map.iter_rules() if not rule.endpoint.endswith("static")]
    assert len(rules) == 7
    for rule in rules:
        for method in rule.methods & {"GET", "POST"}:
            path = rule.rule.replace("<int:seed>-<name>", "3-Ann").replace(
                "<any(refine, stop):action>", "refine"
            )
            assert app.test_client().open(path, method=method).status_code == 403
    assert store.stored_sitting("Ann") == done


@pytest.mark.parametrize(
    ("later", "changed"), [(("D65", 330), False), (("A", 300), True), (("D65", 60), True), (("D65", 0), True)]
)
def test_a_change_in_the_room_is_flagged(later, changed, tested, rng):
    lights = [light_of("D65"), light_of(*later)]
    sitting = take_test(by_sight(tested["normal"][0], rng, 0.1), Sitting("me", "", seed=3, length=11), 8)
    store.save_sitting(sitting)
    client, test = owners_client(lambda: lights[0]), address(sitting)
    assert not answer(client, test).json["lightChanged"]
    lights.reverse()
    assert answer(client, test).json["lightChanged"] == changed
    answer(client, test)
    profile = vision.stored_profile()
    assert (profile.light_changed, profile.room.simulated) == (changed, True)
    assert bool(profile.light_warning(lights[0])) == changed
    assert ("light changed during the test" in client.get(test).text) == changed


def test_answers_record_the_sensors_light_until_it_is_closed():
    with whitepoint.connect("sim://as7343?light=A") as sensor:
        client = owners_client(sensor.latest)
        test = client.post("/vision/").location
        while sensor.latest() is None:
            time.sleep(0.05)
        answer(client, test)
    answer(client, test)
    lit, unknown = (response.room for response in store.stored_sitting("me").responses)
    assert lit.xy == pytest.approx((0.448, 0.407), abs=0.03)
    assert unknown is None
