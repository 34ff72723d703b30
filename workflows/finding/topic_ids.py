"""The topic behind an id in a line of qrels or of a run."""

from django.http import Http404

from projects.models import NamedTopics, Project, Topic
from projects.topics import find_topic


def topic_behind(project: Project, key: str) -> Topic | None:
    """Unsaved, if only uploaded qrels know the id."""
    try:
        return find_topic(project, key)
    except Http404:
        if wording := project.wordings.filter(key=key).first():
            return wording.topic
    is_graded = key in NamedTopics.ids_in(project, graded=True)
    return Topic(project=project, key=key) if is_graded else None
