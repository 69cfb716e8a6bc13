"""What sort of thing each product is, by the words of its listing and its reviews.

No listed value separates an SLR from a compact, or a gaming laptop from an office one.
"""

from collections.abc import Iterable, Sequence

import numpy as np

from critiquing.types import Floats

THEMES = 8
WORD = r"\b[^\W\d_]{3,}\b"
MOST_WORDS = 5000
HALF_TRUSTED = 10  # reviews


def find_themes(
    listings: Sequence[str], reviews: Sequence[Sequence[str]], brands: Iterable[str] = ()
) -> Floats:
    """(P, T) unit vectors, by latent semantic analysis. A product with no telling word gets 0."""
    names = " ".join(brands).lower().split()
    count = np.array([len(texts) for texts in reviews])[:, None]
    listed = _components(listings, names)
    reviewed = _components([" ".join(texts) for texts in reviews], names)
    both = np.hstack([listed, reviewed * np.sqrt(count / (count + HALF_TRUSTED))])
    _, axes = np.linalg.eigh(both.T @ both)
    return _unit(both @ axes[:, -THEMES:]).astype(np.float32)


def _components(texts: Sequence[str], ignored: list[str]) -> Floats:
    """(P, C) how each text departs from the usual one."""
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, TfidfVectorizer
    from sklearn.utils.extmath import randomized_svd

    vectorizer = TfidfVectorizer(
        token_pattern=WORD,
        stop_words=[*ENGLISH_STOP_WORDS, *filter(str.isalpha, ignored)],
        sublinear_tf=True,
        min_df=3,
        max_features=MOST_WORDS,
    )
    try:
        words = vectorizer.fit_transform(texts)
    except ValueError:  # no word is in three of the texts
        return np.zeros((len(texts), 0))
    places, sizes, _ = randomized_svd(words, 6 * THEMES, n_iter=2, random_state=0)
    worded = words.getnnz(axis=1) > 0
    found = places * sizes
    return _unit((found - found[worded].mean(axis=0)) * worded[:, None])


def _unit(vectors: Floats) -> Floats:
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    return vectors / np.where(lengths > 1e-6, lengths, np.inf)
