import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('pooling', '0003_endpoints'),
    ]

    operations = [
        migrations.AddField(
            model_name='querying',
            name='texts',
            field=models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='projects.upload'),
        ),
    ]
