"""A catalog that 1.0.0 stored shows its evidence, and can be mined again without its files."""

import csv
import io

from tests.site.test_releases import unpack
from tests.sites import Site


def test_its_counted_reviews_can_be_read_before_and_after_mining_again(tmp_path):
    site = Site(tmp_path)
    (tmp_path / "recsite.sqlite3").write_bytes(unpack("1.0.0.sqlite3"))

    def counted():
        rows = csv.DictReader(io.StringIO(site.run("export_evidence", "cams").stdout))
        sided = [row for row in rows if row["side"] != "neutral"]
        assert all(row["sentence"] for row in sided)
        return {(row["review_number"], row["feature"], row["side"]) for row in sided}

    before = counted()
    assert " 0 texts" not in site.run("mine_catalog", "cams").stdout
    assert len(before & counted()) > 0.8 * len(before) > 100
