"""Sentences that people labelled, split once into a part to tune on and a part to report on."""

import re
import zlib
from typing import NamedTuple
from xml.etree import ElementTree

SIGNS = {"positive": 1, "neutral": 0, "negative": -1}
FEATURES = {
    "BATTERY": "battery",
    "DISPLAY": "screen",
    "KEYBOARD": "keyboard",
    "MOUSE": "keyboard",
    "HARD_DISC": "storage",
    "MEMORY": "memory",
    "LAPTOP#PRICE": "price",
    "LAPTOP#PORTABILITY": "weight",
}


class Term(NamedTuple):
    sentence: str
    start: int
    end: int
    sign: int


def semeval_terms(folder, part):
    """SemEval-2014's terms. Those to tune on leave out SemEval-2016's reviews to report on."""
    name = "test" if part == "report" else "train"
    hidden = set() if part == "report" else {_key(text) for text, _ in _reviews(folder, "report")}
    return [
        Term(text, int(term.get("from")), int(term.get("to")), SIGNS[term.get("polarity")])
        for sentence in ElementTree.parse(folder / f"semeval14-laptops-{name}.xml").iter("sentence")
        if _key(text := sentence.findtext("text")) not in hidden
        for term in sentence.iter("aspectTerm")
        if term.get("polarity") in SIGNS
    ]


def semeval_pairs(folder, part):
    """SemEval-2016's sentences, each with its (feature, sign) pairs for or against."""
    hidden = {_key(term.sentence) for term in semeval_terms(folder, "report")}
    return [
        (text, pairs)
        for text, pairs in _reviews(folder, part)
        if part == "report" or _key(text) not in hidden
    ]


def camera_terms(folder):
    """The terms of Hu and Liu's four cameras that stand in their sentence."""
    terms = []
    for path in sorted(folder.glob("huliu-*-*.txt")):
        for line in path.read_text(encoding="latin-1").splitlines():
            labels, _, sentence = line.partition("##")
            for term, sign in re.findall(r"([^,\[\]]+)\[([+-])\d?\]", labels):
                if found := re.search(rf"\b{re.escape(term.strip())}\w*", sentence, re.IGNORECASE):
                    terms.append(Term(sentence, *found.span(), int(f"{sign}1")))
    return terms


def _reviews(folder, part):
    for review in ElementTree.parse(folder / "semeval16-laptops-train.xml").iter("Review"):
        if ("tune", "report")[zlib.crc32(review.get("rid").encode()) % 2] == part:
            for sentence in review.iter("sentence"):
                if not sentence.get("OutOfScope"):
                    yield sentence.findtext("text"), set(_pairs(sentence))


def _pairs(sentence):
    for opinion in sentence.iter("Opinion"):
        category, sign = opinion.get("category"), SIGNS.get(opinion.get("polarity"))
        feature = FEATURES.get(category) or FEATURES.get(category.partition("#")[0])
        if feature and sign:
            yield feature, sign


def _key(text):
    return re.sub(r"\W+", "", text.lower())
