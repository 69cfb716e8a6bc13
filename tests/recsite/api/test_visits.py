import pytest

from explain.actions import Critique, Start
from explain.conversation import advance
from recsite.accounts import throttle
from recsite.api.visits import ACTION_TYPES
from recsite.catalog.models import Catalog
from recsite.catalog.storage import snapshots
from recsite.shop import replay
from recsite.shop.models import Event, Grant, Step, Visit
from tests.recsite.embedding.owners import CAMS, Caller, call

CHEAPER = [{"feature": "price", "move": "improve_value"}]
RANDOM = "0b7c5d0e-4f6a-4a57-9c1d-0e8f1a2b3c4d"


def fields(response):
    return response.status_code, [fault["field"] for fault in response.json()["errors"]]


def test_a_visit_is_the_conversation_that_advance_holds(catalog):
    caller = Caller(product="c1")
    step = caller.act("critique", product="c1", wishes=CHEAPER)
    snapshot, seed = snapshots.load(catalog.published_id), Visit.objects.get().seed
    turn = advance(snapshot, snapshot.settings, None, Start(product="c1"), seed)
    turn = advance(snapshot, snapshot.settings, turn, Critique(product="c1", wishes=CHEAPER), seed)
    assert step["page"] == turn.page.model_dump(mode="json")
    assert list(step["products"]) == list(turn.page.shown)
    assert step["products"][caller.top]["name"] in replay.render_step(Step.objects.get(number=2))
    assert caller.send("get").json()["step"] == caller.send("get", "/steps/2").json() == step


def test_every_action_can_be_taken(catalog):
    caller = Caller()
    taken = {
        "category": {"index": 0},
        "start": {},
        "restate": {"preferences": {"weights": {"zoom": 5}}},
        "need": {"text": "under $400, with good menus and superb pictures"},
        "forget": {"feature": "zoom"},
        "critique": {"product": "c1", "wishes": CHEAPER},
        "relax": {"feature": "price"},
        "widen": {},
        "dismiss": {"product": "c2"},
        "recall": {},
        "shortlist": {"product": "c3"},
        "choose": {"product": "c4"},
    }
    assert taken.keys() == ACTION_TYPES
    for kind, more in taken.items():
        caller.act(kind, **more)
    assert list(Step.objects.order_by("number").values_list("kind", flat=True))[1:] == list(taken)
    assert caller.step["shortlist"] == ["c3"]
    assert caller.step["products"][caller.step["chosen"]]["url"] == "https://shop.example/c4"


def test_a_topic_is_told_like_any_feature(catalog):
    caller = Caller(preferences={"weights": {"topic_noisy": 5, "topic_sharp": 5}})
    assert caller.act("widen")["page"]["weights"]["topic_sharp"] == 5


def test_an_action_sent_twice_with_one_key_makes_one_step(catalog):
    caller, body = Caller(), {"action": {"type": "category", "index": 0}}
    first, again = (caller.send("post", "/steps", body, Idempotency_Key="a") for _ in range(2))
    assert first.json() == again.json() and Step.objects.count() == 2
    other = caller.send("post", "/steps", {"action": {"type": "widen"}}, Idempotency_Key="a")
    assert fields(other) == (409, ["Idempotency-Key"])
    assert Caller().send("post", "/steps", body, Idempotency_Key="a").json()["number"] == 2


def test_a_start_sent_twice_makes_one_visit_if_its_key_cannot_be_guessed(catalog):
    first, again = (call("post", f"{CAMS}/visits", {}, Idempotency_Key=RANDOM) for _ in range(2))
    assert first.json() == again.json() and Visit.objects.count() == 1
    assert fields(call("post", f"{CAMS}/visits", {}, Idempotency_Key="1"))[0] == 400
    assert Caller().token != Caller().token


def test_acting_on_an_earlier_step_is_an_undo(catalog):
    caller = Caller()
    caller.act("dismiss", product=caller.top)
    step = caller.send("post", "/steps", {"action": {"type": "widen"}, "parent": 1}).json()
    assert (step["number"], step["undo"], step["dismissed"]) == (3, 1, [])


@pytest.mark.parametrize(
    ("body", "refusal"),
    [
        ({"action": {"type": "category", "index": -1}}, (400, ["action.index"])),
        ({"action": {"type": "choose", "product": "none"}}, (400, ["action.product"])),
        ({"action": {"type": "need", "text": "long " * 200}}, (400, ["action.text"])),
        ({"action": {"type": "fly"}}, (400, ["action"])),
        ({"action": {"type": "widen"}, "parent": 9}, (404, ["parent"])),
        ({"action": {"type": "choose", "product": "\0"}}, (400, [None])),
        ({"action": {"type": "choose", "product": "x" * 3_000_000}}, (413, ["body"])),
        ("{not json", (400, ["body"])),
    ],
)
def test_a_refusal_names_the_field_and_makes_no_step(catalog, body, refusal):
    assert fields(Caller().send("post", "/steps", body)) == refusal
    assert Step.objects.count() == 1


def test_the_token_erases_and_opts_out_even_once_the_catalog_is_private(catalog):
    caller, other = Caller(), Caller()
    assert caller.send("post", "/clicks", {"product": "c1"}).status_code == 204
    assert Event.objects.values_list("kind", "product").get() == ("seller", "c1")
    Catalog.objects.update(listed=False)
    assert caller.send("get").status_code == 404
    caller.send("patch", body={"exportable": False})
    assert dict(Visit.objects.values_list("key", "exportable")) == {caller.key: 0, other.key: 1}
    assert caller.send("delete").status_code == 204
    assert Visit.objects.get().key == other.key and not Event.objects.exists()


def test_the_token_is_not_stored_and_opens_no_page(catalog, client):
    caller = Caller()
    stored = str([list(model.objects.values()) for model in (Visit, Step, Grant)])
    assert caller.token not in stored
    for part in ("", "1/"):
        page = call("get", f"/visit/{caller.key}/{part}", token=caller.token)
        assert page.status_code == 404


def test_starting_visits_is_limited_on_a_public_site(catalog, settings, monkeypatch):
    settings.PUBLIC_URL = "http://testserver"
    monkeypatch.setattr(throttle, "VISITS_PER_ADDRESS", 1)
    Caller()
    refused = call("post", f"{CAMS}/visits", {})
    assert (refused.status_code, refused["Retry-After"]) == (429, "600")
