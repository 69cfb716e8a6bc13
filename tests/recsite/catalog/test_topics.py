import io
import json

import pytest
from django.core.management import CommandError, call_command

from explain.pages.verdict import verdict
from recsite.catalog import topics
from recsite.catalog.models import INDEX_ROLE, File
from recsite.catalog.storage import snapshots
from tests.recsite.catalog.catalogs import product, publish, review

SAID = {
    "a": [
        (5, "Nice box.<br>The autofocus is really excellent &amp; silent."),
        (5, "I love it, but the autofocus is terrible."),
        (5, "It has nine autofocus points."),
        (5, "I took it kayaking last week."),
        (1, "It died after we went kayaking."),
        *((5, f"The zoom is excellent, as {n} friends agree.") for n in range(4)),
        *((2, f"The battery is terrible, as {n} friends agree.") for n in range(3)),
    ],
    "b": [(4, f"The auto focus is superb, said {n} of us.") for n in range(4)],
    "c": [],
}


@pytest.fixture
def snapshot(db):
    values = [{"zoom": 30.0}, {"zoom": 5.0, "waterproof": 1.0}, {}]
    products = [product(key, price=100.0, **own) for key, own in zip(SAID, values, strict=True)]
    publish(products, [review(key, text, stars) for key in SAID for stars, text in SAID[key]])
    return snapshots.published("cams")


def run(*arguments):
    out = io.StringIO()
    call_command(*arguments, stdout=out)
    return json.loads(out.getvalue()) if "--json" in arguments else out.getvalue()


def test_every_counted_review_opens_to_its_sentence(snapshot):
    derived = snapshot.with_topics(["topic_autofocus"])
    opinions = derived.products.opinions
    for row, key in enumerate(SAID):
        for side, counts in (("for", opinions.positive), ("against", opinions.negative)):
            page = topics.counted(derived, key, "topic_autofocus", side)
            assert page.paginator.count == counts[row, -1]
            assert all("focus" in each.quotation.marked for each in page)
    found = topics.quotations(derived, "a", ["zoom", "topic_autofocus"])
    assert {(each.side, each.sentence, each.mark) for each in found["topic_autofocus"]} >= {
        ("against", "I love it, but the autofocus is terrible.", ""),
        ("for", "It has nine autofocus points.", "gave it 5 of 5"),
    }
    assert found["zoom"][0].positive


def test_a_quality_is_judged_by_its_sentence_and_a_use_by_its_owner(snapshot):
    answer = topics.ask(snapshot, "Is the autofocus fast?", ["b", "a", "c"])
    assert answer.subject.label == "autofocus"
    assert answer.counts["b"] == (4, 0, 0, 0) and answer.counts["c"] == (0, 0, 0, 0)
    assert answer.counts["a"].negative == 1 and answer.counts["a"].neutral >= 1
    assert topics.ask(snapshot, "good for kayaking?", ["a"]).counts["a"] == (1, 1, 0, 0)
    assert topics.ask(snapshot, "how long does the battery last", ["a"]).counts["a"][:2] == (0, 3)
    assert topics.ask(snapshot, "is it?", ["a"]).subject is None


def test_what_is_said_of_another_product_is_no_answer_and_is_not_quoted(db):
    own = "This one is great for travel."
    said = [own, "My old camera was great for travel.", "I own a Belmar, which I love for travel."]
    products = [product("a", price=100.0, brand="Arvo"), product("b", price=90.0, brand="Belmar")]
    publish(products, [review("a", text, 5) for text in said])
    snapshot = snapshots.published("cams")
    assert topics.ask(snapshot, "good for travel?", ["a"]).counts["a"] == (1, 0, 0, 0)
    quoted = topics.quotations(snapshot, "a", ["topic_travel"])["topic_travel"]
    assert [each.sentence for each in quoted] == [own]


def test_answers_are_paged(snapshot):
    subject = topics.ask(snapshot, "autofocus", []).subject
    pages = [topics.answers(snapshot, subject, "b", "for", page=n, per_page=3) for n in (1, 2)]
    assert len({each.quotation.sentence for page in pages for each in page}) == 4


def test_a_snapshot_without_an_index_gets_one_at_first_need(snapshot):
    assert File.objects.filter(role=INDEX_ROLE).delete()[0]
    assert topics.ask(snapshot, "autofocus", ["b"]).counts["b"].positive == 4
    assert File.objects.filter(role=INDEX_ROLE).count() == 1


def test_a_type_follows_from_the_values(snapshot):
    assert list(snapshot.products.choices["camera_type"]) == ["superzoom", "tough", ""]


def test_a_verdict_has_the_counts_that_its_keys_open_to(snapshot):
    found = verdict(snapshot, "a")
    (praised,), (faulted,) = found.praised, found.faulted
    assert (praised.key, faulted.key) == ("zoom", "battery")
    assert topics.counted(snapshot, "a", faulted.key, "against").paginator.count == faulted.negative


def test_the_ask_command(snapshot):
    (row,) = run("ask", "cams", "is the autofocus fast?", "--product", "b", "--json")
    assert (row["product"], row["for"], row["against"], len(row["sentences"])) == ("b", 4, 0, 4)
    assert [row["product"] for row in run("ask", "cams", "autofocus", "--json")] == ["b", "a"]
    assert "don't say" in run("ask", "cams", "geotagging")
    for arguments in (["?"], ["x" * 501], ["zoom", "--product", "z"]):
        with pytest.raises(CommandError):
            run("ask", "cams", *arguments)


def test_recommend_says_what_it_understood(snapshot):
    page = run("recommend", "cams", "--ask", "autofocus, under $300, geotagging", "--json")
    assert page["top"] == "b" and page["understood"]["unused"] == ["geotagging"]
    printed = run("recommend", "cams", "--ask", "autofocus, under $300")
    assert "Limits: price up to 300" in printed and "Camera b, 100.00 USD" in printed
    with pytest.raises(CommandError, match="above the highest"):
        run("recommend", "cams", "--min", "price=500", "--max", "price=100")


def test_own_words_are_evaluated_on_reviews_that_no_method_saw(db):
    uses = ["kayaking", "birds", "parties", "museums"]
    products = [product(f"p{n}", f"Maker{n} Z{n}00", price=100.0) for n in range(30)]

    def evaluate(slug, need):
        reviews = [
            review(f"p{n}", f"I bought this for {need(n, k)} with my Z{n}00. Great zoom {k}, {n}.")
            for n in range(30)
            for k in range(8 if n < 4 else 1)
        ]
        publish(products, reviews, slug)
        return {row["method"]: row for row in run("evaluate", slug, "--protocol=words", "--json")}

    telling = evaluate("telling", lambda n, k: uses[n] if n < 4 else "fun")
    assert list(telling) == ["shop", "bm25", "popular"]
    assert min(telling["shop"]["mrr"], telling["bm25"]["mrr"]) > 1.3 * telling["popular"]["mrr"]
    # A word that only its writer uses would give the product away if their review were seen.
    private = evaluate(
        "private", lambda n, k: f"q{chr(97 + n % 26)}{chr(97 + n // 26)}{'vwxyzjkq'[k]}"
    )
    assert max(private["shop"]["mrr"], private["bm25"]["mrr"]) < 0.4
    with pytest.raises(CommandError, match="does not go with"):
        run("evaluate", "private", "--protocol=words", "--against=reviews")
