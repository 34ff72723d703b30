from django.db import migrations, models

import pooling.models.pools


class Migration(migrations.Migration):

    dependencies = [
        ('pooling', '0004_querying_texts'),
    ]

    operations = [
        migrations.AddField(
            model_name='pool',
            name='batch',
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AddField(
            model_name='pool',
            name='goes_on',
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name='pool',
            name='picked',
            field=models.FileField(blank=True, upload_to=pooling.models.pools.frame_path),
        ),
        migrations.AddField(
            model_name='pool',
            name='sample',
            field=models.FileField(blank=True, upload_to=pooling.models.pools.frame_path),
        ),
        migrations.AddField(
            model_name='pool',
            name='spent',
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AddField(
            model_name='pool',
            name='stopped',
            field=models.TextField(blank=True),
        ),
    ]
