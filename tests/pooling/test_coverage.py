from tests.campaign import run_text, upload


def test_text_is_missed_only_where_there_is_something_to_judge(campaign):
    def codes():
        return [finding["code"] for finding in campaign.get("runs/system/")["findings"]]

    campaign.do("runs/", file=upload(run_text("system", {"1": ["a"]})))
    campaign.do("releases/", name="old", file=upload("1 0 a 1\n"))
    assert codes() == []
    campaign.do("topics/", file=upload("1\ttea\n"))
    assert codes() == []
    campaign.change("releases/old/withdrawal/", "PUT")
    campaign.counts()
    assert codes() == ["no_text"]
