import pytest

from recsite.catalog.models import File
from tests.recsite.catalog.owner import CAMERAS, REVIEWS, Owner


@pytest.fixture
def blank(tmp_path):
    return Owner(tmp_path)


@pytest.fixture
def owner(blank):
    return blank.begin()


@pytest.fixture(params=["listings kept", "from 1.0.0"])
def any_owner(request, owner):
    """The second stands in for 1.0.0's data by what it lacked: listings, and reviews' ids."""
    if request.param == "from 1.0.0":
        owner.begin(CAMERAS, REVIEWS.replace("Review ID", "Other"), "--replace")
        File.objects.filter(role__in=["inventory", "given"]).delete()
    return owner
