from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("shop", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="event",
            name="kept_page",
            field=models.BinaryField(help_text="Of a hosted visit's look, compressed", null=True),
        ),
        migrations.AlterField(
            model_name="event",
            name="format",
            field=models.PositiveSmallIntegerField(default=2),
        ),
        migrations.AlterField(
            model_name="step",
            name="format",
            field=models.PositiveSmallIntegerField(default=2),
        ),
    ]
