"""TOML that people wrote."""

import re
import tomllib
from typing import Any

from critiquing.types import InputError

DEEPEST = 32

_KEY_PART = r"""(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')"""
# The parser's time and memory grow with the square of a key's parts.
_DEEP_KEY = re.compile(rf"(?:^|[\[{{,])(?:[ \t]*+{_KEY_PART}[ \t]*+\.){{{DEEPEST}}}", re.MULTILINE)


def parse_toml(text: str, subject: str) -> dict[str, Any]:
    too_deep = InputError(f"{subject} is nested more than {DEEPEST} levels deep.")
    if _DEEP_KEY.search(text):
        raise too_deep
    try:
        document = tomllib.loads(text)
    except RecursionError:
        raise too_deep from None
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{subject} is not valid TOML: {error}.") from error
    except ValueError as error:
        raise InputError(f"{subject} holds a number that is too long.") from error
    level: list[Any] = [document]
    for _ in range(DEEPEST):
        held = (each.values() if isinstance(each, dict) else each for each in level)
        level = [value for values in held for value in values if isinstance(value, dict | list)]
    if level:
        raise too_deep
    return document
