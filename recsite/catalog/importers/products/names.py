"""What a listing's name says: whether it is a product of the domain, and which model."""

import re
from functools import partial
from typing import NamedTuple

from critiquing.domain import Domain
from critiquing.domain.patterns import Matcher, compiled
from recsite.catalog.importers.products.prose import Prose, captured

_PUNCTUATION = re.compile(r"[^\w\s.+]|(?<!\d)\.|\.(?!\d)|(?<!\S)\+")
_LEFTOVERS = re.compile(r"[(\[][\s,/&-]*[)\]]|[\s,/|~&:(\[–-]+$|[®™]")


class Model(NamedTuple):
    key: str  # the same for every listing of the model
    name: str
    has_code: bool
    is_vague: bool = False  # as `15.6" Laptop` is, which names no model


class Names:
    def __init__(self, domain: Domain) -> None:
        rules, matcher = domain.listings, partial(compiled, owner="listings")
        self._signs, self._others = matcher(*rules.signs), matcher(*rules.others)
        self._never, self._extras = matcher(*rules.never), matcher(*rules.extras)
        self._bundles, self._colours = matcher(*rules.bundles), matcher(*rules.colours)
        self._noun = matcher(re.escape(domain.noun))
        self._tails = matcher(*rules.tails)
        self._versions = [matcher(version) for version in rules.versions]
        self._codes = [matcher(code) for code in rules.codes]
        self._spellings = [(matcher(old), new) for old, new in rules.spellings]
        self._makers = [Prose(domain.features[key]).any_choice for key in domain.choice_keys]

    def is_bundle(self, name: str) -> bool:
        return self._bundles.search(name) is not None

    def colour(self, name: str) -> str:
        return " ".join(match[0] for match in self._colours.matches(name))

    def versions(self, name: str) -> dict[str, str]:
        """Words such as Intel or AMD, which tell twins apart wherever they stand in a name."""
        found = ((each.pattern, each.search(name)) for each in self._versions)
        return {pattern: captured(match) for pattern, match in found if match}

    def whole_key(self, name: str) -> str:
        """A key that keeps all of a name but its colour."""
        return self._key(self._colourless(name))

    def has_sign(self, name: str) -> bool:
        return self._signs.search(name) is not None

    def other_thing(self, name: str, is_specified: bool) -> str:
        """The words by which a name is plainly of something else, or ""."""
        subject = _before(self._extras, name)
        other = None if is_specified else self._others.search(subject)
        if other and self.has_sign(subject[: other.start()]):
            other = None
        match = self._never.search(subject) or other
        return match[0].strip() if match else ""

    def model(self, name: str) -> Model:
        """Without a code to go by, only a colour can be taken from a name."""
        match = next(filter(None, (code.search(name) for code in self._codes)), None)
        head = _before(self._tails, name)
        is_in_head = match is None or match.start() < len(head)
        is_vague = is_in_head and self._is_vague(head)
        if match is None or is_vague or match.start() < len(head) < match.end():
            short = self._colourless(name) or name
            return Model(self._key(short), short, has_code=False, is_vague=is_vague)
        words = self._colourless(head).split()
        if match.start() >= len(head):
            words += self._colourless(captured(match)).split()
        # Sellers repeat a model in every spelling that someone might search for.
        has_repeats = not all(word.isalpha() for word in words[:-1])
        firsts: dict[str, str] = {}
        for word, following in zip(words, [*words[1:], ""], strict=False):
            if not following.casefold().startswith(f"{word.casefold()}-"):
                firsts.setdefault(self._key(word) if has_repeats else word.casefold(), word)
        short = " ".join(firsts.values()) or name
        return Model(self._key(short), short, has_code=True)

    def _is_vague(self, head: str) -> bool:
        """Whether, besides the kind of product, it has at most one word, which is no code."""
        own = self._colourless(self._noun.sub("", self._signs.sub("", head)))
        return len(own.split()) < 2 and not re.search(r"[^\W\d]\d|\d{3}", own)

    def _colourless(self, text: str) -> str:
        text = self._colours.sub("", text)
        return " ".join(_LEFTOVERS.sub("", _LEFTOVERS.sub("", text)).split())

    def _key(self, name: str) -> str:
        text = name
        for maker in self._makers:
            text = maker.sub(" ", text)
        for old, new in self._spellings:
            text = old.sub(new, text)
        words = _PUNCTUATION.sub("", text.casefold()).split()
        return "".join(dict.fromkeys(words) if self._codes else words) or name.casefold()


def _before(pattern: Matcher, name: str) -> str:
    match = pattern.search(name, 1)
    return name[: match.start()] if match else name
