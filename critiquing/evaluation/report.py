"""Results as a table to read, as records, and as a chart."""

from collections.abc import Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

from critiquing.evaluation.metrics import METRICS, SIGNIFICANCE, Accuracy
from critiquing.types import InputError

Points = Sequence[tuple[int | None, Accuracy]]

AXES = {
    "size": "Stated features",
    "reviews": "Training reviews",
    "classes": "Classes (K)",
    "neighbours": "Neighbours (k)",
}
CAVEATS = {
    "blind": "Blind. Queries are made of mention counts, which lcrm-plus models directly.",
    "words": "Blind. Queries are reviewers' own sentences about their need, less every name.",
    "paper": "Optimistic: each query comes from a fit that saw the buyer's product.",
    "table": "A table of scores is not blind: nothing was held out of its training.",
}
CHART_FORMATS = (".svg", ".png", ".pdf")


def table(points: Points, axis: str = "size", overall: str = "Mean over sizes") -> str:
    """A block for each value on the axis. As in the paper, a figure lists the methods it beats."""
    lines: list[list[str]] = []
    for value, group in groupby(points, key=lambda point: point[0]):
        rows = [row for _, row in group]
        heading = overall if value is None else f"{AXES[axis]}: {value}"
        lines.append([heading, *METRICS.values()])
        for number, row in enumerate(rows):
            cells = (_cell(row, metric, rows) for metric in METRICS)
            lines.append([f"{_letter(number)}  {row.method}", *cells])
        lines.append([""] * (1 + len(METRICS)))
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    text = ("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines)
    return (
        "\n".join(text) + f"\n{points[0][1].buyers:,} buyers. ± gives a 95% interval.\n"
        f"Letters name the methods that a figure beats "
        f"(paired t-test, p < {SIGNIFICANCE}, uncorrected)."
    )


def _letter(number: int) -> str:
    return chr(ord("a") + number)


def _cell(row: Accuracy, metric: str, rivals: list[Accuracy]) -> str:
    figure = getattr(row, metric)
    beaten = "".join(
        _letter(number)
        for number, rival in enumerate(rivals)
        if figure > getattr(rival, metric) and row.p_values[metric][rival.method] < SIGNIFICANCE
    )
    return f"{figure:.3f} ±{getattr(row, metric + '_error'):.3f} {beaten}"


def records(points: Points, axis: str = "size", *, flat: bool = False) -> list[dict[str, Any]]:
    """A dictionary for each row. A flat one has a column `METRIC_p_METHOD` for every method."""
    methods = dict.fromkeys(row.method for _, row in points)
    found = []
    for value, row in points:
        record: dict[str, Any] = {**vars(row), axis: value}
        if flat:
            tests = record.pop("p_values")
            record |= {f"{m}_p_{other}": tests[m].get(other) for m in tests for other in methods}
        found.append(record)
    return found


def check_chart(path: Path) -> None:
    """Refuse a chart that cannot be saved, before the work of making it."""
    if path.suffix.lower() not in CHART_FORMATS:
        raise InputError(f"A chart's name must end in one of: {', '.join(CHART_FORMATS)}.")
    if not path.parent.is_dir():
        raise InputError(f"There is no folder {path.parent} for the chart.")


def draw(points: Points, path: Path, axis: str = "size", caption: str = "") -> None:
    """Hit ratio at 10 along the axis, with a line and a 95% band for each method."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=(8, 4.8), layout="constrained")
    axes = figure.subplots()
    values = sorted({value for value, _ in points if value is not None})
    for number, method in enumerate(dict.fromkeys(row.method for _, row in points)):
        own = [(value, row) for value, row in points if row.method == method and value is not None]
        x, y = [value for value, _ in own], [row.hit10 for _, row in own]
        axes.plot(x, y, marker="osD^v<>PX*"[number % 10], markersize=5, label=method)
        low, high = ([row.hit10 + sign * row.hit10_error for _, row in own] for sign in (-1, 1))
        axes.fill_between(x, low, high, alpha=0.1, linewidth=0)
    if axis in ("reviews", "neighbours"):
        axes.set_xscale("log")
        axes.minorticks_off()
    axes.set_xticks(values, [f"{value:,}" for value in values])
    axes.set(xlabel=AXES[axis], ylabel="Hit ratio at 10", ylim=(0, None))
    axes.set_title(caption, loc="left", fontsize="small")
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside right center", frameon=False)
    figure.savefig(path, dpi=150)
