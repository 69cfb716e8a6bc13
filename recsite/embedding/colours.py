"""An owner's accent colour, moved no further than it takes to be readable."""

from typing import NamedTuple

import numpy as np

from critiquing.types import Floats

READABLE = 4.5  # WCAG 2's least contrast for text
SOFT, STRONG = 0.12, 0.25
# Of each scheme in theme.css: the surface, the ground that is hardest to read on, and the way out.
SCHEMES = {"light": ("#ffffff", "#efefeb", "#000000"), "dark": ("#1a2222", "#232d2d", "#ffffff")}


class Palette(NamedTuple):
    accent: str
    strong: str
    soft: str
    on_accent: str


def palette(accent: str, scheme: str) -> Palette:
    surface, sunken, extreme = SCHEMES[scheme]
    soft = _mixed(surface, accent, SOFT)
    shades = (_mixed(accent, extreme, share) for share in np.linspace(0, 1, 51))
    grounds = surface, sunken, soft
    shade = next(s for s in shades if all(contrast(s, each) >= READABLE for each in grounds))
    return Palette(shade, _mixed(shade, extreme, STRONG), soft, surface)


def contrast(one: str, other: str) -> float:
    darker, lighter = sorted(map(_luminance, (one, other)))
    return (lighter + 0.05) / (darker + 0.05)


def _channels(colour: str) -> Floats:
    return np.array(list(bytes.fromhex(colour[1:]))) / 255


def _luminance(colour: str) -> float:
    values = _channels(colour)
    linear = np.where(values <= 0.04045, values / 12.92, ((values + 0.055) / 1.055) ** 2.4)
    return float(linear @ [0.2126, 0.7152, 0.0722])


def _mixed(colour: str, other: str, share: float) -> str:
    values = (1 - share) * _channels(colour) + share * _channels(other)
    return f"#{bytes(round(255 * value) for value in values).hex()}"
