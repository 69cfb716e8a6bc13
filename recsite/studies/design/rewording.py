"""Which changes to a design are only of words, and how stored answers follow them."""

from typing import Any

from recsite.studies.design.fieldwork import Recruiting
from recsite.studies.design.questions import SEPARATOR, Question
from recsite.studies.design.schema import QUESTIONNAIRES, Design

TEXTS = ("title", "public_title", "contact", "consent", "debrief")
QUESTION_WORDS = ("text", "options", "ends")
AMENDABLE = {  # by the part of the design
    "texts": TEXTS,
    "sampling": ("sample_size",),
    "recruiting": tuple(name for name in Recruiting.model_fields if name != "method"),
    "conditions": ("instructions",),
    "scenarios": ("text",),
    "practice": ("text",),
    **dict.fromkeys(QUESTIONNAIRES, QUESTION_WORDS),
}


def reworded(old: tuple[str, ...], new: tuple[str, ...]) -> dict[str, str] | None:
    """What each option has become, or None if some were added, dropped or moved as well."""
    if len(old) != len(new):
        return None
    pairs = dict(zip(old, new, strict=True))
    return (
        pairs if all(a == b or (a not in new and b not in old) for a, b in pairs.items()) else None
    )


def carried(answer: str, old: Question, new: Question) -> str:
    """An answer to one wording of a question, in the words of another with the same order."""
    if old.options == new.options:
        return answer
    return SEPARATOR.join(new.options[old.options.index(each)] for each in old.picked(answer))


def successors(old: Design, new: Design) -> dict[str, Question] | None:
    """What each question has become, by its old key, or None if its answers would not fit."""
    found = {}
    for name in QUESTIONNAIRES:
        before, after = getattr(old, name), getattr(new, name)
        if len(before) != len(after):
            return None
        kept = {each.key: each for each in after}
        for was, in_its_place in zip(before, after, strict=True):
            now = found[was.key] = kept.get(was.key, in_its_place)
            replaced = now.key != was.key and now.key in old.questions
            fits = set(was.options) == set(now.options) or reworded(was.options, now.options)
            if replaced or now.type != was.type or not fits:
                return None
    return found


def is_amendment(old: Design, new: Design) -> bool:
    """Whether they differ only in what may change after the launch."""
    return _skeleton(old) == _skeleton(new) and all(
        reworded(getattr(was, words), getattr(new.questions[key], words)) is not None
        for key, was in old.questions.items()
        for words in ("options", "ends")
    )


def _skeleton(design: Design) -> dict[str, Any]:
    def places(key: str, answers: list[str]) -> set[int]:
        shown = design.questions[key].choices(design.points).values() if key else ()
        return {place for place, words in enumerate(shown) if words in answers}

    data = design.model_dump(mode="json")
    for part, names in AMENDABLE.items():
        held = data.get(part, data)
        for item in held if isinstance(held, list) else [held]:
            item |= dict.fromkeys(names)
            if part in QUESTIONNAIRES:
                item["accept"] = places(item["key"], item["accept"])
                item["only_if_answers"] = places(item["only_if"], item["only_if_answers"])
    return data
