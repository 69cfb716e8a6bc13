"""New sentences for the teacher to judge, made by changing words in those that we have."""

import random
import re
from collections.abc import Iterator
from functools import cache

import numpy as np

from explain.opinions.engines.rules.english import FUNCTION_WORDS
from scripts.opinion_models.examples import Example

COUNT = 24_000
CHANGED = 0.3  # of the words that carry meaning
NEIGHBOURS = 12  # in meaning, and so opposites too
_SWAPS = [
    (
        "is",
        "is not",
        "was",
        "could be",
        "seems",
        "is never",
        "is hardly",
        "should be",
        "used to be",
    ),
    ("are", "are not", "were", "could be", "were never", "are rarely", "might be"),
    ("was", "was not", "is", "would have been", "was far from"),
    ("and", "but", "though", "because", "while"),
    ("but", "and", "although", "except that", "so"),
    ("very", "not very", "too", "a bit", "less", "so"),
    ("not", "also", "never", "really"),
]


def variations(
    examples: list[Example], words: list[str], meanings: np.ndarray
) -> Iterator[Example]:
    rng = random.Random(0)
    rows = {word: row for row, word in enumerate(words)}
    directions = meanings / np.linalg.norm(meanings, axis=1, keepdims=True).clip(1e-9)
    swaps = {word: others for word, *others in _SWAPS}
    written = [example for example in examples if example.source == "written"]
    reviews = [e for e in examples if e.source != "written" and e.terms and len(e.text) < 90]

    @cache
    def neighbours(word: str) -> list[str]:
        nearest = np.argsort(-(directions @ directions[rows[word]]))[: 3 * NEIGHBOURS]
        return [words[row] for row in nearest if words[row][:4] != word[:4]][:NEIGHBOURS] or [word]

    def changed(match: re.Match[str]) -> str:
        word = match[0].lower()
        if rng.random() < CHANGED:
            if word in swaps:
                return rng.choice(swaps[word])
            if word in rows and word not in FUNCTION_WORDS:
                return rng.choice(neighbours(word))
        return match[0]

    for example in rng.choices(written * 4 + reviews, k=COUNT):
        text, terms, done = "", [], 0
        for start, end, _ in sorted(example.terms):
            if start >= done:
                text += re.sub(r"[\w']+", changed, example.text[done:start])
                terms.append((len(text), len(text) + end - start, 0))
                text, done = text + example.text[start:end], end
        text += re.sub(r"[\w']+", changed, example.text[done:])
        if text != example.text:
            yield Example(text, terms, None, "varied")
