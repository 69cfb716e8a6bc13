"""Asking the reviews of one product, or of those that are compared."""

from typing import Any
from urllib.parse import urlencode

from django.http import QueryDict

from recsite.catalog import topics
from recsite.shop.context import ShopContext, StepContext
from recsite.shop.forms.fields import typed
from recsite.shop.models import Event
from recsite.shop.presenters import Presentation
from recsite.shop.presenters.comparison import compared
from recsite.shop.presenters.reviews import FIRST_OF_A_SIDE, SIDES

WHOLE_PAGE = 10


def ask(at: StepContext, query: QueryDict, row: int | None = None) -> Presentation:
    at.require(at.answers_questions)
    question = typed(query, "question")
    picks, ids = compared(at, query) if row is None else ([], [at.card_at(row).id])
    side = query.get("side", "") if row is not None and query.get("side") in SIDES else ""
    values = answer(at, question, ids, side, query.get("page"))
    asked = urlencode({"question": question})
    values |= {
        "asking": "compare/ask/" if row is None else f"product/{row}/ask/",
        "picked": picks,
        "asked": asked,
        "query": f"{asked}&side={side}",
    }
    detail = {
        "question": question,
        "subject": values["subject"] and values["subject"].key,
        "counts": {each["card"].id: each["count"] for each in values["answers"]},
        **({"p": picks} if picks else {}),
        **({"side": side, "page": values["paged"].number} if values["paged"] else {}),
    }
    event = Event(kind="question", product="" if row is None else ids[0], detail=detail)
    return Presentation("shop/answers.html", values, event)


def answer(
    shop: ShopContext, question: str, ids: list[str], side: str = "", page: str | None = None
) -> dict[str, Any]:
    """Each product's counts, and its clearest sentences on each side or a page of one side's."""
    snapshot = shop.formatter.snapshot
    subject, counts = topics.ask(snapshot, question, ids)
    size = WHOLE_PAGE if side else FIRST_OF_A_SIDE if len(ids) == 1 else 1
    answers: list[dict[str, Any]] = []
    for product, count in counts.items():
        totals = {"for": count.positive, "against": count.negative, "neutral": count.neutral}
        names = [name for name, total in totals.items() if total and side in ("", name)]
        if len(ids) > 1 and count.positive + count.negative:
            names = [name for name in names if name != "neutral"]
        sides = [
            (
                SIDES[name],
                topics.answers(snapshot, subject, product, name, page=page, per_page=size),
            )
            for name in names
            if subject
        ]
        answers.append({"card": shop.formatter.card(product), "count": count, "sides": sides})
    paged = answers[0]["sides"][0][1] if side and answers[0]["sides"] else None
    return {"question": question, "subject": subject, "answers": answers, "paged": paged}
