"""Sentences that people labelled, split once into a part to tune on and a part to report on."""

import re
import zlib
from statistics import fmean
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
    """SemEval-2014's terms. Its files overlap with each other and with SemEval-2016's."""
    name = "test" if part == "report" else "train"
    hidden = set() if part == "report" else _reported(folder)
    return [
        Term(text, int(term.get("from")), int(term.get("to")), SIGNS[term.get("polarity")])
        for sentence in ElementTree.parse(folder / f"semeval14-laptops-{name}.xml").iter("sentence")
        if _key(text := sentence.findtext("text")) not in hidden
        for term in sentence.iter("aspectTerm")
        if term.get("polarity") in SIGNS
    ]


def semeval_pairs(folder, part):
    """SemEval-2016's sentences, each with its (feature, sign) pairs for or against."""
    hidden = set() if part == "report" else _reported(folder)
    return [(text, pairs) for text, pairs in _reviews(folder, part) if _key(text) not in hidden]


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


def side_accuracy(engine, terms):
    """How often an engine that must choose a side chooses the labelled one."""
    sided = [term for term in terms if term.sign]
    return fmean(found.favourable == (term.sign > 0) for term, found in _judged(engine, sided))


def class_accuracy(engine, terms):
    return fmean(side(found.score) == term.sign for term, found in _judged(engine, terms))


def pair_scores(engine, sentences, signs=(1, -1)):
    """The F1, precision and recall of the (feature, sign) pairs that `opinions` would print."""
    right = claimed = labelled = 0
    for (_, gold), found in zip(
        sentences, engine.mine([text for text, _ in sentences]), strict=True
    ):
        scores = engine.summarise(found).items()
        pairs = {(key, side(score)) for key, (score, _) in scores}
        pairs = {(key, sign) for key, sign in pairs if sign in signs and key in FEATURES.values()}
        right += len(pairs & gold)
        claimed += len(pairs)
        labelled += sum(sign in signs for _, sign in gold)
    return 2 * right / (claimed + labelled), right / claimed, right / labelled


def side(score):
    return (score > 3) - (score < 3)


def _judged(engine, terms):
    return zip(terms, engine.judge_terms([term[:3] for term in terms]), strict=True)


def _reported(folder):
    return {_key(row[0]) for row in [*semeval_terms(folder, "report"), *_reviews(folder, "report")]}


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
