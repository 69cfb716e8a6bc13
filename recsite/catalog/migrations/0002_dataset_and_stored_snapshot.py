from django.db import migrations, models


class Migration(migrations.Migration):
    # The other apps' first migrations point at the snapshot by its first name.
    dependencies = [
        ("catalog", "0001_initial"),
        ("shop", "0001_initial"),
        ("studies", "0001_initial"),
    ]

    operations = [
        migrations.RemoveConstraint("file", "one_file_per_build_role"),
        migrations.RenameModel("Snapshot", "StoredSnapshot"),
        migrations.RenameModel("Build", "Dataset"),
        migrations.RenameField("storedsnapshot", "build", "dataset"),
        # Django's SQLite backend cannot rename a part of a composite primary key.
        migrations.RunSQL(
            "ALTER TABLE catalog_product RENAME COLUMN build_id TO dataset_id",
            state_operations=[
                # First, or the renaming would change the first migration's key, which a
                # restore runs again in the same process.
                migrations.AlterField(
                    "product",
                    "pk",
                    models.CompositePrimaryKey(
                        "dataset",
                        "row",
                        blank=True,
                        editable=False,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                migrations.RenameField("product", "build", "dataset"),
            ],
        ),
        migrations.RenameField("file", "build", "dataset"),
        migrations.AddConstraint(
            "file",
            models.UniqueConstraint(fields=("dataset", "role"), name="one_file_per_dataset_role"),
        ),
    ]
