"""Many values as one text: to group rows by them, or to fetch a large group as one row."""

from typing import Any

from django.db.models import Aggregate, Func, QuerySet, Subquery, TextField
from django.db.models.functions import Cast


class _Joined(Func):
    """Not an `Aggregate`, for which Django would add a GROUP BY."""

    function = "GROUP_CONCAT"
    template = "%(function)s(%(expressions)s, ' ')"
    output_field = TextField()

    def as_postgresql(self, compiler: Any, connection: Any, **more: Any) -> Any:
        return self.as_sql(compiler, connection, function="STRING_AGG", **more)


class Listed(_Joined, Aggregate):
    """A group's values with spaces between, which no id holds.

    They are in no order, but the lists of one query are in the same.
    """

    def __init__(self, value: Any) -> None:
        super().__init__(Cast(value, TextField()))


def joined(rows: QuerySet[Any], value: Any) -> Subquery:
    """With spaces between, in no order. Null if there are no rows."""
    return Subquery(rows.order_by().values(joined=_Joined(Cast(value, TextField()))))
