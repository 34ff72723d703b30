import datetime
import django.db.models.deletion
import monitoring.clock
import uuid
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('projects', '0008_agreement_metric'),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name='Alert',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('public_id', models.UUIDField(default=uuid.uuid4, unique=True)),
                ('key', models.TextField()),
                ('drill', models.BooleanField(default=False)),
                ('pattern', models.CharField(choices=[('recall_only', 'Recall down, MRR steady'), ('both_with_drift', 'Recall and MRR down, with representation drift'), ('both_down', 'Recall and MRR down'), ('coverage', 'Some topics below their floor'), ('judged_share', 'Judged share down'), ('latency_alone', 'Latency up alone'), ('latency', 'Latency up, with other trouble'), ('outage', 'Errors or an outage'), ('satisfaction', 'Satisfaction down'), ('drift', 'Queries have drifted'), ('concept_drift', 'What counts as relevant has drifted')], max_length=20)),
                ('severity', models.CharField(choices=[('warning', 'Warning'), ('critical', 'Critical')], max_length=10)),
                ('size', models.FloatField(default=0)),
                ('title', models.TextField()),
                ('summary', models.TextField()),
                ('examples', models.JSONField(default=list)),
                ('quotes_since', models.DateTimeField(null=True)),
                ('latest', models.TextField()),
                ('opened', models.DateTimeField(default=monitoring.clock.now)),
                ('acknowledged', models.DateTimeField(null=True)),
                ('resolved', models.DateTimeField(null=True)),
                ('quiet_until', models.DateTimeField(null=True)),
                ('first_step_taken', models.BooleanField(default=False)),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='alerts', to='projects.project')),
            ],
        ),
        migrations.CreateModel(
            name='AlertEvent',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('at', models.DateTimeField(default=monitoring.clock.now)),
                ('kind', models.CharField(choices=[('opened', 'Opened'), ('escalated', 'Became critical'), ('sharpened', 'Pattern changed'), ('first_step', 'First step'), ('acknowledged', 'Acknowledged'), ('resolved', 'Resolved')], max_length=20)),
                ('text', models.TextField(blank=True)),
                ('note', models.TextField(blank=True)),
                ('alert', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='timeline', to='monitoring.alert')),
                ('by', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to=settings.AUTH_USER_MODEL)),
            ],
            options={
                'ordering': ['pk'],
            },
        ),
        migrations.CreateModel(
            name='AlertSettings',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('retention_days', models.PositiveSmallIntegerField(default=400)),
                ('project', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='projects.project')),
            ],
        ),
        migrations.CreateModel(
            name='BurnPolicy',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('burn_rate_alert', models.FloatField(default=2.0)),
                ('critical_burn_rate', models.FloatField(default=5.0)),
                ('short_window', models.DurationField(default=datetime.timedelta(seconds=3600))),
                ('long_window', models.DurationField(default=datetime.timedelta(seconds=21600))),
                ('project', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, related_name='burn_policy', to='projects.project')),
            ],
        ),
        migrations.CreateModel(
            name='CachedEmbedding',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('digest', models.CharField(max_length=32)),
                ('vector', models.BinaryField()),
                ('asked', models.DateTimeField()),
                ('project', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='projects.project')),
            ],
        ),
        migrations.CreateModel(
            name='Channel',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('public_id', models.UUIDField(default=uuid.uuid4, unique=True)),
                ('name', models.CharField(max_length=100)),
                ('kind', models.CharField(choices=[('webhook', 'Signed webhook'), ('slack', 'Slack-compatible'), ('mail', 'Mail')], max_length=10)),
                ('least_severity', models.CharField(choices=[('warning', 'Every alert'), ('critical', 'Critical alerts'), ('none', 'No alerts')], default='warning', max_length=10)),
                ('origin', models.TextField(blank=True)),
                ('sealed', models.TextField(blank=True)),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='channels', to='projects.project')),
                ('recipient', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to=settings.AUTH_USER_MODEL)),
            ],
        ),
        migrations.CreateModel(
            name='Delivery',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('public_id', models.UUIDField(default=uuid.uuid4, unique=True)),
                ('event', models.CharField(choices=[('opened', 'Opened'), ('escalated', 'Became critical'), ('sharpened', 'Pattern changed'), ('first_step', 'First step'), ('acknowledged', 'Acknowledged'), ('resolved', 'Resolved')], max_length=20)),
                ('severity', models.CharField(choices=[('warning', 'Warning'), ('critical', 'Critical')], max_length=10)),
                ('pattern', models.CharField(choices=[('recall_only', 'Recall down, MRR steady'), ('both_with_drift', 'Recall and MRR down, with representation drift'), ('both_down', 'Recall and MRR down'), ('coverage', 'Some topics below their floor'), ('judged_share', 'Judged share down'), ('latency_alone', 'Latency up alone'), ('latency', 'Latency up, with other trouble'), ('outage', 'Errors or an outage'), ('satisfaction', 'Satisfaction down'), ('drift', 'Queries have drifted'), ('concept_drift', 'What counts as relevant has drifted')], max_length=20)),
                ('title', models.TextField()),
                ('summary', models.TextField()),
                ('created', models.DateTimeField(default=monitoring.clock.now)),
                ('state', models.CharField(choices=[('waiting', 'Waiting'), ('sent', 'Sent'), ('failed', 'Failed')], default='waiting', max_length=10)),
                ('due', models.DateTimeField(default=monitoring.clock.now)),
                ('tries', models.PositiveSmallIntegerField(default=0)),
                ('tried', models.DateTimeField(null=True)),
                ('error', models.TextField(blank=True)),
                ('alert', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='deliveries', to='monitoring.alert')),
                ('channel', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='deliveries', to='monitoring.channel')),
            ],
        ),
        migrations.CreateModel(
            name='DriftReport',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('public_id', models.UUIDField(default=uuid.uuid4, unique=True)),
                ('kind', models.CharField(choices=[('covariate', 'Covariate'), ('representation', 'Representation'), ('concept', 'Concept')], max_length=20)),
                ('at', models.DateTimeField(default=monitoring.clock.now)),
                ('since', models.DateTimeField()),
                ('state', models.CharField(choices=[('steady', 'Steady'), ('possible', 'Possible drift'), ('drift', 'Drift'), ('accepted', 'Accepted as normal'), ('too_little_data', 'Too little data')], max_length=20)),
                ('online', models.BooleanField(default=False)),
                ('drill', models.BooleanField(default=False)),
                ('summary', models.TextField()),
                ('account', models.JSONField(default=dict)),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='drift_reports', to='projects.project')),
            ],
        ),
        migrations.CreateModel(
            name='DriftSettings',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('kind', models.CharField(choices=[('covariate', 'Covariate'), ('representation', 'Representation'), ('concept', 'Concept')], max_length=20)),
                ('enabled', models.BooleanField(default=True)),
                ('alert_on_drift', models.BooleanField(default=True)),
                ('threshold', models.FloatField(default=0.01)),
                ('reference_window', models.DurationField(default=datetime.timedelta(days=30))),
                ('window', models.DurationField(default=datetime.timedelta(days=1))),
                ('calibration', models.CharField(choices=[('fixed', 'Fixed'), ('bootstrap', 'Calibrated by bootstrap')], default='fixed', max_length=10)),
                ('online', models.BooleanField(default=True)),
                ('expected_run_time', models.DurationField(default=datetime.timedelta(days=30))),
                ('features', models.JSONField(default=list)),
                ('local_model', models.CharField(blank=True, max_length=200)),
                ('retrain_interval', models.DurationField(default=datetime.timedelta(days=14))),
                ('due', models.DateTimeField(null=True)),
                ('normal_since', models.DateTimeField(null=True)),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='drift_settings', to='projects.project')),
            ],
        ),
        migrations.CreateModel(
            name='EarlyRating',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('key', models.CharField(max_length=255)),
                ('rating', models.SmallIntegerField()),
                ('at', models.DateTimeField()),
                ('project', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='projects.project')),
            ],
        ),
        migrations.CreateModel(
            name='ExperimentDefaults',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('min_sample_size', models.PositiveIntegerField(default=10000)),
                ('power', models.FloatField(default=0.8)),
                ('alpha', models.FloatField(default=0.05)),
                ('min_clicks', models.PositiveIntegerField(default=500)),
                ('project', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='projects.project')),
            ],
        ),
        migrations.CreateModel(
            name='GateOverride',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('reason', models.TextField()),
                ('since', models.DateTimeField(default=monitoring.clock.now)),
                ('until', models.DateTimeField()),
                ('project', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, related_name='gate_override', to='projects.project')),
            ],
        ),
        migrations.CreateModel(
            name='LogSource',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('is_file', models.BooleanField(default=False)),
                ('published', models.BooleanField(default=False)),
                ('job', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='projects.job')),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='log_sources', to='projects.project')),
            ],
        ),
        migrations.CreateModel(
            name='LoggedQuery',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('key', models.CharField(max_length=255)),
                ('at', models.DateTimeField()),
                ('lot', models.PositiveSmallIntegerField()),
                ('erased', models.BooleanField(default=False)),
                ('latency_ms', models.FloatField(null=True)),
                ('error', models.BooleanField(default=False)),
                ('rating', models.SmallIntegerField(default=0)),
                ('rated', models.DateTimeField(null=True)),
                ('user_hash', models.CharField(max_length=32, null=True)),
                ('session_hash', models.CharField(max_length=32, null=True)),
                ('segment_lines', models.TextField(blank=True)),
                ('query', models.TextField(blank=True)),
                ('features', models.JSONField(null=True)),
                ('embedding', models.BinaryField(null=True)),
                ('project', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='projects.project')),
                ('source', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='queries', to='monitoring.logsource')),
            ],
        ),
        migrations.CreateModel(
            name='LogCount',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('segment', models.CharField(blank=True, max_length=255)),
                ('grain', models.PositiveIntegerField()),
                ('start', models.BigIntegerField()),
                ('queries', models.BigIntegerField()),
                ('errors', models.BigIntegerField()),
                ('timed', models.BigIntegerField()),
                ('up', models.BigIntegerField()),
                ('down', models.BigIntegerField()),
                ('latencies', models.BinaryField()),
                ('project', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='projects.project')),
                ('source', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='counts', to='monitoring.logsource')),
            ],
        ),
        migrations.CreateModel(
            name='Objective',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('kind', models.CharField(choices=[('availability', 'Availability'), ('topk_coverage', 'Coverage'), ('latency', 'Latency'), ('satisfaction', 'Satisfaction')], max_length=20)),
                ('enabled', models.BooleanField(default=True)),
                ('target', models.FloatField()),
                ('window', models.DurationField()),
                ('k', models.PositiveSmallIntegerField(default=10)),
                ('baseline_share', models.FloatField(default=0.9)),
                ('min_recall', models.FloatField(null=True)),
                ('target_p95', models.PositiveIntegerField(default=1000)),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='objectives', to='projects.project')),
            ],
        ),
        migrations.CreateModel(
            name='OnlineDetector',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('kind', models.CharField(choices=[('covariate', 'Covariate'), ('representation', 'Representation'), ('concept', 'Concept')], max_length=20)),
                ('calibrated', models.DateTimeField()),
                ('seed', models.BigIntegerField()),
                ('detector', models.BinaryField()),
                ('progress', models.BinaryField()),
                ('source', models.JSONField()),
                ('fed_until', models.DateTimeField()),
                ('steps', models.PositiveIntegerField(default=0)),
                ('alarmed', models.BooleanField(default=False)),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='projects.project')),
            ],
        ),
        migrations.CreateModel(
            name='QueryLog',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('keep_days', models.PositiveSmallIntegerField(default=90)),
                ('embedding_length', models.PositiveSmallIntegerField(null=True)),
                ('segments', models.JSONField(default=list)),
                ('salt', models.CharField(default='', max_length=32)),
                ('key_check', models.CharField(default='', max_length=32)),
                ('key_changed', models.DateTimeField(null=True)),
                ('closed_before', models.DateTimeField(null=True)),
                ('project', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, related_name='query_log', to='projects.project')),
            ],
        ),
        migrations.CreateModel(
            name='Runbook',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('pattern', models.CharField(choices=[('recall_only', 'Recall down, MRR steady'), ('both_with_drift', 'Recall and MRR down, with representation drift'), ('both_down', 'Recall and MRR down'), ('coverage', 'Some topics below their floor'), ('judged_share', 'Judged share down'), ('latency_alone', 'Latency up alone'), ('latency', 'Latency up, with other trouble'), ('outage', 'Errors or an outage'), ('satisfaction', 'Satisfaction down'), ('drift', 'Queries have drifted'), ('concept_drift', 'What counts as relevant has drifted')], max_length=20)),
                ('text', models.TextField(blank=True)),
                ('first_step', models.CharField(choices=[('none', 'None'), ('queue_holes', 'Queue the holes for judging'), ('webhook', 'Call a webhook')], default='none', max_length=20)),
                ('channel', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='monitoring.channel')),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='runbooks', to='projects.project')),
            ],
        ),
        migrations.CreateModel(
            name='Watch',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('due', models.DateTimeField(db_index=True, default=monitoring.clock.now)),
                ('simulated', models.BooleanField(default=False)),
                ('project', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, related_name='watch', to='projects.project')),
            ],
        ),
        migrations.AddIndex(
            model_name='alert',
            index=models.Index(fields=['project', 'resolved'], name='alert_by_end'),
        ),
        migrations.AddConstraint(
            model_name='alert',
            constraint=models.UniqueConstraint(condition=models.Q(('resolved', None)), fields=('project', 'key'), name='one_unresolved_alert'),
        ),
        migrations.AddIndex(
            model_name='cachedembedding',
            index=models.Index(fields=['project', 'asked'], name='embedding_by_time'),
        ),
        migrations.AddConstraint(
            model_name='cachedembedding',
            constraint=models.UniqueConstraint(fields=('project', 'digest'), name='embedded_once'),
        ),
        migrations.AddConstraint(
            model_name='channel',
            constraint=models.UniqueConstraint(fields=('project', 'name'), name='channel_name'),
        ),
        migrations.AddIndex(
            model_name='delivery',
            index=models.Index(fields=['channel', 'state'], name='delivery_by_state'),
        ),
        migrations.AddConstraint(
            model_name='delivery',
            constraint=models.UniqueConstraint(fields=('alert', 'channel', 'event'), name='told_once'),
        ),
        migrations.AddIndex(
            model_name='driftreport',
            index=models.Index(fields=['project', 'kind', 'at'], name='drift_report_by_time'),
        ),
        migrations.AddConstraint(
            model_name='driftsettings',
            constraint=models.UniqueConstraint(fields=('project', 'kind'), name='drift_kind_once'),
        ),
        migrations.AddIndex(
            model_name='earlyrating',
            index=models.Index(fields=['project', 'at'], name='early_by_time'),
        ),
        migrations.AddConstraint(
            model_name='earlyrating',
            constraint=models.UniqueConstraint(fields=('project', 'key'), name='early_id_once'),
        ),
        migrations.AddIndex(
            model_name='loggedquery',
            index=models.Index(fields=['project', 'at'], name='logged_by_time'),
        ),
        migrations.AddIndex(
            model_name='loggedquery',
            index=models.Index(fields=['project', 'lot', 'at'], name='logged_by_lot'),
        ),
        migrations.AddIndex(
            model_name='loggedquery',
            index=models.Index(condition=models.Q(('user_hash__isnull', False)), fields=['project', 'user_hash'], name='logged_by_user'),
        ),
        migrations.AddIndex(
            model_name='loggedquery',
            index=models.Index(condition=models.Q(('rating', -1)), fields=['project', 'at'], name='logged_down'),
        ),
        migrations.AddIndex(
            model_name='loggedquery',
            index=models.Index(condition=models.Q(('error', True)), fields=['project', 'at'], name='logged_errors'),
        ),
        migrations.AddConstraint(
            model_name='loggedquery',
            constraint=models.UniqueConstraint(fields=('project', 'key'), name='logged_id_once'),
        ),
        migrations.AddConstraint(
            model_name='logcount',
            constraint=models.UniqueConstraint(fields=('project', 'segment', 'grain', 'start', 'source'), name='log_count_once'),
        ),
        migrations.AddConstraint(
            model_name='objective',
            constraint=models.UniqueConstraint(fields=('project', 'kind'), name='one_objective'),
        ),
        migrations.AddConstraint(
            model_name='onlinedetector',
            constraint=models.UniqueConstraint(fields=('project', 'kind'), name='detector_once'),
        ),
        migrations.AddConstraint(
            model_name='runbook',
            constraint=models.UniqueConstraint(fields=('project', 'pattern'), name='one_runbook'),
        ),
    ]
