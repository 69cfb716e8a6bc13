"""Putting a catalog into a site, and reading out all that the site holds."""

import csv
import io
import zipfile
from pathlib import Path

SAMPLES = Path(__file__).parents[2] / "fixtures/samples/cameras"


def write_small_catalog(folder):
    """Arguments that import thirty of the sample cameras as `cams`."""
    for name, lines in (("products.csv", 31), ("reviews.csv", 400)):
        kept = (SAMPLES / name).read_text().splitlines(keepends=True)[:lines]
        (folder / name).write_text("".join(kept))
    files = ["--products", folder / "products.csv", "--reviews", folder / "reviews.csv"]
    return ["import_catalog", "cams", "--domain=cameras", "--fictional", *files]


def exported_tables(site):
    """The rows of every table that the site exports."""
    texts = {"catalog": site.run("export_catalog", "cams").stdout}
    for name, options in (("visits", []), ("study", ["--study=senti-org"])):
        site.run("export_logs", *options, "--out", path := site.data_dir / f"{name}.zip")
        with zipfile.ZipFile(path) as export:
            tables = [file for file in export.namelist() if file.endswith(".csv")]
            texts |= {f"{name}/{file}": export.read(file).decode("utf-8-sig") for file in tables}
    return {name: list(csv.DictReader(io.StringIO(text))) for name, text in texts.items()}
