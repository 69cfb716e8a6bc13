"""A small recurrent network that reads the words around a mention, in order."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cache
from itertools import chain
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from explain.opinions.engines.rules.cues import Cue, Tone
from explain.opinions.engines.rules.english import DATA
from explain.opinions.engines.rules.mentions import IMPLIED, SUBJECTS, Kind, Mention

NETWORK = DATA / "network.npz"
REACH = 20  # words on each side of a mention
_BATCH = 32  # mentions, whose states fit in a core's cache
UNKNOWN = 0  # the row of a word that has no vector
# What the rules have noted of a word.
TERM, SUBJECT, PRODUCT, ELSEWHERE, NEGATED, SUPPOSED, PRAISE, BLAME, TIED, NEARNESS = range(10)
NOTES = NEARNESS + 1


class Context(NamedTuple):
    """The words around a mention, and a row of notes for each."""

    words: Sequence[str]
    notes: np.ndarray


def context(
    words: Sequence[str],
    mention: Mention,
    mentions: Sequence[Mention],
    elsewhere: set[int],
    tone: Tone,
    ties: Sequence[Cue],
) -> Context:
    notes = np.zeros((len(words), NOTES))
    for other in mentions:
        if other is mention:
            notes[other.start : other.end, TERM] = 1
        elif other.kind not in IMPLIED:
            note = PRODUCT if other.kind is Kind.PRODUCT else ELSEWHERE
            notes[other.start : other.end, SUBJECT if other.kind in SUBJECTS else note] = 1
    for note, places in (ELSEWHERE, elsewhere), (NEGATED, tone.negated), (SUPPOSED, tone.supposed):
        for place in places:
            notes[place, note] = 1
    for cue in tone.cues:
        notes[cue.start : cue.end, PRAISE if cue.value > 0 else BLAME] = abs(cue.value)
    for cue in ties:
        notes[cue.start : cue.end, TIED] = cue.value
    notes[:, NEARNESS] = 0.85 ** abs(np.arange(len(words)) - (mention.start + mention.end - 1) / 2)
    near = slice(max(0, mention.start - REACH), mention.end + REACH)
    return Context(words[near], notes[near].copy())


class Network:
    """An LSTM in each direction, whose states are pooled at the mention and by attention."""

    def __init__(self, arrays: Mapping[str, np.ndarray]) -> None:
        self._rows = {word: row for row, word in enumerate(bytes(arrays["words"]).decode().split())}
        self._vectors, self._scale = arrays["vectors"], float(arrays["scale"])
        names = "input", "recurrent", "bias", "attention", "hidden", "hidden_bias", "output"
        self._weights = {name: arrays[name].astype(float) for name in names}
        # One tanh then serves all four gates, since the logistic of x is (1 + tanh(x / 2)) / 2.
        for name in "input", "recurrent", "bias":
            self._weights[name][..., : 3 * arrays["recurrent"].shape[1]] /= 2

    def odds(self, contexts: Sequence[Context]) -> np.ndarray:
        """For each, the log odds that it is favourable if it takes a side, and that it does."""
        by_length = defaultdict(list)
        for place, each in enumerate(contexts):
            by_length[len(each.words)].append(place)
        odds = np.empty((len(contexts), 2))
        for places in chain.from_iterable(map(_batches, by_length.values())):
            rows = [[self._rows.get(word, UNKNOWN) for word in contexts[p].words] for p in places]
            notes = np.stack([contexts[place].notes for place in places], axis=1)
            odds[places] = self._run(self._vectors[np.transpose(rows)] * self._scale, notes)
        return odds

    def _run(self, vectors: np.ndarray, notes: np.ndarray) -> np.ndarray:
        """Both are indexed by word, then by context."""
        weights, states = self._weights, self._states(np.concatenate([vectors, notes], axis=2))
        term = notes[..., TERM] / notes[..., TERM].sum(axis=0)
        shares = np.stack([term, softmax(states @ weights["attention"], axis=0)])
        pooled = np.hstack(list(np.einsum("kwc,wcs->kcs", shares, states)))
        return np.tanh(pooled @ weights["hidden"] + weights["hidden_bias"]) @ weights["output"]

    def _states(self, inputs: np.ndarray) -> np.ndarray:
        """Both directions advance together, along the first axis."""
        weights = self._weights
        length, count, width = inputs.shape
        size = weights["recurrent"].shape[1]
        both = np.stack([inputs, inputs[::-1]]).reshape(2, -1, width)
        drives = (both @ weights["input"]).reshape(2, length, count, -1)
        drives += weights["bias"][:, None]
        state, cell = np.zeros((2, count, size)), np.zeros((2, count, size), np.float32)
        states = np.empty((2, length, count, size))
        for step in range(length):
            # Sums are in double precision, where their order, and so the batch, leaves no trace.
            gates = (drives[:, step] + state @ weights["recurrent"]).astype(np.float32)
            np.tanh(gates, out=gates)
            opened = 0.5 + 0.5 * gates
            cell = opened[..., :size] * gates[..., 3 * size :] + opened[..., size : 2 * size] * cell
            state = states[:, step]
            state[:] = opened[..., 2 * size : 3 * size] * np.tanh(cell)
        return np.concatenate([states[0], states[1, ::-1]], axis=2)


def _batches(places: list[int]) -> list[list[int]]:
    return [places[start : start + _BATCH] for start in range(0, len(places), _BATCH)]


@cache
def load_network() -> Network:
    with np.load(NETWORK) as arrays:
        return Network(arrays)
