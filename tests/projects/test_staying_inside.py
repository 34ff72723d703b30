import pytest
from django.test.utils import override_script_prefix

from projects.web.pages import is_inside


@pytest.mark.parametrize("path", ["/qrels/", "/qrels/projects/a/?next=/../b"])
def test_a_path_under_the_sub_path_is_inside(path):
    with override_script_prefix("/qrels/"):
        assert is_inside(path)


@pytest.mark.parametrize(
    "path", ["", "/wiki/", "/qrelsx/", "/qrels/../wiki/", "/qrels/%2e%2E/", "/qrels/.\t./"]
)
def test_a_path_that_leads_to_the_rest_of_the_host_is_not(path):
    with override_script_prefix("/qrels/"):
        assert not is_inside(path)


@pytest.mark.parametrize("path", ["//example.org/", "/\\example.org/", "https://example.org/"])
def test_another_host_is_not(path):
    assert not is_inside(path)
