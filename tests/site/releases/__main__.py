"""Keeps a small database of this version for later ones: `python -m tests.site.releases`."""

import json
import lzma
import random
import tempfile
from pathlib import Path

from recsite import __version__
from tests.benchmarks.harness import set_up_django
from tests.recsite.shop.shopper import Connection, Shopper
from tests.site.contents import exported_tables, write_small_catalog
from tests.sites import Site

set_up_django()
from tests import crowd  # noqa: E402

# Nothing may change as time passes: sessions last, and the unfinished participant is late already.
SETTLE = """
from datetime import timedelta
from django.db.models import F
Session.objects.update(expire_date="2999-01-01T00:00Z")
Participant.objects.filter(status="active").update(consented=F("consented") - timedelta(days=1))
"""

with tempfile.TemporaryDirectory() as folder:
    site = Site(folder)
    site.run(*write_small_catalog(site.data_dir))
    first = site.json("export_catalog", "cams")[0]
    (site.data_dir / "prices.csv").write_text(f"id,price\n{first['id']},{first['price'] + 5}\n")
    site.run("import_catalog", "cams", "--products=prices.csv")
    entrance = crowd.launch(site, "cams", 10)
    with site.serving():
        shopper, participant, finisher = (Shopper(Connection(site.url)) for _ in range(3))
        pages = [shopper.start("cams", max_price=250, weight_zoom=5)]
        pages.append(shopper.press("need", text="for my vacation, and lighter"))
        for move in ("save:", "category:", "critique:", "dismiss:", "choose:"):
            pages.append(shopper.press(shopper.page.buttons(move)[0]))
        list(crowd.take_part(finisher, entrance, random.Random(0)))
        stages = crowd.take_part(participant, entrance, random.Random(1))
        next(stage for stage in stages if stage == "task")
        participant.press("start")
    site.run("shell", "-c", SETTLE)
    kept = {
        "tables": exported_tables(site),
        "shopper": shopper.send.cookies["sessionid"].value,
        "choices": {page.path: page.buttons("choose:") for page in pages},
        "participant": participant.send.cookies["sessionid"].value,
        "task": participant.page.path,
    }
    site.run("backup", backup := site.data_dir / "backup")
    for suffix, data in (("sqlite3", backup.read_bytes()), ("json", json.dumps(kept).encode())):
        Path(__file__).with_name(f"{__version__}.{suffix}.xz").write_bytes(lzma.compress(data))
