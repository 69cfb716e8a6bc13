import csv
import random
import shutil
import tomllib
from collections.abc import Iterable, Mapping
from pathlib import Path

from critiquing.domain import load_domain
from scripts.samples.pictures import draw
from scripts.samples.products import invent_products
from scripts.samples.reviews import invent_reviews

HERE = Path(__file__).parent
ROOT = HERE.parents[1]


def write_table(path: Path, rows: Iterable[Mapping[str, object]]) -> None:
    table = list(rows)
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(table[0]), lineterminator="\n")
        writer.writeheader()
        writer.writerows(table)


def make(name: str) -> None:
    recipe = tomllib.loads((HERE / f"{name}.toml").read_text(encoding="utf-8"))
    prose = tomllib.loads((HERE / "prose.toml").read_text(encoding="utf-8"))
    domain, chance = load_domain(name), random.Random(name)
    products = invent_products(recipe, domain, chance)
    tables, pictures = ROOT / "fixtures/samples" / name, ROOT / "static/samples" / name
    for folder in (tables, pictures):
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
    for product in products:
        (pictures / f"{product.id}.svg").write_text(draw(product, chance), encoding="utf-8")
    write_table(
        tables / "products.csv",
        (
            {"id": product.id, "name": product.name, "brand": product.brand}
            | product.specifications
            | {"picture": f"samples/{name}/{product.id}.svg"}
            for product in products
        ),
    )
    write_table(tables / "reviews.csv", invent_reviews(products, recipe, prose, domain, chance))


for recipe_name in ("cameras", "laptops"):
    make(recipe_name)
