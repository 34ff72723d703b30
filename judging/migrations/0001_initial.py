import django.db.models.deletion
import judging.models.judgments
import judging.models.quality
import judging.models.releases
import uuid
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('pooling', '0001_initial'),
        ('projects', '0001_initial'),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name='AgreementReport',
            fields=[
                ('project', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='+', serialize=False, to='projects.project')),
                ('figures', models.JSONField(default=dict)),
                ('stamp', models.UUIDField(default=uuid.uuid4)),
            ],
        ),
        migrations.CreateModel(
            name='Assignment',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('public_id', models.UUIDField(default=uuid.uuid4, unique=True)),
                ('state', models.CharField(choices=[('leased', 'Leased'), ('judged', 'Judged'), ('surplus', 'Surplus'), ('later', 'Later'), ('cannot', 'Cannot'), ('expired', 'Expired'), ('barred', 'Barred'), ('flagged', 'Flagged'), ('tested', 'Tested'), ('set_aside', 'Set Aside'), ('retired', 'Retired'), ('withdrawn', 'Withdrawn')], max_length=10)),
                ('purpose', models.CharField(choices=[('work', 'Work'), ('training', 'Training'), ('qualifying', 'Qualifying'), ('check', 'Check')], default='work', max_length=10)),
                ('expires', models.DateTimeField(null=True)),
                ('times_put_off', models.PositiveIntegerField(default=0)),
                ('note', models.TextField(blank=True)),
                ('grade', models.PositiveSmallIntegerField(null=True)),
                ('answered', models.DateTimeField(null=True)),
                ('votes_seen', models.JSONField(null=True)),
                ('item', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='assignments', to='pooling.item')),
            ],
        ),
        migrations.CreateModel(
            name='Assessor',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(blank=True, max_length=255)),
                ('key', models.CharField(default=judging.models.judgments.new_key, max_length=12)),
                ('simulated', models.BooleanField(default=False)),
                ('set_aside', models.BooleanField(default=False)),
                ('highlight_terms', models.JSONField(default=dict)),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='assessors', to='projects.project')),
                ('topic', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='projects.topic')),
                ('user', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to=settings.AUTH_USER_MODEL)),
            ],
        ),
        migrations.CreateModel(
            name='Dispute',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('public_id', models.UUIDField(default=uuid.uuid4, unique=True)),
                ('cause', models.CharField(choices=[('disagreement', 'The votes are far apart.'), ('tie', 'No grade has a majority.'), ('no_extra_voter', 'No grade has a majority, and nobody is left to ask.'), ('cannot_judge', 'Assessors could not judge it.'), ('flagged', 'An assessor has flagged it.'), ('unsure', 'Weighing the votes leaves the grade in doubt.'), ('reopened', 'It has been sent for another look.'), ('corrected', 'An owner has graded it directly.')], max_length=20)),
                ('held_until', models.DateTimeField(null=True)),
                ('times_skipped', models.PositiveIntegerField(default=0)),
                ('flagged', models.BooleanField(default=False)),
                ('reopened', models.BooleanField(default=False)),
                ('holder', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='judging.assessor')),
                ('item', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, related_name='dispute', to='pooling.item')),
            ],
        ),
        migrations.CreateModel(
            name='Ordering',
            fields=[
                ('project', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='+', serialize=False, to='projects.project')),
                ('measure', models.CharField(default='nDCG@10', max_length=200)),
                ('items', models.PositiveIntegerField(default=0)),
                ('behind', models.PositiveIntegerField(default=0)),
                ('unplaced', models.BooleanField(default=False)),
                ('paused_until', models.DateTimeField(null=True)),
            ],
        ),
        migrations.CreateModel(
            name='PayRate',
            fields=[
                ('project', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='+', serialize=False, to='projects.project')),
                ('amount', models.DecimalField(decimal_places=4, max_digits=12)),
                ('per', models.CharField(choices=[('hour', 'For each hour'), ('judgment', 'For each judgment')], max_length=8)),
                ('currency', models.CharField(blank=True, max_length=10)),
            ],
        ),
        migrations.CreateModel(
            name='QualityPolicy',
            fields=[
                ('project', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='+', serialize=False, to='projects.project')),
                ('training', models.BooleanField(default=False)),
                ('qualifying_items', models.PositiveSmallIntegerField(default=0)),
                ('check_rate', models.FloatField(default=0)),
                ('rate_since', models.DateTimeField(null=True)),
                ('pass_mark', models.FloatField(default=0.7)),
                ('within_one', models.BooleanField(default=False)),
                ('min_checks', models.PositiveSmallIntegerField(default=10)),
                ('seed', models.BigIntegerField(default=judging.models.quality.new_seed)),
            ],
        ),
        migrations.CreateModel(
            name='StoredFit',
            fields=[
                ('project', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='+', serialize=False, to='projects.project')),
                ('weights', models.JSONField(null=True)),
                ('items', models.PositiveIntegerField()),
                ('behind', models.PositiveIntegerField(default=0)),
            ],
        ),
        migrations.CreateModel(
            name='TalliedVotes',
            fields=[
                ('item', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='+', serialize=False, to='pooling.item')),
                ('votes', models.JSONField()),
                ('topic_id', models.IntegerField()),
                ('hour', models.IntegerField(null=True)),
            ],
        ),
        migrations.CreateModel(
            name='AsideVote',
            fields=[
                ('assignment', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='+', serialize=False, to='judging.assignment')),
                ('votes', models.PositiveIntegerField()),
                ('lowered_target', models.BooleanField()),
            ],
        ),
        migrations.CreateModel(
            name='Standing',
            fields=[
                ('assessor', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='standing', serialize=False, to='judging.assessor')),
                ('stage', models.CharField(choices=[('training', 'In training'), ('qualifying', 'Qualifying'), ('work', 'At work')], default='training', max_length=10)),
                ('pause', models.CharField(blank=True, choices=[('failed_qualifying', 'Did not reach the mark in qualifying'), ('too_few_items', 'Ran out of qualifying items'), ('checks', 'Fell under the mark on checks'), ('by_hand', 'Paused by an owner')], max_length=20)),
                ('grace', models.PositiveSmallIntegerField(default=0)),
                ('since', models.DateTimeField(null=True)),
                ('qualifying_round', models.JSONField(default=list)),
                ('waived', models.BooleanField(default=False)),
                ('places', models.JSONField(default=list)),
            ],
        ),
        migrations.AddField(
            model_name='assignment',
            name='assessor',
            field=models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='assignments', to='judging.assessor'),
        ),
        migrations.CreateModel(
            name='Consent',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('terms', models.TextField()),
                ('given', models.DateTimeField(auto_now_add=True)),
                ('withdrawn', models.DateTimeField(null=True)),
                ('assessor', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='consents', to='judging.assessor')),
            ],
        ),
        migrations.CreateModel(
            name='Correction',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('public_id', models.UUIDField(default=uuid.uuid4, unique=True)),
                ('doc', models.CharField(blank=True, max_length=255)),
                ('kind', models.CharField(choices=[('assessors', 'Reopened for assessors'), ('adjudicator', 'Reopened for an adjudicator'), ('corrected', 'Grade corrected directly'), ('undone', 'Ruling undone'), ('added', 'Added for assessors to judge'), ('added_graded', 'Added with a grade')], max_length=20)),
                ('reason', models.TextField(blank=True)),
                ('created', models.DateTimeField(auto_now_add=True)),
                ('taken_back', models.DateTimeField(null=True)),
                ('made_by', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('taken_back_by', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('topic', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='corrections', to='projects.topic')),
            ],
        ),
        migrations.CreateModel(
            name='CorrectedPair',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('doc', models.CharField(max_length=255)),
                ('round', models.PositiveSmallIntegerField()),
                ('withdrawn', models.BooleanField(default=False)),
                ('superseded', models.BooleanField(default=False)),
                ('topic', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='projects.topic')),
                ('correction', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='pairs', to='judging.correction')),
            ],
        ),
        migrations.CreateModel(
            name='Priority',
            fields=[
                ('dispute', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='priority', serialize=False, to='judging.dispute')),
                ('batch', models.PositiveIntegerField()),
            ],
        ),
        migrations.CreateModel(
            name='FormerName',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=255)),
                ('assessor', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='former_names', to='judging.assessor')),
            ],
        ),
        migrations.CreateModel(
            name='GapCount',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('gap', models.IntegerField()),
                ('others', models.PositiveSmallIntegerField()),
                ('items', models.IntegerField()),
                ('assessor', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='judging.assessor')),
            ],
        ),
        migrations.CreateModel(
            name='Judgment',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('public_id', models.UUIDField(default=uuid.uuid4)),
                ('grade', models.PositiveSmallIntegerField()),
                ('comment', models.TextField(blank=True)),
                ('seconds', models.FloatField(null=True)),
                ('evidence', models.JSONField(default=list)),
                ('blind', models.BooleanField(default=True)),
                ('submission_key', models.CharField(blank=True, max_length=200)),
                ('withdrawn', models.BooleanField(default=False)),
                ('restored', models.BooleanField(default=False)),
                ('created', models.DateTimeField(auto_now_add=True)),
                ('assignment', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='judgments', to='judging.assignment')),
                ('rubric_version', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='projects.rubricversion')),
                ('upload', models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='projects.upload')),
            ],
        ),
        migrations.CreateModel(
            name='KnownAnswer',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('public_id', models.UUIDField(default=uuid.uuid4, unique=True)),
                ('use', models.CharField(choices=[('training', 'Training'), ('qualifying', 'Qualifying'), ('check', 'Checks')], max_length=10)),
                ('grade', models.PositiveSmallIntegerField()),
                ('explanation', models.TextField(blank=True)),
                ('origin', models.CharField(max_length=300)),
                ('retired', models.BooleanField(default=False)),
                ('item', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, related_name='known', to='pooling.item')),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='known_answers', to='projects.project')),
                ('topic', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='projects.topic')),
            ],
        ),
        migrations.CreateModel(
            name='OwnTopicsOnly',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('project', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='projects.project')),
                ('user', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to=settings.AUTH_USER_MODEL)),
            ],
        ),
        migrations.CreateModel(
            name='PairCount',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('first_grade', models.PositiveSmallIntegerField()),
                ('second_grade', models.PositiveSmallIntegerField()),
                ('items', models.IntegerField()),
                ('first', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='judging.assessor')),
                ('second', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='judging.assessor')),
            ],
        ),
        migrations.CreateModel(
            name='PatternCount',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('part', models.PositiveSmallIntegerField(choices=[(0, 'Whole'), (1, 'Topic'), (2, 'Hour')])),
                ('key', models.IntegerField()),
                ('grades', models.TextField()),
                ('items', models.IntegerField()),
                ('project', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='projects.project')),
            ],
        ),
        migrations.CreateModel(
            name='Question',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('public_id', models.UUIDField(default=uuid.uuid4, unique=True)),
                ('text', models.TextField()),
                ('submission_key', models.CharField(blank=True, max_length=200)),
                ('asked', models.DateTimeField(auto_now_add=True)),
                ('state', models.CharField(choices=[('open', 'Open'), ('answered', 'Answered'), ('closed', 'Closed')], default='open', max_length=8)),
                ('guidance', models.TextField(blank=True)),
                ('reply', models.TextField(blank=True)),
                ('finished', models.DateTimeField(null=True)),
                ('judgments_before', models.PositiveIntegerField(null=True)),
                ('asker', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='questions', to='judging.assessor')),
                ('assignment', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='judging.assignment')),
                ('read_by', models.ManyToManyField(related_name='questions_read', to='judging.assessor')),
                ('topic', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='questions', to='projects.topic')),
            ],
        ),
        migrations.CreateModel(
            name='Release',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=100)),
                ('provisional', models.BooleanField(default=False)),
                ('sources', models.JSONField()),
                ('counts', models.JSONField()),
                ('sha256', models.CharField(max_length=64)),
                ('qrels', models.FileField(max_length=200, upload_to=judging.models.releases.release_path)),
                ('provenance', models.FileField(max_length=200, upload_to=judging.models.releases.release_path)),
                ('manifest', models.FileField(max_length=200, upload_to=judging.models.releases.release_path)),
                ('chunk_qrels', models.FileField(blank=True, max_length=200, upload_to=judging.models.releases.release_path)),
                ('chunks', models.FileField(blank=True, max_length=200, upload_to=judging.models.releases.release_path)),
                ('is_base', models.BooleanField(default=False)),
                ('created', models.DateTimeField()),
                ('withdrawn', models.DateTimeField(null=True)),
                ('withdrawn_because', models.TextField(blank=True)),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='releases', to='projects.project')),
                ('upload', models.OneToOneField(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='projects.upload')),
                ('was_base_on', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='projects.rubric')),
            ],
        ),
        migrations.CreateModel(
            name='Ruling',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('public_id', models.UUIDField(default=uuid.uuid4)),
                ('grade', models.PositiveSmallIntegerField()),
                ('reason', models.TextField(blank=True)),
                ('votes', models.JSONField()),
                ('asked', models.PositiveIntegerField()),
                ('blind', models.BooleanField(default=True)),
                ('created', models.DateTimeField(auto_now_add=True)),
                ('adjudicator', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='rulings', to='judging.assessor')),
                ('dispute', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='rulings', to='judging.dispute')),
                ('rubric_version', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='projects.rubricversion')),
            ],
        ),
        migrations.AddField(
            model_name='dispute',
            name='ruling',
            field=models.OneToOneField(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='judging.ruling'),
        ),
        migrations.AddField(
            model_name='dispute',
            name='suspended',
            field=models.OneToOneField(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='judging.ruling'),
        ),
        migrations.AddField(
            model_name='correction',
            name='ruling',
            field=models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='corrections', to='judging.ruling'),
        ),
        migrations.CreateModel(
            name='Sighting',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('doc', models.CharField(max_length=255)),
                ('topic', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='projects.topic')),
                ('user', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to=settings.AUTH_USER_MODEL)),
            ],
        ),
        migrations.CreateModel(
            name='TopicChoice',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('warning', models.TextField(blank=True)),
                ('accepted', models.BooleanField()),
                ('made', models.DateTimeField(auto_now=True)),
                ('assessor', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='topic_choices', to='judging.assessor')),
                ('topic', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='projects.topic')),
            ],
        ),
        migrations.CreateModel(
            name='VoterCount',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('topic_id', models.IntegerField()),
                ('items', models.IntegerField()),
                ('assessor', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='judging.assessor')),
            ],
        ),
        migrations.CreateModel(
            name='Allocation',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('segment', models.JSONField(null=True)),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='allocations', to='projects.project')),
                ('topic', models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='projects.topic')),
                ('user', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to=settings.AUTH_USER_MODEL)),
            ],
            options={
                'constraints': [models.UniqueConstraint(fields=('user', 'topic'), name='topic_allocated_once'), models.UniqueConstraint(fields=('project', 'segment', 'user'), name='segment_allocated_once'), models.CheckConstraint(condition=models.Q(models.Q(('segment__isnull', False), ('topic', None)), models.Q(('segment__isnull', True), ('topic__isnull', False)), _connector='OR'), name='topic_or_segment')],
            },
        ),
        migrations.AddIndex(
            model_name='assignment',
            index=models.Index(fields=['assessor', 'state'], name='assignment_by_state'),
        ),
        migrations.AddIndex(
            model_name='assignment',
            index=models.Index(fields=['assessor', 'answered'], name='assignment_history'),
        ),
        migrations.AddIndex(
            model_name='assignment',
            index=models.Index(condition=models.Q(('note', ''), _negated=True), fields=['answered'], name='assignment_noted'),
        ),
        migrations.AddIndex(
            model_name='assignment',
            index=models.Index(condition=models.Q(('expires__isnull', False)), fields=['expires'], name='assignment_leased'),
        ),
        migrations.AddIndex(
            model_name='judgment',
            index=models.Index(fields=['created', 'id'], name='judgment_by_time'),
        ),
        migrations.AddIndex(
            model_name='judgment',
            index=models.Index(condition=models.Q(('comment', ''), _negated=True), fields=['created', 'id'], name='judgment_commented'),
        ),
        migrations.AddConstraint(
            model_name='assignment',
            constraint=models.UniqueConstraint(fields=('item', 'assessor'), name='assigned_once'),
        ),
        migrations.AddConstraint(
            model_name='assessor',
            constraint=models.UniqueConstraint(fields=('project', 'user'), name='assessor_account_once'),
        ),
        migrations.AddConstraint(
            model_name='assessor',
            constraint=models.UniqueConstraint(condition=models.Q(('name', ''), _negated=True), fields=('project', 'name'), name='assessor_name_once'),
        ),
        migrations.AddIndex(
            model_name='correctedpair',
            index=models.Index(fields=['topic', 'doc'], name='corrected_pair'),
        ),
        migrations.AddField(
            model_name='priority',
            name='project',
            field=models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='projects.project'),
        ),
        migrations.AddConstraint(
            model_name='formername',
            constraint=models.UniqueConstraint(fields=('assessor', 'name'), name='former_once'),
        ),
        migrations.AddConstraint(
            model_name='gapcount',
            constraint=models.UniqueConstraint(fields=('assessor', 'gap', 'others'), name='gap_once'),
        ),
        migrations.AddConstraint(
            model_name='owntopicsonly',
            constraint=models.UniqueConstraint(fields=('project', 'user'), name='kept_once'),
        ),
        migrations.AddConstraint(
            model_name='paircount',
            constraint=models.UniqueConstraint(fields=('first', 'second', 'first_grade', 'second_grade'), name='cell_once'),
        ),
        migrations.AddConstraint(
            model_name='patterncount',
            constraint=models.UniqueConstraint(fields=('project', 'part', 'key', 'grades'), name='pattern_once'),
        ),
        migrations.AddConstraint(
            model_name='question',
            constraint=models.UniqueConstraint(condition=models.Q(('submission_key', ''), _negated=True), fields=('asker', 'submission_key'), name='asked_once'),
        ),
        migrations.AddConstraint(
            model_name='release',
            constraint=models.UniqueConstraint(fields=('project', 'name'), name='release_once'),
        ),
        migrations.AddConstraint(
            model_name='sighting',
            constraint=models.UniqueConstraint(fields=('topic', 'doc', 'user'), name='seen_once'),
        ),
        migrations.AddConstraint(
            model_name='topicchoice',
            constraint=models.UniqueConstraint(fields=('assessor', 'topic'), name='chosen_once'),
        ),
        migrations.AddConstraint(
            model_name='votercount',
            constraint=models.UniqueConstraint(fields=('assessor', 'topic_id'), name='voter_once'),
        ),
        migrations.AddIndex(
            model_name='priority',
            index=models.Index(fields=['project', 'batch'], name='dispute_queue'),
        ),
    ]
