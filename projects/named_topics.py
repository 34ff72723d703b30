"""Topics that a project knows only by their ids, from its qrels and runs."""

from collections.abc import Iterable

from projects import jobs
from projects.database import BATCH_SIZE
from projects.models import NamedTopics, Project, Topic
from projects.other_ids import other_ids

TOPICS_ADOPTED = "projects.topics_adopted"


def ids_in_use(project: Project) -> set[str]:
    """The project's topics and those of its qrels. With none of either, those of its runs."""
    own = set(project.topics.values_list("key", flat=True))
    own |= NamedTopics.ids_in(project, graded=True, standing=True).difference(other_ids(project))
    return own or NamedTopics.ids_in(project, graded=False)


def adopt_topics(project: Project, keys: Iterable[str]) -> None:
    """Make a topic without wording of each id that has none, so that it can carry traits."""
    known = project.topics.values_list("key", flat=True)
    if new := sorted(set(keys).difference(known, other_ids(project))):
        Topic.objects.bulk_create((Topic(project=project, key=key) for key in new), BATCH_SIZE)
        jobs.announce(project, TOPICS_ADOPTED)
