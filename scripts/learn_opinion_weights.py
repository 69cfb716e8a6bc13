"""Learn the default opinion engine's weights from data whose licence lets them ship.

python -m nltk.downloader opinion_lexicon pros_cons product_reviews_1 product_reviews_2
python -m scripts.learn_opinion_weights
"""

import json
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import nltk
import numpy as np
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression

from critiquing.domain import Domain, Feature
from critiquing.domain.vocabulary import Talk
from explain.opinions.engines.rules.cues import opinion_phrases, read_tone
from explain.opinions.engines.rules.engine import DefaultEngine
from explain.opinions.engines.rules.model import WEIGHTS, Evidence, Weights, grams
from explain.opinions.text import split_words

WRITTEN = Path(__file__).with_name("opinion_sentences.txt")
KEPT_FOR_TESTING = ("Canon", "Nikon")
SMALLEST_WEIGHT = 0.08
FOLDS = 3


class Example(NamedTuple):
    text: str
    terms: list[tuple[int, int, int]]  # start, end, and a sign that is 0 for no opinion
    sign: int | None  # of the whole text; None where it has both
    source: str


def corpus(name: str) -> Path:
    return Path(str(nltk.data.find(f"corpora/{name}")))


def lines(path: Path) -> list[str]:
    return path.read_text(encoding="latin-1").splitlines()


def read_lexicon() -> dict[str, float]:
    return {
        word: sign
        for name, sign in (("positive", 1), ("negative", -1))
        for word in lines(corpus("opinion_lexicon") / f"{name}-words.txt")
        if re.fullmatch("[a-z]+", word)
    }


def read_pros_and_cons() -> Iterator[Example]:
    for name, sign in (("Pros", 1), ("Cons", -1)):
        for line in lines(corpus("pros_cons") / f"Integrated{name}.txt"):
            text = re.sub("</?(Pros|Cons)>", "", line).strip()
            # "None so far" is listed as a con, but is no complaint.
            if not re.search(r"\b(none|nothing|n/a|any|yet|so far)\b", text, re.IGNORECASE):
                yield Example(text, [], sign, "pros_cons")


def read_product_reviews() -> Iterator[Example]:
    """Labelled terms; and, as holding no opinion, the same terms in sentences with no label."""
    paths = [*corpus("product_reviews_1").glob("*.txt"), *corpus("product_reviews_2").glob("*.txt")]
    for path in sorted(paths):
        if path.name.startswith((*KEPT_FOR_TESTING, "README")):
            continue
        rows = [
            (re.findall(r"([^,\[\]]+)\[([+-])\d?\]", labels), text.replace(" n't", "n't"))
            for labels, _, text in (line.partition("##") for line in lines(path))
            if text.strip()
        ]
        counts = Counter(term.strip() for labels, _ in rows for term, _ in labels)
        common = [(term, "") for term, count in counts.items() if count >= 3 and term]
        for labels, text in rows:
            terms = [
                (*found.span(), int(f"{sign}1") if sign else 0)
                for term, sign in labels or common
                if (found := re.search(rf"\b{re.escape(term.strip())}\b", text, re.IGNORECASE))
                if found[0]
            ]
            signs = {int(f"{sign}1") for _, sign in labels} or {0}
            yield Example(text, terms, signs.pop() if len(signs) == 1 else None, path.name)


def read_written() -> Iterator[Example]:
    for line in WRITTEN.read_text(encoding="utf-8").splitlines():
        if line and not line.startswith("#"):
            text, terms = "", []
            for before, term, sign in re.findall(r"([^\[]*)(?:\[(.*?)([-+=])\])?", line):
                text += before + term
                if term:
                    terms.append((len(text) - len(term), len(text), "-=+".index(sign) - 1))
            signs = {sign for _, _, sign in terms}
            yield Example(text, terms, signs.pop() if len(signs) == 1 else None, "written")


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
    counts = Counter(e.text[start:end].lower() for e in examples for start, end, _ in e.terms)
    topics = [term for term, count in counts.items() if count >= 3 and term.isalpha()]
    topics = [term for term in topics if term not in lexicon]
    domain = Domain(
        name="products",
        noun="product",
        features={"price": Feature(label="price")},
        talk=Talk(topics=tuple(topics)),
    )
    engines = [DefaultEngine(domain, Weights(grade(lexicon, fold), fold, [], [])) for fold in folds]
    for place, example in enumerate(examples):
        for start, end, sign in example.terms:
            evidence = engines[place % FOLDS].term_evidence(example.text, start, end)
            yield evidence, sign, example.source == "written"


def fit(inputs: np.ndarray, targets: np.ndarray, shares: np.ndarray) -> np.ndarray:
    model = LogisticRegression(fit_intercept=False, class_weight="balanced", max_iter=1000)
    return model.fit(inputs, targets, sample_weight=shares).coef_[0].round(3)


def main() -> None:
    lexicon = read_lexicon()
    examples = [*read_pros_and_cons(), *read_product_reviews(), *read_written()]
    *folds, all_grams = learn_grams(examples, lexicon)
    evidence, labels, written = zip(*gather_evidence(examples, lexicon, folds), strict=True)
    signs, shares = np.array(labels), np.where(written, 4.0, 1.0)
    side_inputs = np.array([each.side for each in evidence])
    side = fit(side_inputs[signs != 0], signs[signs != 0], shares[signs != 0])
    sided_inputs = np.column_stack([[each.sided for each in evidence], abs(side_inputs @ side)])
    sided = fit(sided_inputs, signs != 0, shares)
    weights = Weights(grade(lexicon, all_grams), all_grams, side.tolist(), sided.tolist())
    WEIGHTS.write_text(json.dumps(weights._asdict(), indent=0, separators=(",", ":")) + "\n")
    print(f"{len(all_grams)} n-grams, {len(signs)} terms\nside {side}\nsided {sided}")


if __name__ == "__main__":
    main()
