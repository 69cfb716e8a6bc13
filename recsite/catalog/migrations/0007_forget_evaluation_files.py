from django.apps.registry import Apps
from django.db import migrations


def forget(apps: Apps, schema_editor: object) -> None:
    """They hold figures of earlier methods. The worker computes each again at first need."""
    apps.get_model("catalog", "File").objects.filter(role="evaluation").delete()


class Migration(migrations.Migration):
    dependencies = [("catalog", "0006_computations")]

    operations = [migrations.RunPython(forget, migrations.RunPython.noop)]
