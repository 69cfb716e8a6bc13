"""The third stage of a turn: which products a page shows, and all that it says of them."""

from critiquing.preferences import Bound
from explain.pages.layout import lay_out
from explain.pages.notes import annotate
from explain.ranking import Ranking
from explain.turns import Page


def organise(ranking: Ranking, dropped: tuple[Bound, ...]) -> Page:
    return annotate(ranking, lay_out(ranking).model_copy(update={"dropped": dropped}))
