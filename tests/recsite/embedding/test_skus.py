import pytest
from django.core.management import call_command

from critiquing.types import InputError
from recsite.catalog.jobs import worker
from recsite.catalog.models import Catalog
from recsite.catalog.storage import snapshots
from recsite.embedding.skus import product_with, sku_of
from tests.recsite.embedding.owners import CAMS, call, owned_catalog, owner_token

pytestmark = pytest.mark.django_db(transaction=True)

SHOPIFY = """Handle,Title,Vendor,Option1 Name,Option1 Value,Variant SKU,Variant Price
dune,Marlent Dune Camera,Marlent,Colour,Blue,DUNE-B,199.00
dune,,,,Red,DUNE-R,249.00
reef,Arvo Reef Camera,Arvo,Title,Default Title,REEF,99.00
"""
WITH_BOTH = "ID,SKU,Name,Price\n7,DUNE-B,Marlent Dune Camera,199\n8,REEF,Arvo Reef Camera,99\n"


@pytest.mark.parametrize(
    ("export", "codes"), [(SHOPIFY, ["dune", "DUNE-R", "DUNE-B"]), (WITH_BOTH, ["7", "DUNE-B"])]
)
def test_a_shop_s_skus_go_in_and_come_out(tmp_path, client, export, codes):
    (file := tmp_path / "products.csv").write_text(export)
    owner = owned_catalog("other", products=3).owner
    call_command("import_catalog", "cams", "--domain=cameras", f"--products={file}")
    Catalog.objects.update(listed=True, owner=owner)
    snapshot = snapshots.published("cams")
    [product] = {product_with(snapshot, code) for code in codes}
    assert sku_of(snapshot, product) == "DUNE-B"
    with pytest.raises(InputError):
        product_with(snapshot, "DUNE-G")
    token = owner_token(Catalog.objects.get(slug="cams"))
    call("post", f"{CAMS}/prices", {"prices": [{"sku": "DUNE-B", "price": 189}]}, token)
    worker.work(once=True)
    version = call("get", f"{CAMS}/update", token=token).json()["version"]
    call("post", f"{CAMS}/update/publish", {"version": version}, token)
    assert client.get(f"{CAMS}/products/DUNE-B").json()["price"] == 189
