from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('judging', '0001_initial'),
    ]

    operations = [
        migrations.AddField(
            model_name='release',
            name='terms',
            field=models.JSONField(null=True),
        ),
    ]
