"""Numbers as a paper prints them."""

import math
from typing import TYPE_CHECKING

from django import template

if TYPE_CHECKING:
    from recsite.studies.analysis.plots import Plot
    from recsite.studies.analysis.results import Contrast
    from recsite.studies.analysis.statistics import Estimate

register = template.Library()


@register.filter
def figure(value: float | None, shape: str = "score") -> str:
    if value is None or math.isnan(value):
        return "–"
    if math.isinf(value):
        return "∞"
    return format(value, {"yes_no": "z.1%", "skewed": "z,.1f"}.get(shape, "z.2f")).replace("-", "−")


@register.filter
def estimate(found: "Estimate | None", shape: str = "score") -> str:
    if found is None:
        return "–"
    value, low, high = (figure(each, shape) for each in found)
    return value if math.isnan(found.low) else f"{value} [{low},\N{NO-BREAK SPACE}{high}]"


@register.filter
def p_value(p: float) -> str:
    return "< .001" if p < 0.001 else f"= {p:.3f}".replace("0.", ".")


@register.filter
def plotted(contrast: "Contrast", points: int) -> "Plot":
    # Django imports every tag library at start, and this one brings SciPy with it.
    from recsite.studies.analysis.plots import plot

    return plot(contrast, points)


@register.filter
def about_a_product(text: str) -> str:
    return text.replace("{product}", "product")
