import zipfile
from io import StringIO

import pytest
from django.core.management import call_command

from recsite.accounts.models import User
from recsite.studies.models import Study
from tests.recsite.studies.helpers import likenesses, table


@pytest.mark.django_db(transaction=True)
def test_finders_pilots_and_exports_with_each_interface(client, catalog, tmp_path):
    for line in (
        "create_study finders --catalog cams",
        "pilot_study finders --participants 6",
        f"export_logs --study finders --include-pilot --out {tmp_path}/out.zip",
    ):
        call_command(*line.split(), stdout=StringIO())
    with zipfile.ZipFile(tmp_path / "out.zip") as export:
        tasks = table(export, "tasks")
    assert sorted(row["interface"] for row in tasks) == sorted(["ask", "filters", "senti-org"] * 2)
    assert all(row["status"] == "finished" and row["chosen"] for row in tasks)
    assert all((row["cycles"] == "") == (row["interface"] == "filters") for row in tasks)
    study = Study.objects.get()
    client.force_login(User.objects.create_superuser("operator"))
    results = client.get(f"{study.get_absolute_url()}results/", {"who": "pilot"})
    (cycles,) = (each for each in results.context["analysis"].outcomes if each.key == "cycles")
    assert [arm.summary.n for arm in cycles.arms].count(
        0
    ) == 1 and "nan" not in results.text.split()
    assert list(study.design.differences()) == ["interface"]
    assert not any(each.nearly_the_same for each in likenesses(study))
