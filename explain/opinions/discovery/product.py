"""What reviewers call the product: what follows "this" and "these"."""

from typing import NamedTuple

from critiquing.domain import PRICE
from explain.opinions.discovery import english
from explain.opinions.discovery.tally import Tally

UNNAMED = "product"
_FEWEST_USES = 3
_POINTED_AT = 0.25  # "this X" for each "the X"; a part gets far fewer
_LEAST_SHARE = 0.02  # of the uses of the commonest name
_SHORTEST_HALF = 3  # of a compound, as "bud" is of "earbud"


class Product(NamedTuple):
    noun: str
    other_names: tuple[str, ...]

    def is_named(self, term: str) -> bool:
        """Whether a term is the product, as "left earbud" and "ear buds" are for "earbud"."""
        if term in english.WHOLES:
            return True
        ends = {term.rpartition(" ")[2], term.replace(" ", "")}
        ends |= set(map(english.singular, ends))
        return any(name.rpartition(" ")[2] in ends for name in (self.noun, *self.other_names))


def find_product(tally: Tally) -> Product:
    pointed_at = {
        term: uses
        for term, usage in tally.terms.items()
        if (uses := usage.after_this + usage.after_these) >= _FEWEST_USES and _can_name_a_kind(term)
    }
    if not pointed_at:
        return Product(UNNAMED, ())
    noun, *rest = sorted(pointed_at, key=lambda t: (tally.is_proper(t), -pointed_at[t], t))
    comes_in_pairs = tally.terms[noun].after_these > tally.terms[noun].after_this
    others = [
        term
        for term in rest
        if (usage := tally.terms[term]).as_subject
        and pointed_at[term] > _POINTED_AT * usage.after_the
        and (usage.after_this > usage.after_these or comes_in_pairs)
        and pointed_at[term] > _LEAST_SHARE * pointed_at[noun]
        and not (english.sense_of(term) or tally.is_proper(term))
    ]
    names = [_in_singular(term, tally) for term in (noun, *others)]
    halves = [
        half
        for name in names
        for cut in range(_SHORTEST_HALF, len(name) - _SHORTEST_HALF + 1)
        if _can_name_a_kind(half := name[cut:]) and _is_a_noun(half, tally)
    ]
    return Product(names[0], tuple(dict.fromkeys(names + halves))[1:])


def _can_name_a_kind(term: str) -> bool:
    last = term.rpartition(" ")[2]
    sense = english.sense_of(last)
    return last not in english.GENERALITIES and not (sense and sense.quality == PRICE)


def _is_a_noun(word: str, tally: Tally) -> bool:
    forms = {word, english.plural(word)} & tally.terms.keys()
    return any(tally.terms[form].after_the + tally.terms[form].after_these for form in forms)


def _in_singular(term: str, tally: Tally) -> str:
    usage = tally.terms[term]
    is_plural = not usage.as_plural and usage.after_these > usage.after_this
    return english.singular(term) if is_plural else term
