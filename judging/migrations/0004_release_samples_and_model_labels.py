from django.db import migrations, models

import judging.models.releases


class Migration(migrations.Migration):

    dependencies = [
        ('judging', '0003_model_labels'),
    ]

    operations = [
        migrations.AddField(
            model_name='release',
            name='sampled_qrels',
            field=models.FileField(blank=True, max_length=200, upload_to=judging.models.releases.release_path),
        ),
        migrations.AddField(
            model_name='release',
            name='sample',
            field=models.FileField(blank=True, max_length=200, upload_to=judging.models.releases.release_path),
        ),
        migrations.AddField(
            model_name='release',
            name='filled_by',
            field=models.TextField(blank=True),
        ),
        migrations.AddField(
            model_name='release',
            name='fill_depth',
            field=models.PositiveIntegerField(null=True),
        ),
        migrations.AddField(
            model_name='release',
            name='model_qrels',
            field=models.FileField(blank=True, max_length=200, upload_to=judging.models.releases.release_path),
        ),
    ]
