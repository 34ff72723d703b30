import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('pooling', '0001_initial'),
    ]

    operations = [
        migrations.AddField(
            model_name='item',
            name='first_unit',
            field=models.ForeignKey(db_index=False, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='projects.unit'),
        ),
        migrations.AddField(
            model_name='item',
            name='kept_for',
            field=models.ForeignKey(db_index=False, null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='projects.unit'),
        ),
        migrations.AddIndex(
            model_name='item',
            index=models.Index(condition=models.Q(('first_unit__isnull', False)), fields=['first_unit'], name='item_moved'),
        ),
        migrations.AddIndex(
            model_name='item',
            index=models.Index(condition=models.Q(('kept_for__isnull', False)), fields=['kept_for'], name='item_kept'),
        ),
    ]
