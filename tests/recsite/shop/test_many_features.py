import pytest

from critiquing.domain import Domain, Feature
from tests.recsite.catalog.catalogs import product, publish
from tests.recsite.shop.shopper import Shopper, through

pytestmark = pytest.mark.django_db


def test_pages_stay_short_with_two_hundred_features(client):
    features = {f"f{n}": Feature(label=f"size {n}", direction="more") for n in range(200)}
    records = [product(f"c{row}", **dict.fromkeys(features, row + 1.0)) for row in range(3)]
    domain = Domain(name="things", noun="thing", features=features)
    publish(records, domain=domain, mine=False, listed=True)
    shopper = Shopper(through(client))
    assert "176 more" in shopper.open("/shop/cams/").text
    page = shopper.press("start", weight_f199=5)
    facts = page.find(r"<dt>(Size \d+)</dt>")
    assert len(facts) == 16 and "Size 199" in facts
    assert {specs.count("size") for specs in page.find(r'class="specs">([^<]*)')} == {16}
