"""Chen and Wang's engine (2013, section 3): a dependency parser, WordNet and SentiWordNet."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from statistics import fmean
from typing import Any, NamedTuple

from critiquing.domain import Domain
from critiquing.reviews import NEUTRAL
from critiquing.types import InputError
from explain.opinions.engines.base import Engine, Judgement
from explain.opinions.engines.published.spelling import correct
from explain.opinions.engines.rules.common import vocabularies
from explain.opinions.engines.rules.phrases import Phrases
from explain.opinions.opinion import Opinion, Passage
from explain.opinions.text import Plain, Span, brevity, sentences, split_words

CORPORA = ("wordnet", "sentiwordnet")
PARSER = "en_core_web_sm"

_PARTS_OF_SPEECH = {"ADJ": "a", "ADV": "r", "VERB": "v"}
_NEGATIONS = {"not", "n't", "n’t", "nt", "no", "never", "neither", "nor", "without", "hardly"}
_INTENSIFIERS = {
    **dict.fromkeys(["very", "really", "so", "too", "extremely", "super", "incredibly"], 1.5),
    **dict.fromkeys(["absolutely", "highly", "totally", "amazingly", "exceptionally"], 1.5),
    **dict.fromkeys(["slightly", "somewhat", "fairly", "bit", "little"], 0.5),
}
_NEARBY = 12  # words
_CACHED_WORDS = 2**15


class _Parsed(NamedTuple):
    doc: Any
    spans: list[Span]  # where each token stood before the sentence was cleaned


class PublishedEngine(Engine):
    name = "published"
    batch_characters = 30_000
    sources = ("engines/published/*.py", "engines/rules/phrases.py")

    def __init__(self, domain: Domain) -> None:
        super().__init__(domain)
        self._nlp, self._wordnet, self._sentiwordnet = _load_resources()
        self._seeds: Phrases[str] = Phrases()
        self._names = {
            key: (*each.words, *each.hints) for key, each in vocabularies(domain).items()
        }
        for key, names in self._names.items():
            self._seeds.add(names, key, nouns=True)
        self._counts = self._count_words()
        self._neighbours = self._find_neighbours()
        self._spell = lru_cache(_CACHED_WORDS)(self._spell_anew)
        self._group = lru_cache(_CACHED_WORDS)(self._group_anew)
        self._sentiment = lru_cache(_CACHED_WORDS)(self._sentiment_anew)

    def inputs(self) -> object:
        return self._names, self._nlp.meta["version"]

    def read(self, passages: Sequence[Passage]) -> list[list[Opinion]]:
        plains = [Plain(passage.text) for passage in passages]
        places = [(n, *span) for n, plain in enumerate(plains) for span in sentences(plain.text)]
        parsed = self._parse([plains[n].text[start:end] for n, start, end in places])
        results: list[list[Opinion]] = [[] for _ in passages]
        for (n, start, end), (doc, spans) in zip(places, parsed, strict=True):
            for key, phrase in self._features(doc):
                for word, score in self._scores(phrase.root):
                    first, last = min(phrase.start, word.i), max(phrase.end - 1, word.i)
                    cuts = (start, end, start + spans[first][0], start + spans[last][1])
                    clarity = brevity(len(doc)) * min(1.0, 0.4 + abs(score - NEUTRAL))
                    results[n].append(plains[n].opinion(key, score, cuts, clarity))
        return results

    def judge_term(self, sentence: str, start: int, end: int) -> Judgement:
        doc, spans = next(self._parse([sentence]))
        inside = [place for place, span in enumerate(spans) if span[0] < end and span[1] > start]
        scores = [score for _, score in self._scores(doc[inside[0] : inside[-1] + 1].root)]
        score = merge_scores(scores) if scores else NEUTRAL
        return Judgement(score, score >= NEUTRAL)

    def merge(self, opinions: Sequence[Opinion], stars: float | None) -> float:
        return merge_scores([opinion.score for opinion in opinions])

    def _parse(self, texts: Sequence[str]) -> Iterator[_Parsed]:
        cleaned = [self._clean(text) for text in texts]
        docs = self._nlp.pipe([doc for doc, _ in cleaned], batch_size=128)
        return (_Parsed(doc, spans) for doc, (_, spans) in zip(docs, cleaned, strict=True))

    def _clean(self, sentence: str) -> _Parsed:
        """Correct the spelling, and drop repeated punctuation."""
        from spacy.tokens import Doc

        words: list[str] = []
        spans = []
        for token in self._nlp.tokenizer(sentence.encode(errors="replace").decode()):
            word = token.text[0] if token.is_punct else token.text
            if token.is_space or (token.is_punct and words[-1:] == [word]):
                continue
            words.append(self._spell(word) if token.is_alpha and token.is_lower else word)
            spans.append((token.idx, token.idx + len(token)))
        return _Parsed(Doc(self._nlp.vocab, words=words), spans)

    def _features(self, doc: Any) -> Iterator[tuple[str, Any]]:
        """The nouns and noun phrases that are seed words, or that WordNet puts next to one."""
        seeded: set[int] = set()
        for start, end, key in self._seeds.find([token.lower_ for token in doc]):
            seeded.update(range(start, end))
            yield key, doc[start:end]
        for token in doc:
            is_candidate = token.pos_ == "NOUN" and token.i not in seeded
            if is_candidate and (group := self._group(token.lemma_.lower())):
                yield group, doc[token.i : token.i + 1]

    def _scores(self, feature: Any) -> Iterator[tuple[Any, float]]:
        """Score the words linked to a feature, neutral ones too. If none of them takes a side,
        add the nearest adjective that does, as in the 2014 paper."""
        negations = sum(token.lower_ in _NEGATIONS for token in feature.doc)
        leans = {word: lean for word in _linked(feature) if (lean := self._lean(word)) is not None}
        if not any(leans.values()):
            leans.update([(w, lean) for w in _nearby(feature) if (lean := self._lean(w))][:1])
        for word, lean in leans.items():
            lean *= (-1) ** negations
            for child in word.children:
                lean *= _INTENSIFIERS.get(child.lower_, 1)
            yield word, min(5.0, max(1.0, NEUTRAL + lean))

    def _lean(self, word: Any) -> float | None:
        return self._sentiment(word.lemma_.lower(), _PARTS_OF_SPEECH.get(word.pos_))

    def _sentiment_anew(self, lemma: str, part: str | None) -> float | None:
        """The score less 3, or None for a word that SentiWordNet lacks."""
        senses = list(self._sentiwordnet.senti_synsets(lemma, part)) if part else []
        scores = [1 * s.neg_score() + 5 * s.pos_score() + 3 * s.obj_score() for s in senses]
        return fmean(scores) - NEUTRAL if scores else None

    def _spell_anew(self, word: str) -> str:
        known = word in self._counts or self._wordnet.morphy(word)
        return word if known or not 3 < len(word) < 20 else correct(word, self._counts)

    def _group_anew(self, noun: str) -> str | None:
        senses = self._wordnet.synsets(noun, "n") if noun in self._counts else []
        return self._neighbours.get(senses[0]) if senses else None

    def _count_words(self) -> Counter[str]:
        """How often WordNet's tagged corpus has each word; function and seed words come first."""
        counts: Counter[str] = Counter()
        with self._wordnet.open("cntlist.rev") as lines:
            for sense, _, count in map(str.split, lines.read().splitlines()):
                counts[sense.partition("%")[0]] += int(count)
        top = max(counts.values())
        counts.update(dict.fromkeys(self._nlp.Defaults.stop_words | self._seeds.first_words, top))
        return counts

    def _find_neighbours(self) -> dict[Any, str]:
        """The senses whose path similarity to a seed's is at least a half, the nearest winning."""
        same, next_to = {}, {}
        for word in sorted(self._seeds.first_words):
            for _, _, key in self._seeds.find(split_words(word)):
                for sense in self._wordnet.synsets(word, "n")[:1]:
                    same[sense] = key
                    next_to.update(dict.fromkeys(sense.hypernyms() + sense.hyponyms(), key))
        return next_to | same


def merge_scores(scores: Sequence[float]) -> float:
    return sum(score**2 for score in scores) / sum(scores)


def _nearby(feature: Any) -> list[Any]:
    window = feature.doc[max(0, feature.i - _NEARBY) : feature.i + _NEARBY + 1]
    adjectives = [word for word in window if word.pos_ == "ADJ" and word.i != feature.i]
    return sorted(adjectives, key=lambda word: abs(word.i - feature.i))


def _linked(feature: Any) -> list[Any]:
    """The words that amod, nsubj, xcomp or dobj link to a feature, and their conjuncts."""
    while feature.dep_ == "compound":
        feature = feature.head
    words = [child for child in feature.children if child.dep_ == "amod"]
    while feature.dep_ == "conj" and feature.head.pos_ == feature.pos_:
        feature = feature.head
    head = feature.head
    if feature.dep_ in ("nsubj", "nsubjpass"):
        # spaCy hangs a predicate on its verb, where the paper's parser makes it the head.
        predicates = [c for c in head.children if c.dep_ in ("acomp", "attr", "advmod", "oprd")]
        words += [word for word in predicates if word.lower_ not in _INTENSIFIERS]
        words += [c for word in predicates for c in word.children if c.dep_ == "amod"]
        words.append(head)
    elif feature.dep_ in ("xcomp", "dobj"):
        words += [head, *(child for child in head.children if child.dep_ == "acomp")]
    words += [other for word in words if word.pos_ == "ADJ" for other in word.conjuncts]
    words = [word for word in words if word.lemma_ not in ("be", "have", "do")]
    return sorted(set(words), key=lambda word: word.i)


@lru_cache(maxsize=1)
def _load_resources() -> tuple[Any, Any, Any]:
    try:
        import spacy
        from nltk.corpus import sentiwordnet, wordnet

        wordnet.ensure_loaded()
        sentiwordnet.ensure_loaded()
        return spacy.load(PARSER, exclude=["ner"]), wordnet, sentiwordnet
    except (ImportError, LookupError, OSError) as error:
        raise InputError(
            "The published engine needs spaCy, NLTK and their data. "
            "Run: pip install 'recsite[published]' && recsite fetch_published_data"
        ) from error
