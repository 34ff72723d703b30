from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('projects', '0006_allowed_hosts'),
    ]

    operations = [
        migrations.AlterField(
            model_name='job',
            name='lane',
            field=models.CharField(choices=[('changes', 'Changes'), ('consensus', 'Consensus'), ('figures', 'Figures'), ('calls', 'Calls'), ('watch', 'Watch')], max_length=20),
        ),
    ]
