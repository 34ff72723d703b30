import csv
import io

import pytest

from qrelsmith.formats.hints import Unclear
from qrelsmith.formats.topics import parse_topics


@pytest.mark.parametrize(("separator", "inside"), [";,", ",;", ",|"])
def test_a_sign_inside_quotes_is_not_taken_for_the_separator(separator, inside):
    rows = [[f'{tea}{inside} "loose"', "x", "n7"] for tea in ("green", "black")]
    csv.writer(saved := io.StringIO(), delimiter=separator).writerows(rows)

    with pytest.raises(Unclear) as asked:
        parse_topics(io.BytesIO(saved.getvalue().encode()))

    assert asked.value.question["rows"] == rows
