"""What an erasure would do. Each function refuses where the erasure would."""

from django.db.models import QuerySet

from judging.models import Assessor, Judgment, Ruling
from judging.models.questions import Question
from projects.consequences import Consequences
from projects.models import User
from qrelsmith.wording import count_of
from workflows.privacy import erasing, traces

_RELEASES = "Every release, byte for byte. A name that is in its manifest stays there."
_BEYOND_REACH = (
    "What others have written about them, and whatever is in backups, logs and downloaded files."
)


def of_erasing_account(user: User) -> Consequences:
    erasing.require_erasable(user)
    joined = list(traces.projects_of(user).filter(memberships__user=user).distinct())
    alone = [project for project in joined if erasing.is_alone_in(project, user)]
    assessors, shared = Assessor.objects.filter(user=user), len(joined) - len(alone)
    others = User.objects.exclude(pk=user.pk)
    is_last = user.is_superuser and others and not others.filter(is_superuser=True).exists()
    return Consequences.of(
        [
            f"The account {user} is erased for ever, with its sessions, tokens and links. "
            "This cannot be undone.",
            shared
            and f"They leave {count_of(shared, 'project')}. Their unfinished items go back to "
            "the queue, and topics that were allocated to them alone are open to all.",
            *(
                f"{p.name} has no other member, and is deleted with all that it holds."
                for p in alone
            ),
            is_last and "The installation is left without an administrator.",
            *_on_words(assessors.exclude(project__in=alone)),
            "A random alias replaces the name on the audit trail, in jobs, and in the names of "
            "runs and files.",
        ],
        [
            *_on_grades(assessors.exclude(project__in=alone)),
            _RELEASES,
            "What they gave to a project: topics, documents, runs, guidance, the rubric with its "
            "examples, and reasons for exclusions.",
            _BEYOND_REACH,
        ],
    )


def of_erasing_imported(assessor: Assessor) -> Consequences:
    erasing.require_no_import(assessor.project)
    only = Assessor.objects.filter(pk=assessor.pk)
    return Consequences.of(
        [
            f"The name {assessor.name} is erased for ever, with any earlier one. "
            "This cannot be undone.",
            *_on_words(only),
            "The stored copies of all labels files of this project are deleted. The labels stay.",
            "A file that names them would count as a new assessor's, and so vote twice. Take "
            "their rows out of any file that you import again.",
        ],
        [*_on_grades(only), _RELEASES, _BEYOND_REACH],
    )


def _on_words(assessors: QuerySet[Assessor]) -> list[str]:
    if not assessors.exists():
        return []
    questions = Question.objects.filter(asker__in=assessors).count()
    asked = f", with their {count_of(questions, 'question')}" if questions else ""
    return [
        f"Their comments, notes, marked passages, reasons and consents go{asked}.",
        "Their timings go, so hours and pay can no longer be worked out. Settle those first.",
    ]


def _on_grades(assessors: QuerySet[Assessor]) -> list[object]:
    graded = Judgment.objects.filter(assignment__assessor__in=assessors, withdrawn=False)
    grades = graded.values("assignment").distinct().count()
    rulings = Ruling.objects.filter(adjudicator__in=assessors).count()
    return [
        grades and f"Their {count_of(grades, 'grade')}, under a random key, counting as before.",
        rulings and f"Their {count_of(rulings, 'ruling')}, under a random key.",
    ]
