"""Every Python example in the docs runs as printed, in a process of its own."""

import re
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from tests.critiquing.reviewers.planted import planted
from tests.sites import Site

ROOT = Path(__file__).parents[1]
EXAMPLES = {
    f"{page.stem}-{number}": code
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
    for number, code in enumerate(
        re.findall(r"```python\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL), 1
    )
}
WITHOUT_DJANGO = "import sys; sys.modules['django'] = None"
# An example with `urlpatterns` is a module of a site, and a shopper goes through its pages.
IN_A_SITE = """
import os, django
os.environ["DJANGO_SETTINGS_MODULE"] = "recsite.settings"
django.setup()
django.conf.settings.ROOT_URLCONF = "__main__"
"""
SHOPPER = """
from recsite.studies.participants.pilot import Browser, Controls
browser = Browser()
page = Controls(*browser("/task/", None))
print(browser.client.get("/").status_code)
page = Controls(*browser(page.action, page.hidden | {"do": "start"}))
print(*browser(page.action, page.hidden | {"do": page.verbs("choose:")[0]}))
print(browser.client.get("/").status_code)
"""


def reviewers_are_modelled(printed):
    kinds, top, *rows = printed
    assert set(re.findall(r"\w+", kinds)) == {"Zoom", "Price", "Battery"}
    assert [int(name) % 3 for name in re.findall(r"\d+", top)] == [0] * 5
    hits = {row.split()[0]: float(row.split()[2]) for row in rows}
    assert hits["lcrm-plus"] > hits["lcrm"] > hits["popular"]


def the_critique_changes_the_top(printed):
    first, second = printed
    assert first != second


def the_top_has_a_good_zoom(printed):
    assert int(*printed) % 3 == 0


def the_shopper_is_confined_until_thanked(printed):
    assert printed == ["403", "/next/ Thank you.", "200"]


CHECKS = {
    "reviewers-1": reviewers_are_modelled,
    "ranking-1": the_critique_changes_the_top,
    "ranking-2": the_top_has_a_good_zoom,
    "shopping-1": the_shopper_is_confined_until_thanked,
}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """An installation with the samples and, in its folder, the tables that the examples read."""
    site = Site(tmp_path_factory.mktemp("docs"))
    site.run("create_study", "senti-org")
    made = planted(900, 45, features=3)
    reviews, zoom = made.reviews, made.products.values[:, 0] ** 2
    table = {"product": reviews.product, "stars": reviews.stars}
    for f, key in enumerate(["zoom", "price", "battery"]):
        table[f"{key}_opinion"] = reviews.opinions[:, f]
        table[f"{key}_mentions"] = reviews.mentions[:, f]
    pd.DataFrame(table).to_csv(site.data_dir / "reviews.csv", index=False)
    products = pd.DataFrame({"id": range(45), "price": 200, "zoom": zoom})
    products.to_csv(site.data_dir / "products.csv")
    return site


@pytest.mark.parametrize("name", sorted(EXAMPLES.keys() | CHECKS.keys()))
def test_an_example_runs_as_printed(site, name):
    code = EXAMPLES[name]
    if "urlpatterns" in code:
        code = f"{IN_A_SITE}{code}{SHOPPER}"
    elif "from recsite" not in code:
        code = f"{WITHOUT_DJANGO}\n{code}"
    printed = subprocess.check_output(
        [sys.executable, "-c", code], cwd=site.data_dir, env=site.env, text=True
    )
    if check := CHECKS.get(name):
        check(printed.splitlines())
