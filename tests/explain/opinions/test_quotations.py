import pytest

from explain.opinions import Opinion, pick_quotes, quotation


def candidate(text, score, clarity=0.9):
    return text, Opinion("zoom", score, 0, len(text), 0, len(text), clarity)


def distinct(count, score, clarity=0.9):
    return [candidate(f"word{score}{n}", score, clarity) for n in range(count)]


@pytest.mark.parametrize(
    ("praise", "blame", "sides"),
    [
        (30, 10, "+++-"),
        (10, 10, "++--"),
        (10, 30, "---+"),
        (40, 1, "++++"),
        (0, 2, "--"),
        (0, 0, ""),
    ],
)
def test_sides_are_in_proportion(praise, blame, sides):
    candidates = distinct(praise, 4) + distinct(blame, 2) + distinct(5, 3)
    assert "".join("+" if place < praise else "-" for place in pick_quotes(candidates, 4)) == sides


def test_one_side_never_takes_the_others_places():
    candidates = distinct(30, 4, clarity=0.1) + distinct(10, 2)
    assert pick_quotes(candidates, 4) == [30]


def test_a_given_share_overrules_the_candidates():
    assert pick_quotes(distinct(4, 4) + distinct(4, 2), 4, share_for=0.25) == [4, 5, 6, 0]


def test_the_clearest_come_first_and_repeats_are_left_out():
    candidates = [
        candidate("It reaches far", 4, 0.6),
        candidate("The zoom is great", 4, 0.9),
        candidate("the zoom is really GREAT!", 4, 0.8),
        candidate("Hard to tell", 4, 0.4),
    ]
    assert pick_quotes(candidates, 4) == [1, 0]


def test_a_quotation_loses_its_list_mark_and_stays_plain_text():
    text = "2) The  &lt;b&gt;zoom is good"
    opinion = Opinion("zoom", 4, 0, len(text), text.index("zoom"), len(text), 1)
    assert quotation(text, opinion) == ("The <b>", "zoom is good", "")
