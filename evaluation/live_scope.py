"""Which topics a figure from the grades as they stand covers. `scope` does so for a release."""

from django.core.exceptions import PermissionDenied

from evaluation.scope import ALL, split_label
from projects.access import Member
from projects.errors import Refusal
from projects.models import Project, Split
from projects.named_topics import ids_in_use


def live_split(member: Member, asked: str) -> str:
    """All, dev or test. Whoever is under the seal gets dev, which holds nothing that is sealed."""
    project = member.project
    if member.is_under_seal and asked == Split.TEST:
        raise PermissionDenied("The test split is sealed until an owner opens it.")
    # An owner may see the sealed split, but should not do so by accident.
    is_held_to_dev = member.is_under_seal or (project.test_sealed and not asked)
    split = Split.DEV.value if is_held_to_dev else asked or ALL
    if split != ALL and not project.topics.filter(split=split).exists():
        raise Refusal(f"No topic is in {split_label(split)}.", field="split")
    return split


def topics_in(project: Project, split: str) -> list[str]:
    in_split = project.topics.filter(split=split).values_list("key", flat=True)
    return sorted(ids_in_use(project) if split == ALL else in_split)
