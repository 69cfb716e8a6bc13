"""Whether typed needs get a fair top product, and how long they take beside a critique.

python -m tests.benchmarks.needs {tuning,unseen,speed} [SLUG...]

The catalogs must be imported: for the needs in needs.toml, the real cameras, laptops and hotels.
"""

import argparse
import os
import re
import statistics
import time
import tomllib
from pathlib import Path

import django
import numpy as np

from critiquing.critiques import improvement
from critiquing.facets import level
from explain.actions import Critique, Need, Start
from explain.conversation import advance
from tests.benchmarks.harness import print_table

NEEDS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))


def is_fair(snapshot, row, wanted):
    from recsite.catalog.evidence import bullets

    products, opinions = snapshot.products, snapshot.products.opinions
    listing = " ".join(bullets(snapshot, products.ids[row]))

    def pairs(name):
        return wanted.get(name, {}).items()

    columns = [products.domain.column(key) for key in wanted.get("praised", ())]
    return (
        all(level(products, key, "value")[row] <= most for key, most in pairs("most"))
        and all(level(products, key, "value")[row] >= least for key, least in pairs("least"))
        and all(products.choices[key][row] in names for key, names in pairs("is"))
        and all(products.choices[key][row] not in names for key, names in pairs("not"))
        and (opinions.known & (opinions.mean > opinions.typical))[row, columns].all()
        and ("said" not in wanted or is_said_more(snapshot, row, wanted["said"]))
        and re.search(wanted.get("listed", ""), listing, re.IGNORECASE) is not None
        and ("any" not in wanted or any(is_fair(snapshot, row, each) for each in wanted["any"]))
    )


def is_said_more(snapshot, row, pattern):
    from recsite.catalog.publishing.mining import texts

    index = snapshot.index
    satisfied = index.stars >= 4
    written = texts(snapshot.catalog_id, index.numbers[satisfied])
    holds = np.array([bool(re.search(pattern, text, re.IGNORECASE)) for text in written])
    return holds[index.product[satisfied] == row].mean() > holds.mean()


def judge(published, needs):
    rows = []
    for wanted in needs:
        snapshot = published(wanted["catalog"])
        page = advance(snapshot, snapshot.settings, None, Start(text=wanted["need"])).page
        fair = page.matches and is_fair(snapshot, snapshot.products.row(page.top), wanted)
        rows.append([wanted["need"], snapshot.info[page.top].name, "yes" if fair else "NO"])
    print_table(["Need", "Top product", "Fair"], rows)
    print(f"{sum(row[2] == 'yes' for row in rows)} of {len(rows)} are fair.")


def speed_row(slug, snapshot):
    """Each need is new to the process, so that no topic comes from a cache."""
    settings = snapshot.settings
    advance(snapshot, settings, None, Start(text="warm up, under 99999"))
    first = advance(snapshot, settings, None, Start())
    common = snapshot.index.words[np.argsort(-snapshot.index.counts)[:600]].astype(str)
    needs = [each["need"] for each in NEEDS["tuning"] if each["catalog"] == slug]
    needs += [
        f"for {a}, with {b}, under 900" for a, b in zip(common[::14], common[7::14], strict=False)
    ]
    keys = np.array(snapshot.domain.keys)[snapshot.products.has_values].tolist()
    critiques = [
        Critique(product=product, wishes=(improvement(key, "value"),))
        for product in first.page.shown
        for key in keys[:2]
        if not np.isnan(level(snapshot.products, key, "value")[snapshot.products.row(product)])
    ]

    def median(actions):
        seconds = []
        for action in actions:
            began = time.process_time()
            advance(snapshot, settings, first, action)
            seconds.append(time.process_time() - began)
        return 1000 * statistics.median(seconds)

    critique, need = median(critiques), median(Need(text=text) for text in needs)
    return [slug, f"{len(snapshot.index.product):,}", critique, need, need / critique]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=[*NEEDS, "speed"])
    parser.add_argument("slugs", nargs="*", default=["cameras"])
    options = parser.parse_args()
    os.environ["DJANGO_SETTINGS_MODULE"] = "recsite.settings"
    django.setup()
    from recsite.catalog.storage.snapshots import published

    if options.what == "speed":
        rows = [speed_row(slug, published(slug)) for slug in options.slugs]
        print_table(["Catalog", "Reviews", "Critique, ms", "Typed need, ms", "Ratio"], rows)
    else:
        judge(published, NEEDS[options.what])


if __name__ == "__main__":
    main()
