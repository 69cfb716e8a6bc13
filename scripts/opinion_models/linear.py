"""Learning the n-grams' weights, the lexicon's strengths and the two linear models."""

from collections.abc import Iterator

import numpy as np
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression

from explain.opinions.engines.rules.cues import opinion_phrases, read_tone
from explain.opinions.engines.rules.engine import DefaultEngine
from explain.opinions.engines.rules.models.linear import Evidence, Weights, grams
from explain.opinions.text import split_words
from scripts.opinion_models.examples import Example, any_product

SMALLEST_WEIGHT = 0.08
FOLDS = 3


def learn_grams(examples: list[Example], lexicon: dict[str, float]) -> list[dict[str, float]]:
    """The n-grams' weights: one set without each fold of the labelled terms, then one from all."""
    phrases = opinion_phrases(lexicon)

    def analyse(text: str) -> list[str]:
        words = split_words(text)
        negated = read_tone(words, phrases.find(words)).negated
        return [gram for both in grams(words, negated) for gram in both]

    # A text with no opinion counts as half of each side, which draws its words toward zero.
    rows = [
        (place, sign, (1.0 if example.source == "pros_cons" else 2.0) / (1 if example.sign else 2))
        for place, example in enumerate(examples)
        if example.sign is not None
        for sign in ([example.sign] if example.sign else [-1, 1])
    ]
    places, signs, shares = map(np.array, zip(*rows, strict=True))
    vectorizer = CountVectorizer(analyzer=analyse, min_df=4, binary=True)
    counts = vectorizer.fit_transform([example.text for example in examples])[places]
    has_terms = np.array([bool(example.terms) for example in examples])[places]
    learned = []
    for fold in range(FOLDS + 1):
        seen = ~has_terms | (places % FOLDS != fold)
        model = LogisticRegression(C=0.5, fit_intercept=False, solver="liblinear", random_state=0)
        model.fit(counts[seen], signs[seen], sample_weight=shares[seen])
        weights = zip(vectorizer.get_feature_names_out(), model.coef_[0].tolist(), strict=True)
        learned.append({gram: round(w, 2) for gram, w in weights if abs(w) >= SMALLEST_WEIGHT})
    return learned


def grade(lexicon: dict[str, float], learned: dict[str, float]) -> dict[str, float]:
    """Trust a lexicon word as far as product reviews bear it out."""

    def strength(agreement: float) -> float:
        return 0.95 if agreement > 0.3 else 0.7 if agreement > -0.2 else 0.3

    return {word: sign * strength(sign * learned.get(word, 0)) for word, sign in lexicon.items()}


def gather_evidence(
    examples: list[Example], lexicon: dict[str, float], folds: list[dict[str, float]]
) -> Iterator[tuple[Evidence, int, bool]]:
    """Each term's evidence, from n-gram weights that never saw its sentence."""
    domain = any_product(examples, lexicon)
    engines = [DefaultEngine(domain, Weights(grade(lexicon, fold), fold, [], [])) for fold in folds]
    for place, example in enumerate(examples):
        for start, end, sign in example.terms:
            evidence = engines[place % FOLDS].term_case(example.text, start, end).evidence
            yield evidence, sign, example.source == "written"


def fit(inputs: np.ndarray, targets: np.ndarray, shares: np.ndarray) -> np.ndarray:
    model = LogisticRegression(fit_intercept=False, class_weight="balanced", max_iter=1000)
    return model.fit(inputs, targets, sample_weight=shares).coef_[0].round(3)


def learn(examples: list[Example], lexicon: dict[str, float]) -> Weights:
    *folds, all_grams = learn_grams(examples, lexicon)
    evidence, labels, written = zip(*gather_evidence(examples, lexicon, folds), strict=True)
    signs, shares = np.array(labels), np.where(written, 4.0, 1.0)
    side_inputs = np.array([each.side for each in evidence])
    side = fit(side_inputs[signs != 0], signs[signs != 0], shares[signs != 0])
    sided_inputs = np.column_stack([[each.sided for each in evidence], abs(side_inputs @ side)])
    sided = fit(sided_inputs, signs != 0, shares)
    return Weights(grade(lexicon, all_grams), all_grams, side.tolist(), sided.tolist())
