"""Which terms name one thing: spellings, abbreviations, synonyms and longer forms."""

from collections import Counter
from collections.abc import Collection

from explain.opinions.discovery import english
from explain.opinions.discovery.tally import Tally


def group_terms(terms: list[str], tally: Tally) -> dict[str, str]:
    """Each term's group: a quality's key, or else a root that its other names share."""
    judgements: Counter[str] = Counter()
    for term in terms:
        judgements[_root(term)] += len(tally.terms[term].judged_in)
    groups = {term: _group(term, judgements) for term in terms}
    for term in terms:
        if " " in term and (joined := term.replace(" ", "")) in groups:
            groups[joined] = groups[term]
        if tally.is_abbreviation(term) and not english.sense_of(term):
            in_full = (long for long in terms if _abbreviates(term, long, groups))
            groups[term] = groups[next(in_full, term)]
    # Where the cartridge is mostly the "ink cartridge", it is one thing with the ink.
    leaders = {groups[term]: term for term in reversed(terms)}
    wider = {
        group: groups[first]
        for group, leader in leaders.items()
        if not english.sense_of(leader) and (first := leader.rpartition(" ")[0]) in groups
        if 3 * judgements[groups[first]] >= judgements[group] and not english.is_vague(first)
    }
    return {term: wider.get(group, group) for term, group in groups.items()}


def _root(term: str) -> str:
    joined = term.replace(" ", "")
    if sense := english.sense_of(term) or english.sense_of(joined):
        return sense.quality
    american = english.SYNONYMS.get(joined, joined).replace("our", "or").replace("isa", "iza")
    return f"{english.stem(american)}-"  # the dash keeps it apart from the qualities' keys


def _group(term: str, judgements: Counter[str]) -> str:
    root = _root(term)
    if english.sense_of(term):
        return root
    if term in english.AMBIGUOUS:
        quality = max(english.AMBIGUOUS[term], key=judgements.__getitem__)
        return quality if judgements[quality] else root
    *first, last = term.split()
    core = english.without_aspect(term)
    is_aspect = core != term and first[-1] not in english.GENERALITIES
    if is_aspect and (judgements[_root(core)] or not judgements[_root(last)]):
        return _group(core, judgements)
    if (sense := english.sense_of(last)) and sense.slot == "words":
        return sense.quality
    # A longer name belongs with a word of it that is also judged by itself.
    wider = (_root(word) for word in (last, *first) if not english.is_vague(word))
    return next((each for each in wider if 3 * judgements[each] >= judgements[root]), root)


def _abbreviates(short: str, long: str, terms: Collection[str]) -> bool:
    """Two letters fit many a chance pair of words, so those must be a name in their own right."""
    words = long.split()
    is_fixed = len(words) > 2 or "".join(words) in terms or words[-1] not in terms
    return is_fixed and short == "".join(word[0] for word in words)
