"""A need in the shopper's own words, as limits, priorities, topics and a critique."""

import math
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from critiquing.critiques import Move, Wish
from critiquing.domain import PRICE
from critiquing.facets import level, smallest_difference
from critiquing.preferences import LEAST_WEIGHT, MOST_WEIGHT, Aspect, Bound, Preferences
from critiquing.products import FEWEST_REVIEWS
from critiquing.ranking.matching import Sieve
from critiquing.types import InputError
from explain.needs import english
from explain.needs.lexicon import BRAND, Sense, lexicon_of
from explain.needs.reading.amounts import has_other_currency, one_each, read_limits
from explain.needs.reading.mentions import find_limits, find_places
from explain.needs.reading.moods import Moods
from explain.needs.text import Text, checked, words_of
from explain.needs.things import Thing, find_products, find_things, find_tiers
from explain.needs.topics import is_topic, topic_key, topic_label
from explain.needs.understanding import MILD_WEIGHT, Understanding
from explain.settings import Settings
from explain.snapshot import Snapshot

MOST_NEW_TOPICS = 4
FEWEST_MENTIONS = 5  # reviews that take a side, in the whole catalog
ENOUGH_MENTIONS = 40  # with fewer, a word gives way to the use that the domain lists it under
TELLING = 0.15
FEWEST_SUITED = 6
PARTICULAR = 1.0  # a name this telling, such as "OLED", asks for more than its feature
MOST_AVOIDED = 100


def understand(
    snapshot: Snapshot, settings: Settings, typed: str, about: str | None = None
) -> Understanding:
    """`about` is the product in sight, which "lighter" and "the same" are said of."""
    if not settings.own_words:
        raise InputError("A need cannot be typed here.")
    if about is not None:
        snapshot.products.row(about)
    return _Reading(snapshot.plain, settings, about).read(typed)


class _Reading:
    def __init__(self, snapshot: Snapshot, settings: Settings, about: str | None) -> None:
        self.snapshot, self.settings, self.about = snapshot, settings, about
        self.lexicon, self.products = lexicon_of(snapshot), snapshot.products
        self.limits: list[Bound] = []
        self.weights: dict[str, float] = {}
        self.implied: dict[str, float] = {}  # by a use, and so only where nothing else is said
        self.topics: dict[str, float] = {}
        self.low: dict[str, str] = {}  # by feature, "cheap" or "light" if it was said
        self.required: dict[str, list[str]] = defaultdict(list)
        self.ruled_out: dict[str, list[str]] = defaultdict(list)
        self.allowed: dict[str, list[str]] = defaultdict(list)
        self.released: dict[str, list[str]] = defaultdict(list)
        self.lifted: list[str] = []
        self.forgotten: list[str] = []
        self.unoffered: list[str] = []
        self.wishes: dict[str, Move] = {}
        self.like: str | None = None
        self.avoided: list[str] = []
        self.read_as: dict[str, str] = {}
        self.unused: list[str] = []
        self.unsaid: list[str] = []

    def read(self, typed: str) -> Understanding:
        lexicon, written = self.lexicon, words_of(checked(typed))
        meant = [lexicon.spelled(word) for word in written]
        self.read_as = {a: b for a, b in zip(written, meant, strict=True) if a != b}
        self.text = text = Text([each for word in meant for each in lexicon.standard(word)])
        self.afresh = False
        for start, end, _ in text.find(english.FRESH_STARTS):
            text.take(start, end)
            self.afresh, self.about = True, None
        self.limits += [*self._amounts(bare=False), *find_tiers(text, lexicon)]
        self.other_currency = has_other_currency(text, lexicon)
        named = list(find_products(text, lexicon))
        self.limits += self._amounts(bare=True)
        moods = Moods(text)
        named += [
            *find_limits(text, lexicon, moods.places),
            *find_places(text, lexicon, moods.places),
        ]
        things = sorted([*named, *find_things(text, lexicon, moods.places)], key=lambda t: t.start)
        spans, alike = (
            [thing[:2] for thing in things],
            [t.kind in ("choice", "range", "product") for t in things],
        )
        heard = list(zip(things, moods.of(spans, alike), strict=True))
        for thing, mood in sorted(heard, key=lambda each: not each[0].rows):
            getattr(self, f"_{thing.kind}")(thing, self._mood_for(thing, mood))
        self._keep_telling_topics()
        self.unused += [text[place] for place in text.left() if place not in moods.places]
        if self.about and moods.says("another"):
            self.avoided.append(self.about)
        if set(self.wishes.values()) - {"give_up"} or moods.says("same"):
            self.like = self.like or self.about
        return self._with_low_limits(self._understanding(dict(zip(meant, written, strict=True))))

    def _amounts(self, bare: bool) -> Iterator[Bound]:
        """ "Over $300 is fine" lifts a limit, and sets none."""
        text, earlier = self.text, set(self.text.taken)
        accepted = {s for s, _, mood in text.find(english.AFTERTHOUGHTS) if mood == "accepted"}
        for limit in read_limits(text, self.lexicon, bare=bare):
            last, earlier = max(text.taken - earlier), set(text.taken)
            is_less = self.products.domain.features[limit.feature].direction == "less"
            if accepted & {last, last + 1} and (limit.high if is_less else limit.low) is None:
                self.lifted.append(limit.feature)
            else:
                yield limit

    def _mood_for(self, thing: Thing, mood: str) -> str:
        """To accept a choice allows it. Anything else is put up with, or good as it is."""
        if thing.kind in ("choice", "range", "product"):
            return "allowed" if mood == "accepted" else mood
        if mood == "accepted":
            is_poor = thing.sense in (Sense.COMPLAINT, Sense.WORSE) or self._is_faulted(thing)
            if not (is_poor or self._follows_any(thing)):
                return "same" if self.about and thing.kind == "feature" else "mild"
        if not mood and self._follows_any(thing):
            return "indifferent"
        return {"allowed": "indifferent", "accepted": "indifferent", "also": ""}.get(mood, mood)

    def _follows_any(self, thing: Thing) -> bool:
        is_measure = thing.kind == "limit" or thing.key in self.lexicon.spreads
        return is_measure and self.text.words[thing.start - 1 : thing.start] == ["any"]

    def _understanding(self, as_typed: dict[str, str]) -> Understanding:
        def listed(words: list[str]) -> tuple[str, ...]:
            return tuple(dict.fromkeys(as_typed.get(word, word) for word in words))

        required = {
            key: [name for name in names if name not in self.ruled_out.get(key, ())]
            for key, names in self.required.items()
        }
        return Understanding(
            preferences=Preferences(
                weights=self.implied | self.weights | self.topics,
                limits=one_each(self.limits),
                required={key: tuple(dict.fromkeys(of)) for key, of in required.items() if of},
                ruled_out={key: tuple(dict.fromkeys(of)) for key, of in self.ruled_out.items()},
            ),
            like=self.like,
            wishes=tuple(
                Wish(feature=key, move=move) for key, move in self.wishes.items() if self.like
            ),
            avoided=tuple(dict.fromkeys(self.avoided)),
            afresh=self.afresh,
            allowed={key: tuple(names) for key, names in self.allowed.items()},
            released={key: tuple(names) for key, names in self.released.items()},
            lifted=tuple(dict.fromkeys(self.lifted)),
            forgotten=tuple(self.forgotten),
            unoffered=tuple(dict.fromkeys(self.unoffered)),
            other_currency=self.other_currency,
            read_as={
                a: b for a, b in self.read_as.items() if b not in (*self.unused, *self.unsaid)
            },
            unused=listed([*self.unsaid, *self.unused]),
            unsaid=listed(self.unsaid) if self.settings.shows_opinions else (),
        )

    def _with_low_limits(self, heard: Understanding) -> Understanding:
        """Without a number, "cheap" means the cheapest third of what meets the rest of the need."""
        stated, products, assumed = heard.preferences, self.products, {}
        numbered = {limit.feature for limit in stated.limits} | {PRICE * self.other_currency}
        for key in sorted(self.low.keys() - numbered):
            values = level(products, key, "value")
            among = Sieve(products, heard.preferences, ()).allowed & ~np.isnan(values)
            for tally in map(self.snapshot.tally, self.topics):
                suited = among & (tally.positive >= FEWEST_REVIEWS) & (tally.standing > 0)
                among = suited if suited.sum() >= FEWEST_SUITED else among
            if among.any() and products.has_values[products.domain.column(key)]:
                most = float(np.quantile(values[among], 1 / 3, method="higher"))
                step = 10 ** math.floor(math.log10(max(most, 1)) - 1)
                limit = Bound(feature=key, high=round(math.ceil(most / step - 1e-9) * step, 3))
                stated = stated.updated(Preferences(limits=(limit,)))
                assumed[key] = self.low[key]
        return heard.model_copy(update={"preferences": stated, "assumed": assumed})

    def _leave(self, thing: Thing) -> None:
        self.unused.append(" ".join(self.text.words[thing.start : thing.end]))

    def _unknown(self, thing: Thing, mood: str) -> None:
        self._leave(thing)

    def _product(self, thing: Thing, mood: str) -> None:
        ids = [self.products.ids[row] for row in thing.rows[:MOST_AVOIDED]]
        if mood == "negated":
            self.avoided += ids
        elif self.like is None and mood not in ("indifferent", "allowed"):
            self.like = self.about = ids[0]
        else:
            self._leave(thing)

    def _range(self, thing: Thing, mood: str) -> None:
        brand = self.products.choices[BRAND][thing.rows[0]]
        if mood not in ("negated", "past", "same"):
            self._choose(BRAND, brand, mood)
        if mood not in ("indifferent", "allowed"):
            self._product(thing, mood)

    def _choice(self, thing: Thing, mood: str) -> None:
        is_offered = (thing.key, thing.name) in self.lexicon.offered
        is_owned = self.text.words[thing.start - 1 : thing.start] in (["my"], ["our"])
        if is_owned or mood == "past":
            self._leave(thing)
        elif is_offered:
            self._choose(thing.key, thing.name, mood)
        else:
            self._leave(thing)
            self.unoffered.append(thing.key)

    def _choose(self, key: str, name: str, mood: str) -> None:
        sides = {"negated": self.ruled_out, "indifferent": self.released, "allowed": self.allowed}
        sides.get(mood, self.required)[key].append(name)
        if mood == "also":
            self.allowed[key].append(name)

    def _limit(self, thing: Thing, mood: str) -> None:
        before = [w for w in self.text.words[: thing.start] if w not in english.BEFORE_LIMITS]
        is_denied = mood == "negated" and not english.NEGATIONS.isdisjoint(before[-1:])
        if mood == "indifferent" or (is_denied and self.text.words[thing.start] != "money"):
            self.lifted.append(thing.key)
        elif thing.key == PRICE and mood in ("less", "too"):
            self._ask(PRICE)
        elif thing.key == PRICE and mood != "more":
            self.implied[PRICE] = MILD_WEIGHT
        else:
            self._leave(thing)

    def _feature(self, thing: Thing, mood: str) -> None:
        key, sense, words = thing.key, thing.sense, self.text.words[thing.start : thing.end]
        is_fault = sense is Sense.COMPLAINT or self._is_faulted(thing)
        is_comparative = sense is Sense.BETTER or any(map(english.plain_form, words))
        if mood == "past" and not is_fault:
            self._leave(thing)
        elif mood == "indifferent" or (
            mood == "negated" and not is_fault and sense is not Sense.WORSE
        ):
            self.weights[key] = LEAST_WEIGHT
            self.forgotten += [thing.name] if thing.name else []
            if mood == "indifferent" or self.products.domain.features[key].direction == "yes_no":
                self.lifted.append(key)
            if self.about:
                self.wishes[key] = "give_up"
        elif sense is Sense.WORSE and mood != "negated":
            self._less_of(key)
        elif sense is Sense.COMPLAINT and mood not in ("negated", "less", "too", "past"):
            self._topic(thing._replace(key=""), mood)  # a "blurred" background is wanted
        elif sense is Sense.BETTER and self.products.domain.features[key].direction == "yes_no":
            self.weights[key] = MILD_WEIGHT if mood == "mild" else MOST_WEIGHT
            if mood != "mild" and self.products.has_values[self.products.domain.column(key)]:
                self.limits.append(Bound(feature=key, low=1))
        elif sense is Sense.HINT and not mood and not self._is_praised(thing):
            if key == PRICE:
                self.implied[key] = MILD_WEIGHT
        elif mood == "same":
            self._ask(key, keep=True)
        elif mood in ("more", "less", "too") or (is_comparative and mood != "negated"):
            self._ask(key, ("opinion",) if self._is_better(thing) else ("value", "opinion"))
        else:
            self._prioritise(thing, mood)

    def _prioritise(self, thing: Thing, mood: str) -> None:
        feature, name = self.products.domain.features[thing.key], thing.name
        self.weights[thing.key] = weight = MILD_WEIGHT if mood == "mild" else MOST_WEIGHT
        low = english.plain_form(feature.less)
        if low and not mood and name.startswith(low):
            self.low[thing.key] = name
        is_other_name = thing.sense is Sense.NAME and name.rstrip("s") not in feature.label.lower()
        is_discussed = is_other_name and self._mentions(name) >= FEWEST_MENTIONS
        if is_discussed and self.snapshot.tally(topic_key(name)).telling >= PARTICULAR:
            self.topics[topic_key(name)] = weight

    def _is_better(self, thing: Thing) -> bool:
        """ "A better screen" is not a bigger one."""
        return (
            self.text.words[thing.start - 1] in ("better", "nicer")
            and thing.sense is not Sense.BETTER
        )

    def _is_faulted(self, thing: Thing) -> bool:
        """As in "no noise", "not a small room" and "no wifi problems"."""
        beside = self.text.words[max(0, thing.start - 1) : thing.end + 1]
        faults = self.lexicon.faults.get(thing.key, set())
        return any(english.tone(w) < 0 or w in faults for w in beside if w not in english.NEGATIONS)

    def _is_praised(self, thing: Thing) -> bool:
        return any(
            english.tone(w) > 0 for w in self.text.words[max(0, thing.start - 2) : thing.start]
        )

    def _ask(
        self, key: str, aspects: tuple[Aspect, ...] = ("value", "opinion"), keep: bool = False
    ) -> None:
        """A critique where the product in sight can be compared with, and otherwise a priority."""
        for on in (*aspects, "value"):
            if (on == "value" or self.settings.shows_opinions) and not math.isnan(
                self._level(key, on)
            ):
                self.wishes[key] = (
                    "keep" if keep else "improve_value" if on == "value" else "improve_opinion"
                )
                return
        if not keep:
            self.weights[key] = MOST_WEIGHT

    def _level(self, key: str, on: Aspect) -> float:
        if self.about is None:
            return math.nan
        return float(level(self.products, key, on)[self.products.row(self.about)])

    def _less_of(self, key: str) -> None:
        """The way that the domain does not call better, as in "a smaller screen"."""
        feature, current = self.products.domain.features[key], self._level(key, "value")
        self.weights[key] = LEAST_WEIGHT
        if math.isnan(current) and key in self.lexicon.spreads:
            current = self.lexicon.spreads[key][1]
        if not math.isnan(current):
            step = smallest_difference(feature, current)
            end = (
                {"high": max(0, current - step)}
                if feature.direction == "more"
                else {"low": current + step}
            )
            self.limits.append(Bound(feature=key, **end))

    def _topic(self, thing: Thing, mood: str) -> None:
        is_fault = self._is_faulted(thing)
        if mood == "indifferent" and thing.name:
            self.forgotten.append(thing.name)
            if choice := self.lexicon.choice(thing.name.split()):
                self._choose(*choice, mood)
        elif mood == "negated" and thing.name and not is_fault:
            self.forgotten.append(thing.name)
            (self._feature if thing.key else self._unknown)(thing, mood)
        elif not thing.name or (mood == "past" and not is_fault):
            self._leave(thing)
        elif thing.name in english.SIZES or (
            english.tone(thing.name) < 0 and not mood and not self.lexicon.use([thing.name])
        ):
            self._leave(thing)  # it is not plain what is "large" or "slow"
        else:
            self._want(thing, mood)

    def _want(self, thing: Thing, mood: str) -> None:
        """A topic, and the features that it calls for, which lead where reviews say too little."""
        name = thing.name
        weight = MILD_WEIGHT if mood == "mild" else MOST_WEIGHT
        use = self.lexicon.use(name.split())
        matters = self.lexicon.called_for(name.split())
        is_rare = use != name and self._mentions(name) < ENOUGH_MENTIONS
        if use and is_rare and self._mentions(use) >= FEWEST_MENTIONS:
            self.read_as[name], name = use, use
        if self._mentions(name) >= FEWEST_MENTIONS:
            self.implied = dict.fromkeys(matters, MILD_WEIGHT) | self.implied
            self.topics[key := topic_key(name)] = weight
            if mood in ("more", "less", "too") and self._is_judged_on(key):
                self.wishes[key] = "improve_opinion"
        elif matters:
            self.implied |= dict.fromkeys(matters, weight)
        elif self.settings.rank_with_reviews and name.replace(" ", "").isalpha():
            self.unsaid.append(name)
        else:
            self._leave(thing)

    def _mentions(self, name: str) -> int:
        key = topic_key(name)
        can_be = is_topic(key) and key not in self.products.domain.features
        return (
            self.snapshot.tally(key).count.sum()
            if can_be and self.settings.rank_with_reviews
            else 0
        )

    def _is_judged_on(self, topic: str) -> bool:
        """Whether the product in sight has an opinion on a topic that could be bettered."""
        if not (self.about and self.settings.shows_opinions):
            return False
        return self.snapshot.tally(topic).count[self.products.row(self.about)] >= FEWEST_REVIEWS

    def _keep_telling_topics(self) -> None:
        """A topic in which products hardly differ matters less, and is the first to go."""
        telling = {key: self.snapshot.tally(key).telling for key in self.topics}
        ranked = sorted(telling, key=lambda key: (key not in self.wishes, -telling[key]))
        for key in ranked[MOST_NEW_TOPICS:]:
            self.unused.append(topic_label(key))
            del self.topics[key]
            self.wishes.pop(key, None)
        for key in ranked[1:MOST_NEW_TOPICS]:
            if telling[key] < TELLING:
                self.topics[key] = MILD_WEIGHT
