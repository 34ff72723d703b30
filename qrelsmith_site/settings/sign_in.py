"""A sign-in provider and mail, each off unless configured. See docs/sign-in.md."""

import os

from qrelsmith_site.provider_and_mail import read_mail, read_provider

PROVIDER = read_provider(os.environ)
PROVIDER_TIMEOUT = 5.0

_MAIL = read_mail(os.environ)
globals().update(_MAIL)
SENDS_MAIL = bool(_MAIL)
EMAIL_TIMEOUT = 10
