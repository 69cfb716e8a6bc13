"""The index of a dataset's reviews by their stems, made once and stored."""

from critiquing.products import Products
from critiquing.types import Ints
from explain.needs.index import ReviewIndex
from explain.needs.others import OtherProducts
from recsite.catalog.models import INDEX_ROLE, Product
from recsite.catalog.publishing.families import count_once
from recsite.catalog.publishing.ledger import Ledger
from recsite.catalog.publishing.mining import texts
from recsite.catalog.storage import files


def index_of(catalog_id: int, dataset_id: int, products: Products) -> ReviewIndex:
    """Its reviews are the ledger's links, in their order."""
    if files.find(INDEX_ROLE, dataset_id=dataset_id):
        return ReviewIndex(**files.load_arrays(dataset_id, INDEX_ROLE))
    ledger = Ledger.load(dataset_id)
    stars, numbers = (ledger.facts[name][ledger.review] for name in ("stars", "number"))
    names = (
        Product.objects.filter(dataset_id=dataset_id).order_by("row").values_list("name", flat=True)
    )
    own = OtherProducts(products, list(names)).left_out(texts(catalog_id, numbers), ledger.product)
    index = ReviewIndex.of(own, ledger.product, stars, numbers)
    files.save_arrays(dataset_id, INDEX_ROLE, index.arrays(), compress=False)
    return index


def counted_texts(catalog_id: int, dataset_id: int, family: Ints) -> list[str]:
    """The text of each of a dataset's `Reviews`, which count once on their family."""
    ledger = Ledger.load(dataset_id)
    once = count_once(family[ledger.product], ledger.review, ledger.facts["length"])
    return list(texts(catalog_id, ledger.facts["number"][ledger.review[once]]))
