"""Owners' regular expressions, which may take only so much time and space."""

import re
from collections.abc import Callable
from functools import lru_cache
from re import _parser  # type: ignore[attr-defined]
from time import thread_time
from typing import Any

import regex

from critiquing.types import InputError

ATTEMPT_SECONDS = 0.25
SPARE_SECONDS = 3 * ATTEMPT_SECONDS
SECONDS_A_CHARACTER = 2e-6  # of a text, for each hundred characters of the pattern
MOST_GROWTH = 30
LONGEST_RESULT = 50_000
SHOWN_CHARACTERS = 200

_SHORTHANDS = {
    "{n}": r"(?<!\d)(?<!\d[.,])\d+(?:[.,]\d+)?",
    "{inch}": r"""(?:inch(?:es)?|in\b\.?|"|''|”|′′)""",
}
_REPEATS = (_parser.MAX_REPEAT, _parser.MIN_REPEAT, _parser.POSSESSIVE_REPEAT)

Match = re.Match[str]  # which those of `regex` imitate


class Matcher:
    """What matches any of some patterns, in any letter case. With none, nothing matches.

    Each text earns it time in proportion to its length, and it has a little to spare. So it is
    stopped whether it is very slow on one text, or rather slow on many.
    """

    def __init__(self, patterns: tuple[str, ...], owner: str) -> None:
        self._patterns, self._owner = patterns, owner
        self.pattern = _either(patterns)
        try:
            self._compiled = _compile(self.pattern)
        except ValueError as error:
            raise self._error("|".join(patterns), f"is {error}.") from error
        self._rate = SECONDS_A_CHARACTER * (1 + len(self.pattern) / 100)
        self._spare = SPARE_SECONDS

    def search(self, text: str, start: int = 0) -> Match | None:
        return self._timed(text, self._compiled.search, text, start) if self._patterns else None

    def fullmatch(self, text: str) -> Match | None:
        return self._timed(text, self._compiled.fullmatch, text)

    def matches(self, text: str) -> list[Match]:
        return self._timed(text, self._all, text)

    def sub(self, replacement: str, text: str) -> str:
        """Replacements follow one another, so each that lengthens a text could double it."""
        if not self._patterns:
            return text
        result = self._timed(text, self._compiled.sub, replacement, text)
        if len(result) > max(len(text), LONGEST_RESULT):
            raise self._error(self._patterns[0], "makes a text ever longer as it is replaced.")
        return result

    def _all(self, text: str, **limits: Any) -> list[Match]:
        return list(self._compiled.finditer(text, **limits))

    def _timed(self, text: str, method: Callable[..., Any], *arguments: Any) -> Any:
        # A busy machine or a garbage collection can spoil one attempt, so one never decides.
        self._spare = min(self._spare + self._rate * (len(text) + 20), SPARE_SECONDS)
        while self._spare > 0:
            start = thread_time()
            try:
                # Giving up the interpreter's lock would cost far more than a usual match.
                return method(*arguments, concurrent=False, timeout=ATTEMPT_SECONDS)
            except (TimeoutError, MemoryError):
                continue
            finally:
                self._spare -= min(thread_time() - start, ATTEMPT_SECONDS)
        self._spare = SPARE_SECONDS
        raise self._error(
            _slowest(self._patterns, text),
            f"is too slow on texts such as “{text[:60]}”. As a rule the cause is a repeat within "
            "or beside another that can match the same text, as in (a+)+ or .*.*",
        )

    def _error(self, pattern: str, problem: str) -> InputError:
        where = f" of “{self._owner}”" if self._owner else ""
        return InputError(f"The pattern '{pattern[:SHOWN_CHARACTERS]}'{where} {problem}")


@lru_cache(maxsize=4096)
def compiled(*patterns: str, owner: str = "") -> Matcher:
    """`owner` is the feature, or the other part of the domain, that an error is to name."""
    return Matcher(patterns, owner)


def _either(patterns: tuple[str, ...]) -> str:
    either = "|".join(f"(?:{pattern})" for pattern in patterns) or "(?!)"
    for shorthand, meaning in _SHORTHANDS.items():
        either = either.replace(shorthand, meaning)
    return either


@lru_cache(maxsize=4096)
def _compile(source: str) -> regex.Pattern:
    """The syntax is that of `re`. Only `regex` can be stopped."""
    try:
        if _written_out(_parser.parse(source)) <= MOST_GROWTH * len(source):
            return regex.compile(source, regex.IGNORECASE)
    except (re.error, regex.error, OverflowError, RecursionError, ValueError) as error:
        raise ValueError(f"not a regular expression: {error}") from error
    raise ValueError("too large, once its repeats are written out")


def _written_out(parsed: Any) -> int:
    """How many parts a pattern has for `regex`, which copies each repeat that must match."""
    if isinstance(parsed, tuple) and any(parsed[0] is repeat for repeat in _REPEATS):
        least, _, body = parsed[1]
        return 1 + (least + 1) * _written_out(body)
    if isinstance(parsed, _parser.SubPattern):
        return len(parsed) + sum(map(_written_out, parsed.data))
    return sum(map(_written_out, parsed)) if isinstance(parsed, tuple | list) else 0


def _slowest(patterns: tuple[str, ...], text: str) -> str:
    seconds = {}
    for pattern in patterns:
        alone, start = _compile(_either((pattern,))), thread_time()
        try:
            alone.findall(text, timeout=ATTEMPT_SECONDS)
        except (TimeoutError, MemoryError):
            return pattern
        seconds[pattern] = thread_time() - start
    return max(patterns, key=seconds.__getitem__)
