import json
from typing import Any

from rest_framework import serializers

from pooling.endpoints.queryings import MAX_DEPTH
from pooling.endpoints.recipes import Auth, Engine
from pooling.run_names import MAX_NAME_LENGTH
from projects.web.api import Shape
from projects.web.fields import Number, Password, Prose


class Text(serializers.CharField):
    def __init__(self, label: str, help_text: str | None = None, **options: Any) -> None:
        defaults = {"required": False, "allow_blank": True, "max_length": 500}
        super().__init__(label=label, help_text=help_text, **{**defaults, **options})


class ApiKey(Password):
    def __init__(self, help_text: str) -> None:
        super().__init__(
            required=False,
            allow_blank=True,
            write_only=True,
            trim_whitespace=True,
            max_length=8000,
            label="API key",
            help_text=help_text,
        )

    def to_internal_value(self, data: Any) -> str:
        key = super().to_internal_value(data)
        if not (key.isascii() and key.isprintable()):
            raise serializers.ValidationError("A header can hold only one line of plain ASCII.")
        return key


class Body(Prose):
    def to_internal_value(self, data: Any) -> str:
        """A script may send the template as JSON, in place of a text that holds JSON."""
        text = json.dumps(data, indent=2) if isinstance(data, dict | list) else data
        return super().to_internal_value(text)


class EndpointSettings(Shape):
    """The fields of a `Recipe`."""

    engine = serializers.ChoiceField(
        Engine.choices, required=False, help_text="Its preset fills in what is not given."
    )
    url = Text("Address", max_length=4000, allow_blank=False)
    url_parameters = Prose(
        label="URL parameters", help_text="One name=value a line, not encoded.", max_length=20_000
    )
    body = Body(
        label="JSON body", help_text="With one it is a POST, and without a GET.", max_length=100_000
    )
    headers = Prose(label="Other headers", help_text="One Name: value a line. Not for secrets.")
    hits_path = Text("Hits", "The list of results, best first.", allow_blank=False)
    id_path = Text("Id", "This path and the next ones start at a hit.", allow_blank=False)
    score_path = Text("Score (optional)")
    title_path = Text("Title (optional)")
    text_path = Text("Text (optional)", "For several fields: [summary, body]")
    fields_path = Text("Extra fields (optional)", "An object, such as {price: price, url: link}")
    auth = serializers.ChoiceField(Auth.choices, required=False, label="Credentials")
    api_key_header = Text("Its header", allow_blank=False, max_length=100)
    ca = Prose(
        label="Certificate of a private CA (optional)",
        help_text="As PEM. It is then the only one that this endpoint trusts.",
        max_length=100_000,
    )
    timeout = Number(required=False, min_value=0.1, max_value=120, label="Time-out, in seconds")
    retries = serializers.IntegerField(required=False, min_value=0, max_value=5)
    requests_per_second = Number(required=False, min_value=0.1, max_value=1000)


class EndpointInput(EndpointSettings):
    name = Text("Name", "Its runs are named after it.", max_length=100)
    username = Text("Username", write_only=True, style={"autocomplete": "off"})
    password = Password(required=False, allow_blank=True, write_only=True)
    api_key = ApiKey("The header's whole value, with any word in front, such as ApiKey or Bearer.")
    allow_host = serializers.BooleanField(
        required=False,
        label="Allow calls to this host",
        help_text="For administrators. It then holds for every project of the installation.",
    )


class TrialInput(EndpointInput):
    topic = Text("Topic to try", "Its id. By default the first.", max_length=255)
    query = Text("Query to try", "By default the topic's.", max_length=10_000)


class QueryingInput(Shape):
    depth = serializers.IntegerField(
        default=100, min_value=1, max_value=MAX_DEPTH, label="Results for each query"
    )
    name = Text("Name of the run (optional)", max_length=MAX_NAME_LENGTH)
    replace_texts = serializers.BooleanField(
        default=False,
        label="Replace texts that differ",
        help_text="For owners. Judgments of a text that is replaced become stale.",
    )
    resume = serializers.BooleanField(
        default=False,
        label="Send only the queries that failed or went unasked last time",
        help_text="If the depth, the request or the paths have changed since, all are sent.",
    )
