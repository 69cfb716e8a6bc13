"""Labelled text whose licence lets the weights that are learned from it ship."""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import nltk

from critiquing.domain import Domain, Feature
from critiquing.domain.vocabulary import Talk

WRITTEN = Path(__file__).with_name("sentences.txt")
KEPT_FOR_TESTING = ("Canon", "Nikon")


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


def any_product(examples: list[Example], lexicon: dict[str, float]) -> Domain:
    """A domain whose topics are the terms that the examples often judge."""
    counts = Counter(e.text[start:end].lower() for e in examples for start, end, _ in e.terms)
    topics = [term for term, count in counts.items() if count >= 3 and term.isalpha()]
    return Domain(
        name="products",
        noun="product",
        features={"price": Feature(label="price")},
        talk=Talk(topics=tuple(term for term in topics if term not in lexicon)),
    )
