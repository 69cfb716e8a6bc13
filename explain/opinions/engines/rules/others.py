"""The parts of a sentence that speak of other products than the one reviewed."""

from collections.abc import Sequence

from explain.opinions.engines.rules import english
from explain.opinions.engines.rules.mentions import IMPLIED, SUBJECTS, Kind, Mention
from explain.opinions.engines.rules.phrases import Phrases

_OURS = frozenset(["this", "these", "now", "new", ";", ":", "mine"])
_YARDSTICKS = english.COMPARISONS | {"replace", "replaced", "replacement", "replaces", "upgrade"}
_YARDSTICKS |= {"upgraded", "from", "over", "to", "as", "like", "beats", "of", "for", "against"}
_TIMES = frozenset(["hour", "day", "week", "month", "year", "hours", "days", "weeks", "months"])
_LEADS = english.PAUSES | english.CONTRASTS | {"", "had", "that", "owned"}
_COMPARISON_ENDS = english.STOPS | {"and", "this"}
_OWNING = english.LINKS - {"for"}
_YARDSTICK_ENDS = english.PAUSES | english.CONTRASTS | _OURS
_BEFORE_NAMES = english.DETERMINERS | english.GENERIC | english.DEGREES - {"as"} | {"more", "less"}


def with_rivals(
    words: Sequence[str], mentions: list[Mention], rivals: Phrases[None]
) -> list[Mention]:
    """Add other products' names. A word that the domain knows is none, nor is a part's maker."""
    parts = {mention.start for mention in mentions if mention.kind is Kind.TOPIC}
    named = [
        Mention(start, end, Kind.NAMED_RIVAL, "")
        for start, end, _ in rivals.find(words)
        if end not in parts and not any(m.start < end and start < m.end for m in mentions)
    ]
    return sorted(mentions + named) if named else mentions


def about_others(words: Sequence[str], mentions: list[Mention]) -> set[int]:
    """The places of words that speak of another product: "my old one was blurry"."""
    places: set[int] = set()
    for place, word in enumerate(words):
        if word in english.COMPARISONS and _compares_products(words, place):
            places.update(range(place + 1, _until(words, place, _COMPARISON_ENDS)))
    compared = set(places)
    named = {mention.start for mention in mentions if mention.kind is Kind.NAMED_RIVAL}
    for name in (*named, *_other_products(words, mentions)):
        if name in compared and name in named and "which" not in words[name:]:
            continue
        start = _phrase_start(words, name, mentions, name in named)
        before = words[start - 1] if start else ""
        owned = [m for m in mentions if m.end == start - 1 and m.kind in SUBJECTS]
        if owned and before in _OWNING:
            places.update(range(owned[0].start, _return(words, name)))
        elif before in _YARDSTICKS or (before in english.LINKS and name in named):
            clause = next((p for p in range(name, len(words)) if words[p] in ("which", "that")), 0)
            pause = _until(words, name, _YARDSTICK_ENDS)
            places.update(range(start, _return(words, name) if 0 < clause - name < 7 else pause))
        elif before in _LEADS or name in named:
            places.update(range(start, _return(words, name)))
    return places


def _compares_products(words: Sequence[str], place: int) -> bool:
    """Not as in "other than that" or "less than a month later"."""
    before, after = words[place - 1 : place], words[place + 1 : place + 3]
    is_amount = any(word[0].isdigit() or word in _TIMES for word in after)
    return before != ["other"] and not (before in (["less"], ["more"]) and is_amount)


def _phrase_start(words: Sequence[str], start: int, mentions: list[Mention], is_name: bool) -> int:
    """Where "my much heavier Arvo X1" begins, from the place of its name."""
    adjectives = {m.start for m in mentions if m.kind in IMPLIED and m.end == m.start + 1}
    if is_name and start > 1 and words[start - 2] in english.DETERMINERS:
        start -= words[start - 1] not in english.FUNCTION_WORDS
    while start and (words[start - 1] in _BEFORE_NAMES or start - 1 in adjectives):
        start -= 1
    return start


def _other_products(words: Sequence[str], mentions: list[Mention]) -> list[int]:
    starts = [
        mention.start
        for mention in mentions
        if mention.kind is Kind.RIVAL and words[mention.start - 1] not in ("this", "a")
    ]
    products = {mention.start for mention in mentions if mention.kind is Kind.PRODUCT}
    starts += [
        start
        for start in products
        if words[start].endswith("s")
        and not english.GENERIC.isdisjoint(words[max(0, start - 2) : start])
    ]
    if english.EARLIER.isdisjoint(words):
        return starts
    subjects = {mention.start for mention in mentions if mention.kind in SUBJECTS}
    for place, word in enumerate(words):
        is_remark = not english.REACTIONS.isdisjoint(
            words[place + 1 : place + 3]
        )  # "my other gripe"
        if word in english.EARLIER and place + 1 not in subjects and not is_remark:
            is_owned = place > 0 and words[place - 1] in ("my", "our") and word != "last"
            is_named = any(
                ahead in products and english.FUNCTION_WORDS.isdisjoint(words[place + 1 : ahead])
                for ahead in range(place + 1, place + 4)
            )
            is_earlier = place == 1 and words[0] == "the" and word in ("old", "older", "previous")
            if is_owned or is_named or is_earlier:
                starts.append(place)
    return starts


def _return(words: Sequence[str], start: int) -> int:
    """Where the talk comes back to this product. In "it was good but broke", it does not."""
    for place in range(start + 1, len(words)):
        turns = words[place] in english.CONTRASTS and not english.FUNCTION_WORDS.isdisjoint(
            set(words[place + 1 : place + 2]) - english.VERBS
        )
        if turns or words[place] in _OURS:
            return place
    return len(words)


def _until(words: Sequence[str], start: int, ends: frozenset[str]) -> int:
    return next((p for p in range(start + 1, len(words)) if words[p] in ends), len(words))
