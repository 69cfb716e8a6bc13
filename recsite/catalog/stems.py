"""The index of a dataset's reviews by their stems, made once and stored."""

from critiquing.types import Ints
from explain.needs.index import ReviewIndex
from recsite.catalog.publishing.families import count_once
from recsite.catalog.publishing.ledger import Ledger
from recsite.catalog.publishing.mining import texts
from recsite.catalog.storage import files

ROLE = "stems"


def index_of(catalog_id: int, dataset_id: int) -> ReviewIndex:
    """Its reviews are the ledger's links, in their order."""
    if files.find(ROLE, dataset_id=dataset_id):
        return ReviewIndex(**files.load_arrays(dataset_id, ROLE))
    ledger = Ledger.load(dataset_id)
    stars, numbers = (ledger.facts[name][ledger.review] for name in ("stars", "number"))
    index = ReviewIndex.of(texts(catalog_id, numbers), ledger.product, stars, numbers)
    files.save_arrays(dataset_id, ROLE, index.arrays(), compress=False)
    return index


def counted_texts(catalog_id: int, dataset_id: int, family: Ints) -> list[str]:
    """The text of each of a dataset's `Reviews`, which count once on their family."""
    ledger = Ledger.load(dataset_id)
    once = count_once(family[ledger.product], ledger.review, ledger.facts["length"])
    return list(texts(catalog_id, ledger.facts["number"][ledger.review[once]]))
