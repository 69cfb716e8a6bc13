from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("catalog", "0002_dataset_and_stored_snapshot"),
    ]

    operations = [
        migrations.AlterField(
            model_name="job",
            name="format",
            field=models.PositiveSmallIntegerField(default=2),
        ),
        migrations.AlterField(
            model_name="storedsnapshot",
            name="format",
            field=models.PositiveSmallIntegerField(default=2),
        ),
    ]
