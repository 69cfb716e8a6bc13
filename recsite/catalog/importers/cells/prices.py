"""Amounts of money, and their currencies."""

import re
from typing import NamedTuple

from babel.numbers import get_currency_symbol

from recsite.catalog.importers.cells.numbers import NUMERAL

# The signs and words that Babel lacks. One that several currencies share stands for the first.
_SIGNS = {
    "$": "USD CAD AUD NZD MXN SGD HKD ARS CLP COP TWD",
    "dollar|dollars": "USD CAD AUD NZD SGD HKD",
    "¥": "JPY CNY",
    "kr|kr.": "SEK NOK DKK ISK",
    "rs|rs.|rupee|rupees": "INR PKR LKR NPR",
    "euro|euros": "EUR",
    "£": "GBP EGP",
    "us$|us $": "USD",
    "c$|cdn$": "CAD",
    "au$": "AUD",
    "s$": "SGD",
    "reais": "BRL",
    "₽|руб|руб.": "RUB",
    "₴|грн": "UAH",
    "zł": "PLN",
    "kč": "CZK",
    "lei": "RON",
    "₺|tl": "TRY",
    "원": "KRW",
    "円|yen": "JPY",
    "元|yuan|rmb": "CNY",
    "฿": "THB",
    "₦": "NGN",
    "৳": "BDT",
    "rp|rp.": "IDR",
    "rm": "MYR",
    "đ|vnđ": "VND",
    "ft": "HUF",
    "₸|тг": "KZT",
    "лв|лв.": "BGN",
    "fr.": "CHF",
}
_CODES = " ".join([*_SIGNS.values(), "ILS VND PHP AED SAR QAR ZAR HUF BGN KES MAD KZT PEN"]).split()
CURRENCIES = {
    sign.casefold(): [code] for code in _CODES for sign in (code, get_currency_symbol(code, "en"))
} | {sign: codes.split() for signs, codes in _SIGNS.items() for sign in signs.split("|")}
_SIGN = re.compile(
    "|".join(
        r"(?<![^\W\d])" * sign[0].isalpha() + re.escape(sign) + r"(?![^\W\d])" * sign[-1].isalpha()
        for sign in sorted(CURRENCIES, key=len, reverse=True)
    ),
    re.IGNORECASE,
)
# How many units a dollar buys, to the nearest power of ten. It only places a plausible range.
_MAGNITUDES = {
    10: "SEK NOK DKK CNY HKD MXN BRL PLN CZK RON ILS AED SAR QAR MYR ZAR MAD PEN",
    100: "JPY INR PKR LKR NPR BDT RUB UAH TRY THB PHP TWD EGP ISK KES",
    1000: "KRW CLP ARS NGN HUF KZT",
    10_000: "VND IDR COP",
}
MAGNITUDES = {code: size for size, codes in _MAGNITUDES.items() for code in codes.split()}
_BARE = re.compile(NUMERAL)
_AMOUNT = re.compile(
    r"(?P<other>\b(?:was|list|mrp|m\.r\.p|rrp|msrp|save|regular)\b[^\d¤]{0,12})?"
    rf"(?P<before>-?¤\s*)?(?P<numeral>{NUMERAL})(?(before)|(?P<after>\s*¤)?)"
    r"(?P<scaled>\s*(?:%|(?:k|m|lakhs?|million|off|(?:/ ?|per |a )mo(?:nth)?)\b))?",
    re.IGNORECASE,
)


class Amount(NamedTuple):
    numeral: str
    currencies: list[str]  # those that its sign can mean; none without a sign


def named(*signs: str) -> list[str]:
    """The currencies that the first known sign can mean."""
    return next(filter(None, (CURRENCIES.get(sign.strip().casefold()) for sign in signs)), [])


def amount_in(text: str) -> Amount | None:
    """The price in a cell that may go on to a list price and a discount."""
    if _BARE.fullmatch(text):
        return Amount(text, [])
    signs = [named(sign) for sign in _SIGN.findall(text)]
    amounts = [m for m in _AMOUNT.finditer(_SIGN.sub("¤", text)) if not m["scaled"]]
    marked = [m for m in amounts if m["before"] or m["after"]]
    if not marked and len(amounts) != 1:
        return None
    best = min(marked or amounts, key=lambda match: bool(match["other"]))
    # In "$20 CAD" the code says which dollar.
    narrowed = [codes for codes in signs if set(codes) <= set(signs[0])]
    minus = "-" if (best["before"] or "").startswith("-") and not best.start() else ""
    return Amount(minus + best["numeral"], min(narrowed, key=len, default=[]))
