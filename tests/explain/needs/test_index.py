import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from explain.needs import index as indexing
from explain.needs.english import stem
from explain.needs.index import ReviewIndex

WORDS = ["bird", "Birds", "birding", "zoom", "lens", "light", "low", "the", "."]


@given(st.lists(st.lists(st.sampled_from(WORDS), max_size=9), max_size=7))
def test_mentions_equal_a_naive_search(reviews):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(indexing, "REVIEWS_AT_ONCE", 3)
        index = ReviewIndex.of_sentences([" ".join(words) for words in reviews])

    def holds(words, first, second):
        stems = [stem(word.lower()) for word in words]
        return any(
            {first, second} <= set(run) and "." not in run
            for start in range(len(stems))
            for run in (stems[start : start + size + 1] for size in range(indexing.NEAR + 1))
        )

    for phrase, pair in {"birds": ("bird", "bird"), "low light": ("low", "light")}.items():
        expected = [place for place, words in enumerate(reviews) if holds(words, *pair)]
        assert index.mentions([phrase]).reviews.tolist() == expected


@pytest.mark.parametrize(
    ("text", "side"),
    [
        ("The flash is excellent.", 1),
        ("The flash isn’t good.", -1),
        ("No problems with the flash.", 1),
        ("There is no flash.", -1),
        ("The flash is too bright.", -1),
        ("Wonderful lens, but the flash is poor.", -1),
        ("Terrible. It has a flash.", 0),
        ("A \0 great | great FL&Aacute;SH", 1),
    ],
)
def test_the_tone_around_a_word(text, side):
    reviews, tones = ReviewIndex.of_sentences(["Awful", text, "Awful"]).mentions(["flash"])
    assert (reviews.tolist(), np.sign(tones).tolist()) == ([1], [side])


def test_a_word_is_found_written_apart_or_as_one():
    index = ReviewIndex.of_sentences(["Slow auto focus", "Slow autofocus", "Auto mode. No focus"])
    for phrase in ("autofocus", "auto focus"):
        assert index.mentions([phrase]).reviews.tolist() == [0, 1]
