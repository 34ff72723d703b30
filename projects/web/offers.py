"""What pages offer only where it is configured."""

from typing import Any

from django.conf import settings
from django.http import HttpRequest


def provider_and_mail(request: HttpRequest) -> dict[str, Any]:
    return {
        "provider_name": settings.PROVIDER and settings.PROVIDER.name,
        "sends_mail": settings.SENDS_MAIL,
    }
