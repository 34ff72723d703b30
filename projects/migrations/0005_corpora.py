import uuid
from typing import Any

import django.db.models.deletion
from django.db import migrations, models


def mark_superseding_uploads(apps: Any, schema_editor: Any) -> None:
    uploads = apps.get_model('projects', 'Upload').objects
    counted = uploads.annotate(stored=models.Count('units'))
    superseding = counted.filter(stored__gt=models.F('new_documents'))
    uploads.filter(pk__in=superseding.values('pk')).update(supersedes=True)


class Migration(migrations.Migration):

    dependencies = [
        ('projects', '0004_calls_lane'),
    ]

    operations = [
        migrations.AddField(
            model_name='upload',
            name='fetched',
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name='upload',
            name='supersedes',
            field=models.BooleanField(default=False),
        ),
        migrations.CreateModel(
            name='Corpus',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.SlugField(unique=True)),
                ('key', models.UUIDField(default=uuid.uuid4)),
                ('path', models.TextField(blank=True)),
                ('dataset', models.CharField(blank=True, max_length=255)),
                ('hints', models.JSONField(default=dict)),
                ('all_projects', models.BooleanField(default=False)),
                ('read_version', models.CharField(blank=True, max_length=64)),
                ('documents', models.PositiveBigIntegerField(null=True)),
                ('fault', models.TextField(blank=True)),
                ('projects', models.ManyToManyField(related_name='+', to='projects.project')),
            ],
        ),
        migrations.CreateModel(
            name='Attachment',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('version', models.CharField(blank=True, max_length=64)),
                ('corpus', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='attachments', to='projects.corpus')),
                ('project', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='projects.project')),
            ],
        ),
        migrations.CreateModel(
            name='IgnoredField',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=255)),
                ('project', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='projects.project')),
            ],
            options={
                'constraints': [models.UniqueConstraint(fields=('project', 'name'), name='ignored_once')],
            },
        ),
        migrations.RunPython(mark_superseding_uploads, migrations.RunPython.noop),
    ]
