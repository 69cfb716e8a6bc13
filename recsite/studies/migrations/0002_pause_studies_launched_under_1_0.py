from typing import Any

from django.db import migrations

WHY = (
    "Paused by the upgrade from release {}. The study gets none of the new parts, but its pages "
    "differ a little from those that its earlier participants saw: see the changelog. The "
    "export's tasks.csv gives each task's release. Resume the study if that suits it."
)


def pause(apps: Any, schema_editor: Any) -> None:
    participants = apps.get_model("studies", "Participant").objects
    finished = participants.filter(cohort__kind="real", status="finished", over_quota=False)
    for study in apps.get_model("studies", "Study").objects.filter(state__in=["open", "paused"]):
        count = finished.filter(cohort__study=study).count()
        study.notes.create(kind="paused", text=WHY.format(study.version), finished=count)
        study.state = "paused"
        study.save(update_fields=["state"])


class Migration(migrations.Migration):
    dependencies = [("studies", "0001_initial")]

    operations = [migrations.RunPython(pause)]
