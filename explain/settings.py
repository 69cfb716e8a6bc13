"""The settings of a visit. A study's condition is one of these."""

from typing import Literal

from pydantic import Field, field_validator

from critiquing.ranking.utility import ALPHA
from critiquing.reviewers import find_method
from critiquing.types import Record


class Settings(Record):
    """How products are ranked and shown."""

    interface: Literal["senti-org", "org", "list"] = Field(
        "senti-org",
        description="Categories titled with values and opinions (senti-org), categories with no "
        "opinion shown anywhere (org), or a plain ranked list.",
    )
    rule: Literal["default", "published"] = Field(
        "default", description="How tradeoffs are found and categories chosen."
    )
    recommender: str = Field(
        "lcrm-plus",
        description="The reviewer model that fills in unstated weights and finds what like-minded "
        "reviewers chose.",
    )
    learner: Literal["bayes", "published", "none"] = Field(
        "bayes", description="How critiques and chosen categories change the weights."
    )
    rank_with_reviews: bool = Field(
        True, description="Whether reviews count in the ranking, be their opinions shown or not."
    )
    alpha: float = Field(
        ALPHA,
        ge=0,
        le=1,
        description="The share of an attribute's weight that goes to its value, and not to "
        "reviewers' opinion of it.",
    )
    k: int = Field(25, ge=1, le=100, description="Products on a page, the top candidate included.")
    m: int = Field(4, ge=1, le=8, description="The most categories on a page.")
    z: int = Field(6, ge=1, le=12, description="The most products in a category.")

    @field_validator("recommender")
    @classmethod
    def _is_a_method(cls, name: str) -> str:
        find_method(name)
        return name

    @property
    def shows_opinions(self) -> bool:
        """Whether mined opinions may be seen and critiqued."""
        return self.interface != "org"


PRESETS = {
    "default": Settings(),
    "published": Settings(rule="published", recommender="lcrm", learner="published"),
}
