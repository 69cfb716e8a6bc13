"""What a catalog's reviewers use their products for, and needs that show how to ask."""

import numpy as np

from critiquing.cache import cached
from critiquing.domain import PRICE
from critiquing.facets import level
from explain.needs import english
from explain.needs.lexicon import Sense, lexicon_of
from explain.needs.topics import Tally, is_topic, topic_key, topic_label
from explain.snapshot import Snapshot

CANDIDATES, MOST_USES = 40, 24
FEWEST_PURPOSES, PURPOSE_SHARE = 5, 0.06  # of the times that its stem is written, after "for"
FEWEST_SUPPORTERS, APPROVAL = 10, 0.7


@cached()
def common_uses(snapshot: Snapshot) -> dict[str, Tally]:
    """Of a plain snapshot, by topic: the domain's uses, and the words that follow "for"."""
    lexicon, index = lexicon_of(snapshot), snapshot.index
    found = {name: name for name in snapshot.products.domain.uses}
    written = np.diff(index.firsts)[index.stem_of]
    is_purpose = index.purposes >= np.maximum(FEWEST_PURPOSES, PURPOSE_SHARE * written)
    for place in np.argsort(-index.purposes * is_purpose, kind="stable")[:CANDIDATES]:
        word = index.words[place].decode()
        senses = {meaning.sense for *_, meaning in lexicon.phrases.find([word])} - {Sense.HINT}
        is_other = word in english.FILLERS or word in english.NO_USES or english.is_adjective(word)
        if (
            is_purpose[place]
            and word.isalpha()
            and not (senses or is_other or lexicon.choice([word]))
        ):
            found.setdefault(lexicon.use([word]) or index.stem(word), word)
    tallies = {key: snapshot.tally(key) for key in filter(is_topic, map(topic_key, found.values()))}
    return {
        key: tally
        for key, tally in sorted(tallies.items(), key=lambda each: -each[1].positive.sum())[
            :MOST_USES
        ]
        if tally.positive.sum() >= max(FEWEST_SUPPORTERS, APPROVAL * tally.count.sum())
    }


def examples(snapshot: Snapshot, count: int = 4) -> tuple[str, ...]:
    """Needs to try, from the uses in which products differ most. None without reviews."""
    return _examples(snapshot.plain)[:count]


@cached()
def _examples(snapshot: Snapshot) -> tuple[str, ...]:
    uses, named = common_uses(snapshot), snapshot.products.domain.uses

    def merit(key: str) -> tuple[bool, float]:
        """The domain's names for uses read best."""
        return topic_label(key) in named, min(uses[key].telling, 1) * np.sqrt(
            uses[key].positive.sum()
        )

    keys = sorted(uses, key=merit, reverse=True)
    return tuple(
        f"For {topic_label(key)}{_budget(snapshot, key) if place % 2 == 0 else ''}"
        for place, key in enumerate(keys)
    )


def _budget(snapshot: Snapshot, key: str) -> str:
    """A round figure that most of those who are content with it for this use kept within."""
    from babel.numbers import get_currency_symbol

    if PRICE not in lexicon_of(snapshot).spreads:
        return ""
    paid = np.repeat(level(snapshot.products, PRICE, "value"), snapshot.tally(key).positive)
    if not (paid > 0).any():
        return ""
    usual = np.quantile(paid[paid > 0], 0.75)
    step = max(1, 10 ** np.floor(np.log10(usual)) / 2)
    sign = get_currency_symbol(snapshot.wording.currency, "en")
    return f", under {sign if sign in english.MONEY else ''}{np.ceil(usual / step) * step:,.0f}"
