import pytest

from monitoring import clock
from tests.campaign import Person
from tests.engines import results, running_engine
from tests.monitoring.scenes import START, ranked, watched


@pytest.fixture
def scene(db):
    return watched()


@pytest.fixture
def engine():
    with running_engine() as engine:
        engine.answer = answer
        yield engine


def answer(request):
    return results(*ranked(request.json["query"].split()[1]))


@pytest.fixture
def live(scene, engine):
    """The scene's schedule queries `engine` every hour from START."""
    return connected(scene, engine)


def connected(scene, engine):
    Person("ada", admin=True).post("hosts/", url=engine.url)
    settings = {"name": "shop", "url": engine.url, "retries": 0, "requests_per_second": 1000}
    added = scene.campaign.owner.post(f"{scene.campaign.path}endpoints/", **settings)
    scene.endpoint = f"endpoints/{added.json()['id']}/"
    with clock.held_at(START):
        scene.campaign.change(scene.path, endpoint="shop", every="1h")
    return scene


def troubles(scene, pattern="no_checks"):
    return [each.latest for each in scene.project.alerts.filter(pattern=pattern, resolved=None)]
