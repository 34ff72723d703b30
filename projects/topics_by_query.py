"""Finding the project's topics in a file that has queries and no ids."""

from collections import defaultdict
from collections.abc import Mapping

from projects.models import Project
from qrelsmith.formats.topics import id_for_query


def matches(project: Project, queries: Mapping[str, str]) -> dict[str, list[str]]:
    """For each id whose query is here, the topics that have it, oldest first.

    A topic that was once given its id for that query counts, even if renamed or reworded since.
    """
    present = dict(project.earlier_ids.values_list("key", "topic__key"))
    alike = defaultdict(list)
    for key, query in project.topics.order_by("pk").values_list("key", "query"):
        present[key] = key
        if query:
            alike[id_for_query(query)].append(key)
    made_up = {key: id_for_query(query) for key, query in queries.items()}
    found = {key: [present[id]] if id in present else alike[id] for key, id in made_up.items()}
    return {key: topics for key, topics in found.items() if topics}
