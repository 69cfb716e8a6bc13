"""What words mean in one catalog: its features, units, choices and products."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from enum import Enum, auto
from functools import cache
from typing import NamedTuple

import numpy as np

from critiquing.cache import cached
from critiquing.domain import Domain
from critiquing.domain.patterns import compiled
from critiquing.facets import level
from explain.needs import english
from explain.needs.text import words_of
from explain.opinions.engines.published.spelling import correct
from explain.opinions.engines.rules import common
from explain.opinions.engines.rules.phrases import Phrases, plural
from explain.snapshot import Snapshot

BRAND = "brand"
NAMING_WORDS = 8  # of a product's name; the rest describes it
OWN_MENTIONS = 0.75  # of a range's name, in the reviews of its brand
TIMES_CHANCE = 5
SHORTEST_CORRECTED, FEWEST_SPELLINGS = 4, 3
TIMES_A_SLIP, SHORTEST_SOUNDED = 100, 6  # how much commoner the right word is; letters
_CODE = re.compile(r"(?=.*\d)(?=.*[a-z]).{2,}")
_SUFFIX = re.compile(r"(?<=\d)[a-z]+$")


class Sense(Enum):
    """What a phrase does for a feature."""

    BETTER = auto()  # asks for a better value: "cheaper"
    WORSE = auto()  # or for the other way: "smaller screen"
    NAME = auto()
    PRAISE = auto()
    COMPLAINT = auto()
    HINT = auto()
    OTHER = auto()  # only looks like it: "natural light"
    PRODUCT = auto()  # names the whole product, or a rival kind


class Meaning(NamedTuple):
    sense: Sense
    feature: str = ""


class Lexicon:
    def __init__(self, snapshot: Snapshot) -> None:
        self.products = products = snapshot.products
        self.domain, self.index = products.domain, snapshot.index
        names, self.currency, units = snapshot.wording
        self.phrases = _feature_phrases(self.domain)
        # The least, the middle and the greatest value of each feature that is a number.
        self.spreads: dict[str, list[float]] = {
            key: np.nanpercentile(values, (0, 50, 100)).tolist()
            for key in self.domain.keys
            if self.domain.features[key].direction != "yes_no"
            if not np.isnan(values := level(products, key, "value")).all()
        }
        # For each unit, what one of it is in each feature that it can measure.
        self.units: dict[str, dict[str, float]] = defaultdict(dict)
        for key in self.spreads:
            for unit, factor in units.get(key, {}).items():
                self.units[" ".join(words_of(unit))][key] = factor
        self.units = {unit: factors for unit, factors in self.units.items() if unit}
        self.choices = {
            spelling: (key, name)
            for key in self.domain.choice_keys
            for name in filter(None, dict.fromkeys(products.choices[key]))
            for spelling in _spellings(name)
        }
        self.offered = set(self.choices.values())
        self.faults = {
            key: set("|".join(vocabulary.bad).split("|"))
            for key, vocabulary in common.vocabularies(self.domain).items()
        }
        self._uses = {
            self.stems(words_of(phrase)): name
            for name, use in self.domain.uses.items()
            for phrase in (*use.words, name)
        }
        self._read_names(names)
        own = {*self.choices, *self.phrases.first_words, *self._ranges}
        own |= {word for use in self.domain.uses.values() for word in use.words}
        written = {w: n for w, n in self.index.frequencies.items() if n >= FEWEST_SPELLINGS}
        # A slip for one of the catalog's own words is likelier than any other.
        self._known = written | {word: 10 * (written.get(word, 0) + 100) for word in own}
        self._known |= dict.fromkeys([*english.CUE_WORDS, *english.FILLERS], 1000)
        self._known |= dict.fromkeys([*self.units, *self.codes], 0)
        self._own = own | english.CUE_WORDS | english.FILLERS
        self._undoubled = {_undoubled(name): name for name in self.choices}

    def _read_names(self, names: Sequence[str]) -> None:
        self.names = [words_of(name)[: 2 * NAMING_WORDS] for name in names]
        brands = self.products.choices.get(BRAND) or ["".join(name[:1]) for name in self.names]
        self.makers = np.array(brands)
        self.codes: dict[str, list[int]] = defaultdict(list)
        self._ranges: dict[str, list[int]] = defaultdict(list)
        joined = cache(lambda word: "".join(words_of(word)))
        for row, name in enumerate(names):
            words = list(map(joined, re.findall(r"[^\W_]+", name)[:NAMING_WORDS]))
            for code in set(_codes(words)):
                self.codes[code].append(row)
            for word in {word for word in words if word.isalpha() and len(word) > 2}:
                self._ranges[word].append(row)

    def use(self, words: Sequence[str]) -> str | None:
        """The domain's name for the use that these words speak of."""
        return self._uses.get(self.stems(words))

    def called_for(self, words: Sequence[str]) -> list[str]:
        """The features that a topic's words hint at, and those that matter to its use."""
        use = self.use(words)
        hinted = [m.feature for *_, m in self.phrases.find(words) if m.sense is Sense.HINT]
        keys = (*hinted, *(self.domain.uses[use].matters if use else ()))
        return [key for key in keys if key in self.domain.keys]

    def stems(self, words: Sequence[str]) -> tuple[str, ...]:
        return tuple(map(self.index.stem, words))

    def is_in_name(self, word: str, row: int) -> bool:
        return word in self.names[row] or self.choice([word]) == (BRAND, self.makers[row])

    def is_plausible(self, key: str, value: float) -> bool:
        low, high = self.domain.features[key].range or (0, np.inf)
        return low <= value <= high

    def choice(self, words: list[str]) -> tuple[str, str] | None:
        """The feature and the value that the words name. It may be one that no product has."""
        return self.choices.get("".join(words)) or self._by_pattern(" ".join(words)) or None

    @cached(most=20_000)
    def _by_pattern(self, written: str) -> tuple[str, str] | tuple[()]:
        for key in self.domain.choice_keys:
            feature = self.domain.features[key]
            for name, pattern in feature.reading.choices.items():
                if compiled(pattern, owner=feature.label).fullmatch(written):
                    return key, name
        return ()

    def range_named(self, word: str, is_name: bool) -> list[int]:
        """The rows of a maker's range, such as MacBook, whose name is no ordinary word.

        Less evidence is needed if the domain says that the word is a name for the product.
        """
        rows = self._ranges.get(word) or self._ranges.get(word.removesuffix("s"), [])
        if BRAND not in self.products.choices or len(set(self.makers[rows])) != 1:
            return []
        makers = self.makers[self.index.product[self.index.mentions([word]).reviews]]
        maker, reviews = self.makers[rows[0]], self.products.opinions.reviews
        chance = reviews[self.makers == maker].sum() / max(reviews.sum(), 1)
        share = min(OWN_MENTIONS, TIMES_CHANCE * chance) if is_name else OWN_MENTIONS
        is_own = np.sum(makers == maker) >= share * len(makers)
        return rows if is_own and len(rows) + len(makers) > 1 else []

    def standard(self, word: str) -> list[str]:
        """ "Quieter" as "more quiet", where only that is known."""
        plain = english.plain_form(word)
        is_known = word in self.phrases.first_words or word in english.CUE_WORDS
        return ["more", plain] if plain and not is_known else [word]

    def spelled(self, word: str) -> str:
        """The word that was meant: this one, unless nobody writes it and one like it is known."""
        if not (word.isascii() and word.isalpha()) or not SHORTEST_CORRECTED <= len(word) < 20:
            return word
        if name := self._undoubled.get(_undoubled(word)):
            return name
        if english.tone(word) or self.use([word]):
            return word
        if word in self._known:
            return self._common_slip(word) or word
        meant = correct(word, self._known)
        if meant[0] != word[0] or len(meant) < SHORTEST_CORRECTED:
            return word
        is_rare = self._known.get(meant, 0) < 1000 and (
            len(word) < 6 or word in self.index.frequencies
        )
        return word if is_rare else meant

    def _common_slip(self, word: str) -> str | None:
        """Reviewers slip too: in the product's noun, and in the vowels of a feature's name."""
        written, noun = self.index.frequencies, self.domain.noun
        meant = correct(word, written)
        if word in self._own or written.get(meant, 0) < TIMES_A_SLIP * written.get(word, np.inf):
            return None
        is_name = self.phrases.meaning(meant, Meaning(Sense.OTHER)).sense is Sense.NAME
        sounds_alike = len(word) >= SHORTEST_SOUNDED and _consonants(word) == _consonants(meant)
        return meant if meant in (noun, plural(noun)) or (is_name and sounds_alike) else None


@cached()
def lexicon_of(snapshot: Snapshot) -> Lexicon:
    return Lexicon(snapshot)


def _spellings(name: str) -> tuple[str, str]:
    joined = "".join(words_of(name))
    return joined, plural(joined)


def _undoubled(word: str) -> str:
    return re.sub(r"(.)\1", r"\1", word) if len(word) > SHORTEST_CORRECTED else word


def _consonants(word: str) -> str:
    return re.sub("[aeiou]", "", _undoubled(word))


def _codes(words: list[str]) -> Iterator[str]:
    """How people write a model's code: "ts5k" as "ts5" too, and "elph 330" as one word."""
    for word, following in zip(words, [*words[1:], ""], strict=True):
        for written in (word, word + following):
            if not written.isalpha():
                yield from filter(_CODE.fullmatch, (written, _SUFFIX.sub("", written)))


def _feature_phrases(domain: Domain) -> Phrases[Meaning]:
    """Of two meanings of one phrase, the first that is added stands."""
    phrases: Phrases[Meaning] = Phrases()

    def add(written: Sequence[str], sense: Sense, key: str = "") -> None:
        phrases.add(
            written, Meaning(sense, key), nouns=sense not in (Sense.PRAISE, Sense.COMPLAINT)
        )

    def literal(*texts: str) -> list[str]:
        return [" ".join(filter(str.isalnum, words_of(text))) for text in texts]

    vocabularies = common.vocabularies(domain)
    for key in domain.keys:
        feature = domain.features[key]
        if feature.direction in ("more", "less"):
            better, worse = (feature.more, feature.less)[
                :: 1 if feature.direction == "more" else -1
            ]
            add(literal(better), Sense.BETTER, key)
            add(literal(worse), Sense.WORSE, key)
        elif feature.direction == "yes_no":
            add(literal(feature.more), Sense.BETTER, key)
        add([*literal(feature.label), *vocabularies[key].words], Sense.NAME, key)
    for key, vocabulary in vocabularies.items():
        add(vocabulary.praise, Sense.PRAISE, key)
        add(vocabulary.complaints, Sense.COMPLAINT, key)
        add(vocabulary.hints, Sense.HINT, key)
    add([*literal(domain.name), *common.product_names(domain), *domain.talk.rivals], Sense.PRODUCT)
    add(common.topics(domain), Sense.OTHER)
    return phrases
