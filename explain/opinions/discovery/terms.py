"""Which of the nouns in reviews can name a feature."""

from explain.opinions.discovery import english
from explain.opinions.discovery.english import NAME_SLOTS
from explain.opinions.discovery.product import Product
from explain.opinions.discovery.tally import Tally

_MOST_TERMS = 400
_NOUN_SHARE = 0.1  # of a term's uses, that must be a part's


def feature_terms(tally: Tally, product: Product) -> list[str]:
    """The most judged first; then the qualities' names that are used but never judged."""
    judged = [term for term, usage in tally.terms.items() if usage.judged_in]
    judged.sort(key=lambda term: (-len(tally.terms[term].judged_in), term))
    known = [term for term in tally.terms if term.count(" ") < 2 and english.sense_of(term)]
    terms = dict.fromkeys(judged[:_MOST_TERMS] + known)
    usages = [tally.terms[term] for term in terms]
    uses = sum(usage.seen for usage in usages)
    # Terse reviews drop their articles and verbs, so less is asked of their nouns.
    least = min(_NOUN_SHARE, 0.4 * sum(usage.after_the for usage in usages) / max(uses, 1))
    return [term for term in terms if _can_name_a_feature(term, tally, product, least)]


def _can_name_a_feature(term: str, tally: Tally, product: Product, least: float) -> bool:
    if product.is_named(term) or term in product.noun.split():
        return False
    if sense := english.sense_of(term):
        return sense.slot in NAME_SLOTS
    usage, core = tally.terms[term], english.without_aspect(term)
    if sense := english.sense_of(core):
        return sense.slot in NAME_SLOTS and not english.is_vague(core)
    # A part is "the X" and is said to be this or that, unlike "a great time" or a brand.
    is_noun = core != term or term in english.SYNONYMS or usage.after_the >= least * usage.seen
    if not is_noun or usage.as_subject < least * len(usage.judged_in):
        return False
    if term in english.SOMETIMES_PARTS:
        return usage.as_subject > 0.15 * usage.seen
    return not (
        core.rpartition(" ")[2] in english.GENERALITIES
        or product.is_named(core)
        or any(map(tally.is_proper, term.split()))
    )
