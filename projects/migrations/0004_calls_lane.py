from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('projects', '0003_job_question'),
    ]

    operations = [
        migrations.AlterField(
            model_name='job',
            name='lane',
            field=models.CharField(choices=[('changes', 'Changes'), ('consensus', 'Consensus'), ('figures', 'Figures'), ('calls', 'Calls')], max_length=20),
        ),
    ]
