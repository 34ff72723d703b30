import json

from tests.campaign import body_of
from tests.engines import running_engine
from tests.pooling.endpoints.live import Live


def test_an_erasure_takes_the_credentials_of_the_persons_endpoints_and_no_others(campaign):
    ann = campaign.add("ann", "researcher")
    with running_engine() as engine:
        live = Live(campaign, engine)
        hers, owners = live.add(ann, api_key="ann's key"), live.add(api_key="the owner's key")
        exported = body_of(ann.get("me/export/")).decode()

        assert live.admin.post("users/ann/erase/", name="ann").status_code < 300
        tried = [live.call("POST", f"{each}try/").status_code for each in (hers, owners)]

    assert len(json.loads(exported)["projects"][0]["endpoints"]) == 1
    assert "ann's key" not in exported
    assert tried == [400, 200]
    assert [each.headers["Authorization"] for each in engine.requests] == ["the owner's key"]
