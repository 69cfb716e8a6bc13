"""Checks an installed `recsite`, away from the checkout: `python -m tests.installed PROGRAM`."""

import sys
import tempfile
from urllib.request import urlopen

from tests.recsite.shop.shopper import Connection, Shopper
from tests.sites import Site

with tempfile.TemporaryDirectory() as folder, Site(folder, [sys.argv[1]]).serving() as site:
    shopper = Shopper(Connection(site.url))
    page = shopper.start("sample-cameras", max_price=300)
    page = shopper.press(page.buttons("critique")[0])
    assert page.status == 200 and page.buttons("choose"), page.text
    files = set(page.find(r'"(/static/[^"#]+)'))
    assert {address.rsplit(".")[-1] for address in files} >= {"css", "js", "svg"}
    for address in files:
        urlopen(site.url + address).close()
    assert site.json("create_study", "senti-org")["slug"] == "senti-org"
    print(f"{sys.argv[1]} serves a working shop.")
