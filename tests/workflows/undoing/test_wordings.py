from tests.campaign import run_text
from tests.workflows.undoing.steps import imported, told, undo

HEADER = "topic,id,query\n"


def queries(campaign):
    return {each["id"]: each["query"] for each in campaign.get("wordings/")["results"]}


def test_what_a_file_added_goes_unless_it_was_edited_or_given_again(campaign):
    imported(campaign, "topics", "1\tdrink\n")
    first = imported(campaign, "wordings", "1\ttea\n1\tchai\n1\tcha\n1\tbrew\n1\ttea\n")
    second = imported(campaign, "wordings", f"{HEADER}1,1-2,char\n1,,cha\n", reword=True)
    imported(campaign, "runs", run_text("system", {"1-1": ["a"]}))
    campaign.change("wordings/1-4/", query="cuppa")
    assert "leave out the results under its id in 1 run" in told(campaign, first)

    undo(campaign, first)
    assert queries(campaign) == {"1-2": "char", "1-3": "cha", "1-4": "cuppa"}
    undo(campaign, second)
    assert queries(campaign) == {"1-4": "cuppa"}


def test_a_query_that_a_file_moved_to_another_id_comes_back(campaign):
    imported(campaign, "topics", "1\tdrink\n")
    imported(campaign, "wordings", f"{HEADER}1,w,tea\n")
    file = imported(campaign, "wordings", f"{HEADER}1,,tea\n1,w,chai\n", reword=True)
    assert queries(campaign) == {"w": "chai", "1-1": "tea"}

    undo(campaign, file)

    assert queries(campaign) == {"w": "tea"}
