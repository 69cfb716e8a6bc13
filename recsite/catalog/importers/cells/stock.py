"""Whether a product can be bought, from a count, a yes or no, or a shop's words for it."""

import re

from recsite.catalog.importers.cells.answers import NO, YES
from recsite.catalog.importers.formats.rows import header_key, plain

_COUNT = re.compile(r"['<>≥+ ]*(-?\d[\d.,]*)\+?(?: ?(?:pcs|units?|st(?:k|ück)|szt|ks|шт)\.?)?")
# These search a cell's `header_key`, so `out_of_stock` and schema.org's `OutOfStock` are alike.
_OUT = re.compile(
    "outofstock|^oos$|soldout|nostock|unavailable|discontinued|(not|nolonger)(currently)?(available"
    "|instock)|nicht(mehr)?(auflager|lieferbar|verfugbar|vorratig)|ausverkauft|vergriffen|rupture"
    "|epuise|horsstock|indisponi|no[nt]?disponi|agotado|sin(stock|existencias)|esgotado|semestoque"
    "|foradeestoque|esaurito|uitverkocht|niet(meer)?(opvoorraad|leverbaar|beschikbaar)|niedost"
    "|^brak|vyprodano|neni(skladem|dostup)|nedostup|slutilager|ejilager|нетвналичии|отсутствует"
)
_IN = re.compile(
    "instock|enstock|lowstock|available|limited|^only.*left|(pre|back)order|presale|madetoorder"
    "|(online|instore)only|shipsin|shipswithin|auflager|lieferbar|verfugbar|vorratig|disponi"
    "|existencias|emestoque|opvoorraad|leverbaar|dostep|dostup|skladem|ilager|вналичии|подзаказ"
)


def in_stock(cell: str) -> bool | None:
    """What can be ordered ahead counts as in stock. None if the cell does not say."""
    text = plain(cell[:200]).strip().casefold()
    if count := _COUNT.fullmatch(text) or re.fullmatch(r"(\d+) (?:in stock|available|left)", text):
        return not count[1].startswith("-") and bool(count[1].strip("0.,"))
    if text in YES | NO:
        return text in YES
    words = header_key(text)
    return False if _OUT.search(words) else True if _IN.search(words) else None
