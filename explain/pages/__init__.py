"""The third stage of a turn: which products a page shows, and all that it says of them."""

from critiquing.preferences import Bound
from explain.needs.understanding import Understanding
from explain.pages.layout import lay_out
from explain.pages.notes import annotate
from explain.ranking import Ranking
from explain.turns import Page


def organise(
    ranking: Ranking, dropped: tuple[Bound, ...], understood: Understanding | None
) -> Page:
    of_the_action = {"dropped": dropped, "understood": understood}
    return annotate(ranking, lay_out(ranking).model_copy(update=of_the_action))
