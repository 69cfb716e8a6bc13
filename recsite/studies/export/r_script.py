"""`analysis.R`: the design as R data, followed by the script that analyses any design."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from recsite.studies.analysis.measures import shape_of
from recsite.studies.design.schema import QUESTIONNAIRES, Design

SCRIPT = Path(__file__).with_name("analysis.R")
PLACE = "design <- NULL"


def r_script(design: Design) -> str:
    crossing, names = design.crossing, design.condition_names
    parts = {
        "significance": design.significance,
        "conditions": tuple(names),
        "factors": [
            {
                "name": factor.name,
                "within": factor.subjects == "within",
                "levels": tuple(each[place] for each in crossing.conditions),
            }
            for place, factor in enumerate(crossing.factors)
        ],
        "groups": [tuple(names[place] for place in group) for group in crossing.groups],
        "outcomes": [{"key": key, "shape": shape_of(key)} for key in design.outcomes],
        "pairs": design.pairs,
        "hypotheses": [
            each.model_dump(include={"outcome", "expect", "condition", "baseline"})
            for each in design.hypotheses
        ],
        "questions": [
            {"key": q.key, "type": q.type, "scale": q.scale, "after_task": part == "after_task"}
            for part in QUESTIONNAIRES
            for q in getattr(design, part)
        ],
    }
    lines = ",\n".join(f"  {name} = {_in_r(value)}" for name, value in parts.items())
    return SCRIPT.read_text(encoding="utf-8").replace(PLACE, f"design <- list(\n{lines}\n)", 1)


def _in_r(value: Any) -> str:
    """A tuple is a vector. Text is quoted in ASCII, so that no locale or content can break it."""
    match value:
        case bool():
            return str(value).upper()
        case str():
            return f'"{"".join(map(_character, value))}"'
        case tuple():
            return f"c({', '.join(map(_in_r, value))})"
        case list():
            return "list(" + ",".join(f"\n    {_in_r(each)}" for each in value) + ")"
        case Mapping():
            return f"list({', '.join(f'{key} = {_in_r(each)}' for key, each in value.items())})"
    return repr(value)


def _character(each: str) -> str:
    return each if " " <= each <= "~" and each not in '"\\' else f"\\U{{{ord(each):x}}}"
