from kombu.exceptions import OperationalError

from qrelsmith_site.celery import app, sweep
from qrelsmith_site.sweeping import Sweeper


def test_beat_logs_an_outage_of_redis_once_and_its_end(monkeypatch, caplog):
    is_up = iter([True, False, False, False, True, True])

    def send(*arguments, **options):
        if not next(is_up):
            raise OperationalError("Connection refused")

    monkeypatch.setattr(sweep, "apply_async", send)
    scheduler = Sweeper(app)

    for _ in range(6):
        scheduler.apply_entry(scheduler.schedule["sweep"])

    down, back = caplog.messages
    assert down.endswith("Connection refused)")
    assert back == "Redis is back"
