"""A subquery's values as one text, so that the database can group rows by them."""

from typing import Any

from django.db.models import Func, QuerySet, Subquery, TextField
from django.db.models.functions import Cast


class _Joined(Func):
    """Not an `Aggregate`, for which Django would add a GROUP BY."""

    function = "GROUP_CONCAT"
    template = "%(function)s(%(expressions)s, ' ')"
    output_field = TextField()

    def as_postgresql(self, compiler: Any, connection: Any, **more: Any) -> Any:
        return self.as_sql(compiler, connection, function="STRING_AGG", **more)


def joined(rows: QuerySet[Any], value: Any) -> Subquery:
    """With spaces between, in no order. Null if there are no rows."""
    return Subquery(rows.order_by().values(joined=_Joined(Cast(value, TextField()))))
