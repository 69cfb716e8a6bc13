"""Which cues a sentence's grammar ties to a mention."""

from collections.abc import Sequence

from explain.opinions.engines.rules import english
from explain.opinions.engines.rules.cues import Cue
from explain.opinions.engines.rules.mentions import SUBJECTS, Kind, Mention

_TIES = english.VERBS | english.DEGREES | english.NEGATIONS | english.TIES
_JOINS = english.DEGREES | {",", "and", "or", "not"}
_CLAUSE_ENDS = english.STOPS | english.PAUSES - {"and", "with"} | {"if", "?"}
_BEFORE_SUBJECTS = english.PAUSES - {"with", "as"} | english.CONTRASTS | english.OPENERS
_NO_MODIFIERS = english.FUNCTION_WORDS | english.PREPOSITIONS | _BEFORE_SUBJECTS
_TROUBLES = frozenset(["problem", "problems", "issue", "issues", "failure"])
_AUXILIARIES = english.VERBS - english.SELVES | english.FAILURES - {"no", "not"} | {"has", "will"}
_POINTS = frozenset(["part", "thing", "things", "point", "points", "feature", "aspect"])
_AFTER_SUBJECTS = english.PREPOSITIONS | english.VERBS | english.PEOPLE | {"and", "itself", "that"}
_LINKING_VERBS = english.VERBS - english.SELVES - {"get", "got", "be", "being"}
_AFTER_A_REMARK = english.DETERMINERS | {"with", "about"}
_REMARK_ENDS = _CLAUSE_ENDS - {"so"}
_LONGEST_SUBJECT = 7  # words, from a mention to its verb
_LONGEST_REMARK = 9  # words, from "the only drawback" to the thing meant


def tied_cues(
    words: Sequence[str], mention: Mention, mentions: list[Mention], cues: list[Cue]
) -> list[Cue]:
    """The cues that are plainly said of a mention: "great zoom", "the zoom on it is great"."""
    products = {p for m in mentions if m.kind is Kind.PRODUCT for p in range(m.start, m.end)}
    verb = verb_of(words, mention)
    tied: list[Cue] = []
    for cue in cues:
        if cue.start < mention.end and mention.start < cue.end:
            is_tied = True
        elif cue.end <= mention.start:
            # In "good zoom bad screen", "good" is spoken for.
            is_free = not any(
                cue.end <= m.start < mention.start for m in mentions if m.kind in SUBJECTS
            )
            is_tied = is_free and (
                _leads_to(words, cue, mention, products) or _announces(words, cue, mention)
            )
        else:
            is_tied = (
                _follows(words, mention, cue, products)
                or (0 < verb <= cue.start and all(map(_is_tie, words[verb : cue.start])))
                or bool(tied and tied[-1].start >= mention.end and _extends(words, tied[-1], cue))
            )
        if is_tied:
            tied.append(cue)
    return tied


def is_subject(words: Sequence[str], mention: Mention) -> bool:
    """Whether its phrase opens a clause, as in "but the big screen", or has a verb after it."""
    start = mention.start
    while start > max(0, mention.start - 3) and words[start - 1] not in _NO_MODIFIERS:
        start -= 1
    if start < mention.start - 1 and (start == 0 or words[start - 1] not in english.DETERMINERS):
        return False
    while start and (words[start - 1] in english.DETERMINERS or words[start - 1][0].isdigit()):
        start -= 1
    if start == 0 or words[start - 1] in _BEFORE_SUBJECTS:
        return True
    has_verb = not _AUXILIARIES.isdisjoint(words[mention.end : mention.end + 1])
    return has_verb and words[start - 1] not in english.PREPOSITIONS


def is_predicated(
    words: Sequence[str], mention: Mention, mentions: list[Mention], cue: Cue
) -> bool:
    """Whether a cue is in what a clause says of its subject: "the app opens in seconds"."""
    between = words[mention.end : cue.start]
    return (
        0 <= cue.start - mention.end <= _LONGEST_SUBJECT
        and _CLAUSE_ENDS.isdisjoint(between)
        and {"and", "it", "they"}.isdisjoint(between)
        and not any(
            mention.end <= m.start <= cue.end
            for m in mentions
            if m.kind in SUBJECTS and m.feature != mention.feature
        )
        and is_subject(words, mention)
    )


def verb_of(words: Sequence[str], mention: Mention) -> int:
    """The place of "was" in "the staff at the desk was", or 0 if the mention has no such verb."""
    after = words[mention.end] if mention.end < len(words) else ""
    goes_on = after in _AFTER_SUBJECTS
    if goes_on and is_subject(words, mention):
        for place in range(mention.end, min(len(words), mention.end + _LONGEST_SUBJECT + 1)):
            if words[place] in _LINKING_VERBS:
                is_own = words[place - 1] not in ("it", "they", "that", "there", "i", "we", "you")
                return place if is_own or words[place - 2] in english.LINKS else 0
            if words[place] in _CLAUSE_ENDS:
                break
    return 0


def _leads_to(words: Sequence[str], cue: Cue, mention: Mention, products: set[int]) -> bool:
    """As in "great 10x zoom", "I love the new zoom" and "I wish the zoom"."""
    between = [words[p] for p in range(cue.end, mention.start) if p not in products]
    if words[cue.start] in english.WISHES:
        return (
            mention.kind is not Kind.HINT and len(between) <= 5 and _CLAUSE_ENDS.isdisjoint(between)
        )
    after = words[mention.end] if mention.end < len(words) else ","
    if "and" in between and (after in english.VERBS or cue.value < 0):
        return False  # "it is slow and the zoom is..."
    is_reaction = not english.REACTIONS.isdisjoint(words[cue.start : cue.end])
    if is_reaction:
        if words[mention.start] == "to":
            return False  # "I do not like to use flash"
        between = [word for word in between if word not in english.REACTION_TIES]
    between = [word for word in between if not (word[0].isdigit() or word in english.SIZES)]
    if between and (mention.kind is not Kind.NAME or after in english.VERBS):
        return False
    is_near = len(between) <= 1 + is_reaction and english.FUNCTION_WORDS.isdisjoint(between)
    is_whole = after[0].isdigit() or after in english.ASPECTS or mention.end - mention.start > 1
    return is_near and (is_whole or _ends_phrase(words, mention.end, products))


def _announces(words: Sequence[str], cue: Cue, mention: Mention) -> bool:
    """As in "the only complaint that I have is the zoom"."""
    verb = mention.start - 1
    while verb > cue.end and words[verb] in _AFTER_A_REMARK:
        verb -= 1
    return (
        0 <= verb - cue.end <= _LONGEST_REMARK
        and words[verb] in ("is", "was", "are", "were", "be", "been", ":")
        and (
            words[cue.end] in _POINTS
            or not english.REACTIONS.isdisjoint(words[cue.start : cue.end])
        )
        and _REMARK_ENDS.isdisjoint(words[cue.end : verb])
    )


def _follows(words: Sequence[str], mention: Mention, cue: Cue, products: set[int]) -> bool:
    between = [word for word in words[mention.end : cue.start] if word != ","]
    if between[:1] == ["which"] and all(map(_is_tie, between[1:])):
        return True
    if cue.start == mention.end and words[cue.start] in _TROUBLES:
        return True
    start = mention.start
    while start and (words[start - 1] in english.DETERMINERS or words[start - 1][0].isdigit()):
        start -= 1
    before = words[start - 1] if start else ""
    is_object = before in english.PREPOSITIONS or (
        mention.kind is Kind.HINT and before.endswith("ing")
    )
    return (
        all(_is_tie(words[p]) or p in products for p in range(mention.end, cue.start))
        and not is_object
        and (
            mention.end < cue.start
            or cue.end - cue.start > 1
            or _ends_phrase(words, cue.end, products)
        )
    )


def _extends(words: Sequence[str], earlier: Cue, cue: Cue) -> bool:
    """As in "is bright, sharp and clear", but not "is bright, great sound"."""
    between = words[earlier.end : cue.start]
    return _JOINS.issuperset(between) and _ends_phrase(words, cue.end, set())


def cues_of_others(
    words: Sequence[str], mention: Mention, mentions: list[Mention], cues: list[Cue]
) -> list[Cue]:
    """The cues that other things have taken, if this one has its own: "zoom good screen bad"."""
    subjects = [other for other in mentions if other.kind in SUBJECTS]
    if len(cues) < 2 or len(subjects) < 2:
        return []
    owners: dict[Cue, Mention] = {}
    for cue in cues:
        before = [m for m in subjects if m.end <= cue.start][-1:]
        after = [m for m in subjects if m.start == cue.end]
        free = [m for m in before if _TIES.issuperset(words[m.end : cue.start])]
        if after and set(free) <= set(owners.values()):
            owners[cue] = after[0]
        elif free:
            owners[cue] = free[0]
    if mention not in owners.values():
        return []
    return [cue for cue, owner in owners.items() if owner != mention]


def _is_tie(word: str) -> bool:
    return word in _TIES or english.is_adverb(word)


def _ends_phrase(words: Sequence[str], end: int, products: set[int]) -> bool:
    return end == len(words) or words[end] in english.FUNCTION_WORDS or end in products
