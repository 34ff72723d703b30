from tests.campaign import Person
from tests.engines import running_engine
from tests.qrelsmith_site.surroundings import fence_in, own_engine, own_file
from tests.workflows.corpora.steps import ask_to_register


def test_a_walk_reaches_only_its_own_engine_and_files(campaign, monkeypatch, tmp_path):
    campaign.stock({"1": ["a"]})
    admin = Person("ada", admin=True)
    campaign.owner.post(f"{campaign.path}members/", username="ada", role="owner")
    (stray := tmp_path / "stray.tsv").write_text("a\ttext of a\n")
    fence_in(monkeypatch)

    with running_engine() as other:
        tried = [
            admin.post(f"{campaign.path}endpoints/try/", url=engine.url, allow_host=True)
            for engine in (other, own_engine())
        ]
    read = [ask_to_register(admin, path=path) for path in (str(stray), own_file())]

    assert [each.status_code for each in tried + read] == [400, 200, 400, 201]
    assert other.requests == []
