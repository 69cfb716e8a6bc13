"""The settings of a visit. A study's condition is one of these."""

from typing import Literal

from pydantic import Field

from critiquing.types import Record


class Settings(Record):
    """How products are ranked and shown."""

    interface: Literal["senti-org", "org", "list"] = "senti-org"
    rule: Literal["default", "published"] = "default"
    recommender: str = "lcrm-plus"
    learner: Literal["bayes", "published", "none"] = "bayes"
    rank_with_reviews: bool = True
    alpha: float = Field(0.5, ge=0, le=1)
    k: int = Field(25, ge=1, le=100)
    m: int = Field(4, ge=1, le=8)
    z: int = Field(6, ge=1, le=12)

    @property
    def shows_opinions(self) -> bool:
        """Whether mined opinions may be seen and critiqued."""
        return self.interface != "org"


PRESETS = {
    "default": Settings(),
    "published": Settings(rule="published", recommender="lcrm", learner="published"),
}
