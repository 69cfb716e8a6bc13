import numpy as np
from scipy.special import expit, softmax

from critiquing.domain import load_domain
from explain.opinions.engines.rules.engine import DefaultEngine
from explain.opinions.engines.rules.models.network import NETWORK, REACH, TERM, load_network

TEXTS = [
    "The zoom is great but the strap is not.",
    "My old zoom was worse than this qzxv one.",
    "zoom",
    "and so on " * 30 + "the zoom never fails" + " and so on" * 30,
]


def contexts():
    engine = DefaultEngine(load_domain("cameras"))
    starts = [text.index("zoom") for text in TEXTS]
    return [engine.term_case(t, s, s + 4).context for t, s in zip(TEXTS, starts, strict=True)]


def naive_odds(arrays, context):
    known = bytes(arrays["words"]).decode().split()
    rows = [known.index(word) if word in known else 0 for word in context.words]
    inputs = np.hstack([arrays["vectors"][rows] * float(arrays["scale"]), context.notes])

    def states(way):
        state = cell = np.zeros(arrays["recurrent"].shape[1])
        for each in inputs[::-1] if way else inputs:
            gates = each @ arrays["input"][way] + state @ arrays["recurrent"][way]
            enter, keep, leave, update = np.split(gates + arrays["bias"][way, 0], 4)
            cell = expit(enter) * np.tanh(update) + expit(keep) * cell
            state = expit(leave) * np.tanh(cell)
            yield state

    both = np.hstack([list(states(0)), list(states(1))[::-1]])
    at_term = both[context.notes[:, TERM] > 0].mean(axis=0)
    pooled = np.hstack([at_term, softmax(both @ arrays["attention"]) @ both])
    return np.tanh(pooled @ arrays["hidden"] + arrays["hidden_bias"]) @ arrays["output"]


def test_a_batch_is_read_as_each_mention_is_alone():
    with np.load(NETWORK) as stored:
        expected = [naive_odds(dict(stored), context) for context in contexts()]
    np.testing.assert_allclose(load_network().odds(contexts()), expected, atol=1e-4)


def test_only_the_words_near_a_mention_are_read():
    assert len(contexts()[-1].words) == 2 * REACH + 1
