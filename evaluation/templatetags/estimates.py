from django import template

from evaluation.estimates.question import budgeted_pools
from projects.models import Project

register = template.Library()


@register.filter
def has_budgeted_pool(project: Project) -> bool:
    """Until it has, no page points to estimates."""
    return budgeted_pools(project).exists()
