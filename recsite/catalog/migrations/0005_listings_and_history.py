import django.db.models.deletion
from django.apps.registry import Apps
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor


def begin_history(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """Every snapshot so far was published when it was made, after the one before it."""
    last: dict[int, int] = {}
    snapshots = apps.get_model("catalog", "StoredSnapshot").objects
    rows = snapshots.using(schema_editor.connection.alias).order_by("created")
    for pk, catalog, created in list(rows.values_list("pk", "catalog", "created")):
        rows.filter(pk=pk).update(published_at=created, previous=last.get(catalog))
        last[catalog] = pk


class Migration(migrations.Migration):
    dependencies = [
        ("catalog", "0004_evidence"),
    ]

    operations = [
        migrations.CreateModel(
            name="DeletedSample",
            fields=[
                ("slug", models.SlugField(max_length=60, primary_key=True, serialize=False)),
            ],
        ),
        migrations.AddField(
            model_name="catalog",
            name="former_slug",
            field=models.CharField(blank=True, max_length=60),
        ),
        migrations.AddField(
            model_name="job",
            name="snapshot",
            field=models.OneToOneField(
                null=True, on_delete=django.db.models.deletion.SET_NULL, to="catalog.storedsnapshot"
            ),
        ),
        migrations.AddField(
            model_name="product",
            name="specifications",
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name="storedsnapshot",
            name="note",
            field=models.CharField(blank=True, max_length=300),
        ),
        migrations.AddField(
            model_name="storedsnapshot",
            name="previous",
            field=models.BigIntegerField(null=True),
        ),
        migrations.AddField(
            model_name="storedsnapshot",
            name="published_at",
            field=models.DateTimeField(null=True),
        ),
        migrations.AlterField(
            model_name="job",
            name="state",
            field=models.CharField(
                choices=[
                    ("draft", "Draft"),
                    ("queued", "Queued"),
                    ("running", "Running"),
                    ("ready", "Ready"),
                    ("failed", "Failed"),
                ],
                default="draft",
                max_length=10,
            ),
        ),
        migrations.AlterField(
            model_name="job",
            name="task",
            field=models.CharField(
                choices=[
                    ("discover", "Discover"),
                    ("import", "Import"),
                    ("refresh", "Refresh"),
                    ("delete", "Delete"),
                ],
                default="import",
                max_length=10,
            ),
        ),
        migrations.CreateModel(
            name="Correction",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("kind", models.CharField(max_length=10)),
                ("target", models.TextField()),
                ("field", models.CharField(blank=True, max_length=40)),
                ("value", models.JSONField(null=True)),
                (
                    "catalog",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="corrections",
                        to="catalog.catalog",
                    ),
                ),
            ],
        ),
        migrations.RunPython(begin_history, migrations.RunPython.noop),
    ]
