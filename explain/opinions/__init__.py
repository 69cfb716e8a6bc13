"""From a review's text to its opinions: a feature, a score and the words that show it."""

from explain.opinions.discovery import Discovery, ProposedFeature, discover, draft_domain
from explain.opinions.engines import ENGINES, load_engine
from explain.opinions.engines.base import Engine
from explain.opinions.opinion import Opinion, Passage
from explain.opinions.parallel import mine_all
from explain.opinions.quotations import quotation
from explain.opinions.rivals import Rivals

__all__ = [
    "ENGINES",
    "Discovery",
    "Engine",
    "Opinion",
    "Passage",
    "ProposedFeature",
    "Rivals",
    "discover",
    "draft_domain",
    "load_engine",
    "mine_all",
    "quotation",
]
