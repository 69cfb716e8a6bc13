import re
import subprocess
import sys
from pathlib import Path

import pandas as pd

from tests.critiquing.reviewers.planted import planted

PAGE = Path(__file__).parents[3] / "docs" / "reviewers.md"


def test_the_example_in_the_docs_runs_without_django(tmp_path):
    reviews = planted(900, 45, features=3).reviews
    table = {"product": reviews.product, "stars": reviews.stars}
    for f, key in enumerate(["zoom", "price", "battery"]):
        table[f"{key}_opinion"] = reviews.opinions[:, f]
        table[f"{key}_mentions"] = reviews.mentions[:, f]
    pd.DataFrame(table).to_csv(tmp_path / "reviews.csv", index=False)
    (example,) = re.findall(r"```python\n(.*?)```", PAGE.read_text(encoding="utf-8"), re.DOTALL)
    code = f"import sys; sys.modules['django'] = None\n{example}"
    printed = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True)
    kinds, top, *rows = printed.splitlines()
    assert set(re.findall(r"\w+", kinds)) == {"Zoom", "Price", "Battery"}
    assert [int(name) % 3 for name in re.findall(r"\d+", top)] == [0] * 5
    hits = {row.split()[0]: float(row.split()[2]) for row in rows}
    assert hits["lcrm-plus"] > hits["lcrm"] > hits["popular"]
