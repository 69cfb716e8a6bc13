"""What reviewers wrote: the evidence for an opinion, and answers to a question."""

import datetime
from typing import Annotated, Any

from django.http import HttpRequest
from ninja import Query, Router
from pydantic import BaseModel, Field

from explain.needs.questions import subject_of
from explain.needs.text import LONGEST_TEXT
from recsite.api.catalogs import listed
from recsite.api.replies import Paged, Paging, answers, blaming
from recsite.catalog import topics
from recsite.catalog.evidence import Side, WholeReview
from recsite.embedding.skus import product_with

MOST_ASKED = 5  # products
SIDES, PER_SIDE = ("for", "against"), 3

router = Router(tags=["reviews"])


class Review(BaseModel):
    title: str
    text: str
    stars: float | None
    date: datetime.date | None
    side: Side | None = Field(description="On the feature")
    sentence: str | None = Field(description="The one that decided the side")
    mark: str | None = Field(description="The reviewer's own mark, if that decided it")


class ReviewsWanted(Paging):
    product: str
    feature: str | None = None
    side: Side | None = None


class Question(BaseModel):
    q: Annotated[str, Field(min_length=1, max_length=LONGEST_TEXT)]
    product: list[str] = Field([], max_length=MOST_ASKED, description="Else those most discussed")


class Said(BaseModel):
    product: str
    positive: int
    negative: int
    neutral: int
    unread: int = Field(description="Older reviews on the subject, which were not counted")
    reviews: list[Review] = Field(description="The clearest for, and then against")


class Answer(BaseModel):
    subject: str | None = Field(description="What the question was taken to be about")
    products: list[Said]


@router.get("/catalogs/{slug}/reviews", response=answers({200: Paged[Review]}))
def read_reviews(request: HttpRequest, slug: str, wanted: Query[ReviewsWanted]) -> Any:
    """Newest first. With `feature` and `side`, the evidence for an opinion, clearest first."""
    snapshot, feature = listed(slug).formatter.snapshot, wanted.feature
    with blaming("product", 404):
        product = product_with(snapshot, wanted.product)
    paging: dict[str, Any] = {"page": wanted.page, "per_page": wanted.per_page}
    with blaming("feature"):
        if wanted.side:
            found = topics.counted(snapshot, product, feature or "", wanted.side, **paging)
        else:
            found = topics.reviews(snapshot, product, feature=feature or None, **paging)
    return wanted.of([_review(each) for each in found], found.paginator.count)


@router.get("/catalogs/{slug}/ask", response=answers({200: Answer}))
def ask_the_reviews(request: HttpRequest, slug: str, question: Query[Question]) -> Answer:
    """For and against are praise and complaint of the subject, not yes and no."""
    snapshot = listed(slug).formatter.snapshot
    with blaming("product", 404):
        products = [product_with(snapshot, sku) for sku in question.product]
    with blaming("q"):
        if not (subject := subject_of(snapshot, question.q)):
            return Answer(subject=None, products=[])
        products = products or topics.most_discussed(snapshot, subject, MOST_ASKED)
        counts = topics.ask(snapshot, question.q, products).counts

    def clearest(product: str) -> list[Review]:
        sides = (
            topics.answers(snapshot, subject, product, side, per_page=PER_SIDE) for side in SIDES
        )
        return [_review(each) for side in sides for each in side]

    said = [Said(product=p, reviews=clearest(p), **count._asdict()) for p, count in counts.items()]
    return Answer(subject=subject.label, products=said)


def _review(review: WholeReview) -> Review:
    said = review.quotation
    return Review(
        title=review.title,
        text="".join(part.text for part in review.parts),
        stars=review.stars,
        date=review.date,
        side=said.side if said else None,
        sentence=said.sentence if said and said.is_written else None,
        mark=said.mark if said and said.mark else None,
    )
