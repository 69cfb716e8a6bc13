"""How each thing in a need is wanted: "not Sony", "more zoom", "video doesn't matter"."""

from collections.abc import Sequence

from explain.needs import english
from explain.needs.text import Span, Text

# A mood reaches from the words that set it to the next thing, unless one of these comes first.
_BREAKS = english.CONTRASTS | {"and", "with", "just", "only", "because", "so"}
_STRONGEST_FIRST = (
    "plain",
    "past",
    "indifferent",
    "allowed",
    "negated",
    "too",
    "less",
    "more",
    "same",
    "mild",
    "also",
)
_ENDING = ("accepted", "also")  # moods that end a remark: "Canon too", but not "too small"


def _ends_remark(text: Text, start: int, end: int) -> bool:
    following = text[end + (text[end] == "too")]
    return (
        not following.isalnum()
        or following in _BREAKS
        or (end > start + 1 and not text.left([end]))
    )


class Moods:
    def __init__(self, text: Text) -> None:
        self._text = text
        self._before = {end - 1: (start, mood) for start, end, mood in text.find(english.MOODS)}
        self._after = {
            start: (end, mood)
            for start, end, mood in text.find(english.AFTERTHOUGHTS)
            if mood not in _ENDING or _ends_remark(text, start, end)
        }
        # What follows one thing is not said of the next: "zoom doesn't matter, light".
        afterthoughts = {p for start, (end, _) in self._after.items() for p in range(start, end)}
        self._before = {p: cue for p, cue in self._before.items() if p not in afterthoughts}
        self.places = afterthoughts.union(
            *(range(start, last + 1) for last, (start, _) in self._before.items())
        )

    def says(self, mood: str) -> bool:
        return any(mood == each for _, each in self._before.values())

    def of(self, things: Sequence[Span], alike: Sequence[bool]) -> list[str]:
        """The mood of each thing, in order. `alike` marks those that "and" joins into a list."""
        found: list[str] = []
        for at, (start, end) in enumerate(things):
            mood = self._set_before(start, things[at - 1][1] if at else 0)
            if at and not mood and self._is_listed(things, alike, at, found[-1]):
                mood = found[-1]
            if at and start == things[at - 1][0]:  # "gaming" is both a type and a use
                mood = found[-1]
            after = self._after.get(end, (0, ""))[1]
            found.append(mood if mood and after == "also" else after or mood)
        shared = ""  # by a list, from what follows its last: "HP or Dell is fine"
        for at in reversed(range(len(things))):
            shared = self._after.get(things[at][1], (0, shared))[1]
            found[at] = found[at] or shared
            if not (at and self._is_listed(things, alike, at, "")):
                shared = ""
        return found

    def _set_before(self, start: int, floor: int) -> str:
        moods, place = set(), start - 1
        while place >= floor:
            word = self._text.words[place]
            if place in self._before:
                place, mood = self._before[place]
                moods.add(mood)
            elif word in _BREAKS or not word.isalnum() or word.isdigit():
                break
            place -= 1
        return next((mood for mood in _STRONGEST_FIRST if mood in moods), "")

    def _is_listed(self, things: Sequence[Span], alike: Sequence[bool], at: int, mood: str) -> bool:
        """Whether a thing shares the mood of the one before it, as in "no Sony, HP or Dell"."""

        def link(at: int) -> set[str]:
            between = self._text.words[things[at - 1][1] : things[at][0]]
            return set(between) - english.POSSESSIVES

        if link(at) in ({"or"}, {"nor"}, {"/"}, {",", "or"}):
            return True
        if link(at) == {","}:
            goes_on = at + 1 < len(things) and alike[at + 1] and link(at + 1)
            return alike[at] and bool(goes_on) and self._is_listed(things, alike, at + 1, mood)
        if link(at) == {"and"}:
            return (alike[at] and alike[at - 1]) or mood in ("indifferent", "allowed", "same")
        return not link(at) and mood in ("indifferent", "past", "negated") and not alike[at - 1]
