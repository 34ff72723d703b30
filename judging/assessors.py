"""Who the labels of a project come from."""

from django.db import transaction
from django.db.models import F, QuerySet
from django.http import Http404

from judging.models import Assessor
from judging.models.staffing import FormerName
from projects import audit
from projects.access import Member
from projects.errors import Refusal
from projects.models import Project
from projects.prepared import first, prepared
from qrelsmith.errors import InputError, quoted


def assessor_for(member: Member) -> Assessor:
    project, user = member.project, member.user
    known = first(_of_account(project.pk, user.pk))
    assessor = known or Assessor.objects.get_or_create(project=project, user=user)[0]
    assessor.project = project
    return assessor


@prepared
def _of_account(project: int, user: int) -> QuerySet[Assessor]:
    return Assessor.objects.filter(project=project, user=user)


def names_of(project: Project) -> dict[int, str]:
    """A name for each assessor, no two alike."""
    rows = list(project.assessors.values_list("pk", "user__username", "name", "key"))
    names = {pk: username for pk, username, _, _ in rows if username}
    taken = set(names.values())
    for pk, username, given, key in rows:
        if not username:
            name = given or key
            while name in taken:
                name += " (imported)"
            names[pk] = name
            taken.add(name)
    return names


def imported(project: Project) -> QuerySet[Assessor]:
    """Those who are known only from imported labels. An erased one is named by their key."""
    return (
        project.assessors.filter(user=None).exclude(name="").exclude(name=F("key")).order_by("name")
    )


def find_imported(project: Project, pk: int) -> Assessor:
    found = imported(project).filter(pk=pk).first()
    if found is None:
        raise Http404("No assessor of imported labels has that id.")
    return found


def named_in_files(project: Project) -> dict[str, int]:
    """A name from before a renaming still counts, or the same file would vote twice."""
    former = FormerName.objects.filter(assessor__project=project).values_list("name", "assessor")
    return dict(former) | dict(project.assessors.exclude(name="").values_list("name", "pk"))


def for_names(project: Project, names: list[str]) -> dict[str, int]:
    """The assessors that a file of labels names, made if they are new."""
    known = named_in_files(project)
    met: dict[int, str] = {}
    aside = set(project.assessors.filter(set_aside=True).values_list("pk", flat=True))
    for name in filter(known.__contains__, names):
        if known[name] in aside:
            raise InputError(f"the work of {quoted(name)} is set aside; restore it first")
        if (other := met.setdefault(known[name], name)) != name:
            both = f"{quoted(other)} and {quoted(name)}"
            raise InputError(f"{both} are one assessor, who was renamed; use one of the names")
    Assessor.objects.bulk_create(
        Assessor(project=project, name=name) for name in names if name not in known
    )
    return named_in_files(project)


@transaction.atomic
def rename_imported(by: Member, pk: int, name: str) -> Assessor:
    assessor = find_imported(by.project, pk)
    if name == assessor.name:
        return assessor
    if not name.isprintable():
        raise Refusal("A name cannot hold invisible characters.", field="name")
    if named_in_files(by.project).get(name, pk) != pk:
        raise Refusal(f"{quoted(name)} is, or was, the name of another assessor.", field="name")
    assessor.former_names.get_or_create(name=assessor.name)
    audit.record(by.project, by.user, "assessor renamed", earlier=assessor.name, name=name)
    assessor.name = name
    assessor.save(update_fields=["name"])
    return assessor
