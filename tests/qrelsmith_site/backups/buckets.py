"""An S3 of the test's own on loopback, and the setting that names it."""

import json
import logging
import os
from contextlib import contextmanager

import boto3
from moto.server import ThreadedMotoServer

KEYS = {"access_key": "dummy-id", "secret_key": "dummy-secret"}
# So that boto3 asks nothing but the endpoint that it is given, and gives up at once.
ONLY_THE_MOCK = {
    "AWS_EC2_METADATA_DISABLED": "true",
    "AWS_CONFIG_FILE": os.devnull,
    "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
    "AWS_MAX_ATTEMPTS": "1",
    "no_proxy": "127.0.0.1",
}


class Bucket:
    def __init__(self, endpoint, name):
        self._options = {"endpoint_url": endpoint, "region_name": "us-east-1"}
        session = boto3.Session(*KEYS.values())
        self.s3 = session.resource("s3", **self._options).create_bucket(Bucket=name)
        self._options |= {"bucket_name": name, "location": "ours", **KEYS}

    def setting(self, **options):
        return {"BACKEND": "storages.backends.s3.S3Storage", "OPTIONS": self._options | options}

    def environment(self, key):
        chosen = {"QRELSMITH_STORAGE": json.dumps(self.setting()), "QRELSMITH_SECRET_KEY": key}
        return ONLY_THE_MOCK | chosen

    def files(self):
        found = self.s3.objects.all()
        return {each.key.removeprefix("ours/"): each.get()["Body"].read() for each in found}


@contextmanager
def mock_s3():
    """Gives its address."""
    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    mock = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    mock.start()
    try:
        yield f"http://127.0.0.1:{mock.get_host_and_port()[1]}"
    finally:
        mock.stop()
