import subprocess
import sys
from statistics import fmean

import pytest

from explain.opinions import Opinion
from explain.opinions.engines.published.spelling import correct


def scores(engine, text):
    return [(opinion.feature, opinion.score) for opinion in engine.mine([text])[0]]


def sentiwordnet(word):
    from nltk.corpus import sentiwordnet

    senses = sentiwordnet.senti_synsets(word, "a")
    return fmean(s.neg_score() + 5 * s.pos_score() + 3 * s.obj_score() for s in senses)


@pytest.mark.parametrize(
    ("text", "feature", "word"),
    [
        ("It has an excellent zoom.", "zoom", "excellent"),
        ("The photos are beautiful.", "image_quality", "beautiful"),
        ("The screen, which I saw in a big shop, is awful.", "screen", "awful"),
        ("It was easy to learn.", "ease_of_use", "easy"),
        ("The screen is beutiful!!!!", "screen", "beautiful"),
        ("The snapshot is beautiful.", "image_quality", "beautiful"),
    ],
)
def test_a_linked_word_scores_the_mean_of_its_senses(published, text, feature, word):
    assert scores(published, text) == [(feature, pytest.approx(sentiwordnet(word), abs=0.006))]


@pytest.mark.parametrize(
    ("text", "factor"),
    [
        ("The zoom is very good.", 1.5),
        ("The zoom is not good.", -1),
        ("I never said the zoom is not good.", 1),
    ],
)
def test_intensifiers_and_negations(published, text, factor):
    expected = min(5, 3 + factor * (sentiwordnet("good") - 3))
    assert scores(published, text) == [("zoom", pytest.approx(expected, abs=0.006))]


def test_scores_merge_as_in_the_papers_example(published):
    opinions = [Opinion("zoom", score, 0, 1, 0, 1, 1) for score in (4, 5)]
    assert published.merge(opinions, stars=1) == pytest.approx(41 / 9)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("It has an optical zoom.", ["optical"]),
        ("The optical zoom is awful.", ["optical", "awful"]),
    ],
)
def test_a_neutral_word_counts_like_any_other(published, text, words):
    assert sentiwordnet("optical") == 3
    own = list(map(sentiwordnet, words))
    expected = pytest.approx(sum(s * s for s in own) / sum(own), abs=0.011)
    assert published.summarise(published.mine([text])[0]) == {"zoom": (expected, len(words))}


def test_spelling_prefers_the_commoner_word():
    counts = {"cat": 5, "cart": 9, "dog": 1}
    assert [correct(word, counts) for word in ("catr", "dgo", "zebra")] == ["cart", "dog", "zebra"]


@pytest.mark.parametrize(
    "remove", ["sys.modules['spacy'] = None", "import nltk; nltk.data.path.clear()"]
)
def test_a_missing_piece_names_the_command(published, remove):
    program = f"""import sys; {remove}
from critiquing.domain import load_domain
from explain.opinions import load_engine
load_engine("published", load_domain("cameras"))"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert done.stderr.splitlines()[-1].endswith("recsite fetch_published_data")
