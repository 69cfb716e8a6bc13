import pytest

from explain.opinions import Opinion, quotation
from explain.opinions.quotations import deciding, distinct, places


@pytest.mark.parametrize(
    ("praise", "complaints", "expected"),
    [(30, 10, (3, 1)), (10, 10, (2, 2)), (10, 30, (1, 3)), (40, 1, (3, 1)), (0, 2, (0, 4))],
)
def test_each_side_gets_its_share_of_places_and_at_least_one(praise, complaints, expected):
    assert places(praise, complaints, 4) == expected


def test_near_repeats_are_left_out():
    sentences = ["The zoom is great", "the zoom is really GREAT!", "It reaches far", "Superb"]
    assert distinct(sentences, 2) == [0, 2]


def test_the_plainest_mention_on_the_reviews_side_decides():
    doubtful, certain, clear, complaint, passing = mentions = [
        Opinion("zoom", score, 0, 1, 0, 1, clarity, certainty)
        for score, clarity, certainty in [(5, 0, 0.6), (4, 0, 1), (4, 0.8, 1), (2, 1, 1), (3, 0, 1)]
    ]
    assert [deciding(mentions, "zoom", side) for side in (1, -1, 0)] == [clear, complaint, passing]
    assert deciding([doubtful, certain], "zoom", 1) == certain
    assert deciding(mentions, "screen", 1) is None


def test_a_quotation_loses_its_list_mark_and_stays_plain_text():
    text = "2) The  &lt;b&gt;zoom is good"
    opinion = Opinion("zoom", 4, 0, len(text), text.index("zoom"), len(text), 1)
    assert quotation(text, opinion) == ("The <b>", "zoom is good", "")
