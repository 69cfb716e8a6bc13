"""What was stated before, less what later words take back, and with what they add."""

from collections.abc import Callable, Iterable

from critiquing.preferences import Choices, Preferences
from explain.needs.lexicon import Lexicon, lexicon_of
from explain.needs.topics import topic_label
from explain.needs.understanding import MILD_WEIGHT, Understanding
from explain.snapshot import Snapshot


def revised(snapshot: Snapshot, before: Preferences, heard: Understanding) -> Preferences:
    kept = Preferences(
        weights=_weights_left(lexicon_of(snapshot.plain), before.weights, heard.forgotten),
        limits=tuple(limit for limit in before.limits if limit.feature not in heard.lifted),
        required=_choices_left(before.required, heard),
        ruled_out=_choices_left(before.ruled_out, heard),
        kind=before.kind,
    )

    def only_widens(key: str, name: str) -> bool:
        """ "Nikon too" requires one only where it neither joins others nor was ruled out."""
        is_barred = key in kept.required or name in kept.ruled_out.get(key, ())
        return is_barred and name in heard.allowed.get(key, ())

    required = _without(heard.preferences.required, only_widens)
    stated = kept.updated(heard.preferences.model_copy(update={"required": required}))
    allowed = _without(
        heard.allowed, lambda k, name: name in heard.preferences.ruled_out.get(k, ())
    )
    required = {
        key: tuple(dict.fromkeys((*names, *allowed.get(key, ()))))
        for key, names in stated.required.items()
    }
    ruled_out = _without(stated.ruled_out, lambda key, name: name in allowed.get(key, ()))
    return stated.model_copy(update={"required": required, "ruled_out": ruled_out})


def _choices_left(choices: Choices, heard: Understanding) -> Choices:
    return _without(
        choices, lambda key, name: key in heard.lifted or name in heard.released.get(key, ())
    )


def _without(choices: Choices, goes: Callable[[str, str], bool]) -> Choices:
    left = {key: tuple(n for n in names if not goes(key, n)) for key, names in choices.items()}
    return {key: names for key, names in left.items() if names}


def _weights_left(
    lexicon: Lexicon, weights: dict[str, float], forgotten: Iterable[str]
) -> dict[str, float]:
    """A topic takes with it the weights that it alone brought."""
    topics = {key: topic_label(key).split() for key in weights if key not in lexicon.domain.keys}
    gone = {key for words in forgotten for key in _meant(lexicon, words.split(), topics)}
    brought = {feature for key in gone for feature in lexicon.called_for(topics[key])}
    brought -= {
        feature for key in topics.keys() - gone for feature in lexicon.called_for(topics[key])
    }
    gone |= {key for key in brought if weights.get(key) == MILD_WEIGHT}
    return {key: weight for key, weight in weights.items() if key not in gone}


def _meant(lexicon: Lexicon, words: list[str], topics: dict[str, list[str]]) -> list[str]:
    """The topics that have these words, or else those of the same use."""
    stems, use = set(lexicon.stems(words)), lexicon.use(words)
    return [key for key, label in topics.items() if stems <= set(lexicon.stems(label))] or [
        key for key, label in topics.items() if use and use == lexicon.use(label)
    ]
