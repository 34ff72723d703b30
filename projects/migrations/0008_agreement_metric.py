from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('projects', '0007_watch_lane'),
    ]

    operations = [
        migrations.AddField(
            model_name='project',
            name='agreement_metric',
            field=models.CharField(choices=[('krippendorffs_alpha', 'Ordinal alpha'), ('cohens_kappa', "Cohen's kappa"), ('weighted_kappa', 'Quadratic weighted kappa')], default='krippendorffs_alpha', max_length=20),
        ),
    ]
