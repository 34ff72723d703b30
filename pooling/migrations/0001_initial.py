import django.db.models.deletion
import django.db.models.expressions
import django.utils.timezone
import pooling.models.runs
import uuid
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('projects', '0001_initial'),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name='Extension',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('until', models.DateTimeField()),
                ('team', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='projects.team')),
            ],
        ),
        migrations.CreateModel(
            name='Item',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('doc', models.CharField(max_length=255)),
                ('start', models.PositiveIntegerField(default=0)),
                ('end', models.PositiveIntegerField(default=0)),
                ('chunk_number', models.PositiveIntegerField(default=0)),
                ('chunk_count', models.PositiveIntegerField(default=0)),
                ('chunk_size', models.PositiveIntegerField(default=0)),
                ('roll_up', models.CharField(blank=True, max_length=20)),
                ('round', models.PositiveSmallIntegerField(default=1)),
                ('shuffle', models.BigIntegerField()),
                ('asked', models.PositiveIntegerField()),
                ('extra', models.PositiveIntegerField(default=0)),
                ('votes', models.PositiveIntegerField(default=0)),
                ('leases', models.PositiveIntegerField(default=0)),
                ('shown', models.BooleanField(default=False)),
                ('closed', models.BooleanField(default=False)),
                ('ceiling', models.PositiveIntegerField(null=True)),
                ('excluded', models.BooleanField(default=False)),
                ('status', models.CharField(choices=[('open', 'Open'), ('settled', 'Settled'), ('disputed', 'Disputed'), ('dropped', 'Dropped'), ('excluded', 'Excluded')], default='open', max_length=10)),
                ('changed', models.BooleanField(default=False)),
                ('wanted', models.GeneratedField(db_persist=True, expression=models.ExpressionWrapper(models.Q(('closed', False), ('unit__isnull', False), ('votes__lt', django.db.models.expressions.CombinedExpression(django.db.models.expressions.CombinedExpression(models.F('asked'), '+', models.F('extra')), '-', models.F('leases'))), ('excluded', False), models.Q(('ceiling', None), ('votes__lt', django.db.models.expressions.CombinedExpression(models.F('ceiling'), '-', models.F('leases'))), _connector='OR')), output_field=models.BooleanField()), output_field=models.BooleanField())),
                ('project', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='items', to='projects.project')),
                ('rubric', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='projects.rubric')),
                ('topic', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='items', to='projects.topic')),
                ('unit', models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='projects.unit')),
            ],
        ),
        migrations.CreateModel(
            name='Pool',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('number', models.PositiveIntegerField()),
                ('state', models.CharField(choices=[('building', 'Building'), ('open', 'Open'), ('paused', 'Paused'), ('cancelled', 'Cancelled')], default='building', max_length=10)),
                ('choice', models.JSONField()),
                ('runs', models.JSONField()),
                ('due', models.DateField(null=True)),
                ('created', models.DateTimeField(auto_now_add=True)),
                ('job', models.OneToOneField(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='projects.job')),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='pools', to='projects.project')),
            ],
        ),
        migrations.CreateModel(
            name='PoolItem',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('asks', models.PositiveSmallIntegerField()),
                ('item', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='entries', to='pooling.item')),
                ('pool', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='entries', to='pooling.pool')),
            ],
        ),
        migrations.CreateModel(
            name='Receipt',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('public_id', models.UUIDField(default=uuid.uuid4, unique=True)),
                ('team_then', models.CharField(blank=True, max_length=100)),
                ('received', models.DateTimeField()),
                ('deadline', models.DateTimeField(null=True)),
                ('zone', models.CharField(max_length=64)),
                ('filename', models.CharField(max_length=255)),
                ('size', models.PositiveBigIntegerField()),
                ('sha256', models.CharField(max_length=64)),
                ('is_replacement', models.BooleanField(default=False)),
                ('run_name', models.CharField(blank=True, max_length=255)),
                ('state', models.CharField(choices=[('pending', 'Being checked'), ('accepted', 'Accepted'), ('unchanged', 'Already here'), ('refused', 'Refused')], default='pending', max_length=10)),
                ('refusal', models.TextField(blank=True)),
                ('checks', models.JSONField(default=list)),
                ('replaced', models.DateTimeField(null=True)),
                ('withdrawn', models.DateTimeField(null=True)),
                ('job', models.OneToOneField(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='projects.job')),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='receipts', to='projects.project')),
                ('submitted_by', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('team', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='projects.team')),
            ],
        ),
        migrations.CreateModel(
            name='Run',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=255)),
                ('tag', models.CharField(max_length=255)),
                ('ranked', models.FileField(upload_to=pooling.models.runs.ranked_path)),
                ('digest', models.CharField(max_length=64)),
                ('topics', models.PositiveIntegerField()),
                ('results', models.PositiveIntegerField()),
                ('file_findings', models.JSONField()),
                ('coverage_findings', models.JSONField()),
                ('latency', models.JSONField(default=dict)),
                ('cost', models.FloatField(null=True)),
                ('notes', models.TextField(blank=True)),
                ('shown_to_all', models.BooleanField(default=False)),
                ('priority', models.PositiveIntegerField(default=0)),
                ('received', models.DateTimeField(default=django.utils.timezone.now)),
                ('created', models.DateTimeField(auto_now_add=True)),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='runs', to='projects.project')),
                ('receipt', models.OneToOneField(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='pooling.receipt')),
                ('submitted_by', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('team', models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='runs', to='projects.team')),
                ('upload', models.OneToOneField(on_delete=django.db.models.deletion.PROTECT, related_name='+', to='projects.upload')),
            ],
        ),
        migrations.AddField(
            model_name='receipt',
            name='run',
            field=models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='receipts', to='pooling.run'),
        ),
        migrations.CreateModel(
            name='SubmissionRules',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('deadline', models.DateTimeField(null=True)),
                ('zone', models.CharField(default='UTC', max_length=64)),
                ('run_limit', models.PositiveIntegerField(null=True)),
                ('project', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='projects.project')),
            ],
        ),
        migrations.AddIndex(
            model_name='item',
            index=models.Index(fields=['project', 'status', 'topic'], name='item_by_status'),
        ),
        migrations.AddIndex(
            model_name='item',
            index=models.Index(condition=models.Q(('wanted', True)), fields=['project', 'topic', 'shuffle'], name='item_queue'),
        ),
        migrations.AddIndex(
            model_name='item',
            index=models.Index(condition=models.Q(('changed', True)), fields=['project'], name='item_changed'),
        ),
        migrations.AddIndex(
            model_name='item',
            index=models.Index(condition=models.Q(('unit', None)), fields=['project'], name='item_without_text'),
        ),
        migrations.AddIndex(
            model_name='item',
            index=models.Index(models.F('topic'), models.F('asked') + models.F('extra'), condition=models.Q(('status', 'open')), name='item_open'),
        ),
        migrations.AddConstraint(
            model_name='item',
            constraint=models.UniqueConstraint(fields=('topic', 'doc', 'start', 'end', 'rubric', 'round'), name='item_once'),
        ),
        migrations.AddConstraint(
            model_name='item',
            constraint=models.CheckConstraint(condition=models.Q(('votes__lte', django.db.models.expressions.CombinedExpression(django.db.models.expressions.CombinedExpression(models.F('asked'), '+', models.F('extra')), '-', models.F('leases')))), name='exact_overlap'),
        ),
        migrations.AddConstraint(
            model_name='pool',
            constraint=models.UniqueConstraint(fields=('project', 'number'), name='pool_once'),
        ),
        migrations.AddConstraint(
            model_name='poolitem',
            constraint=models.UniqueConstraint(fields=('pool', 'item'), name='pooled_once'),
        ),
        migrations.AddConstraint(
            model_name='run',
            constraint=models.UniqueConstraint(fields=('project', 'name'), name='run_name_once'),
        ),
    ]
