"""How to ask an engine and read its reply, and what each kind of engine starts from."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from django.db.models import TextChoices


class Engine(TextChoices):
    ELASTICSEARCH = "elasticsearch", "Elasticsearch"
    OPENSEARCH = "opensearch", "OpenSearch"
    SOLR = "solr", "Solr"
    VESPA = "vespa", "Vespa"
    JSON = "json", "Any JSON API"


class Auth(TextChoices):
    NONE = "none", "None"
    BASIC = "basic", "A username and a password"
    API_KEY = "api_key", "An API key"


@dataclass(frozen=True)
class Recipe:
    """It holds no secret. Rows keep it as JSON, so a new field needs a default."""

    engine: str
    url: str = ""
    url_parameters: str = ""
    body: str = ""
    headers: str = ""
    hits_path: str = ""
    id_path: str = ""
    score_path: str = ""
    title_path: str = ""
    text_path: str = ""
    fields_path: str = ""
    auth: str = Auth.NONE.value
    api_key_header: str = "Authorization"
    ca: str = ""
    timeout: float = 10
    retries: int = 2
    requests_per_second: float = 10


def _texts_under(prefix: str) -> dict[str, Any]:
    usual = (prefix + name for name in ("text", "contents", "body", "content", "description"))
    return {"title_path": f"{prefix}title", "text_path": " || ".join(usual)}


def _elastic(engine: Engine) -> Recipe:
    return Recipe(
        engine.value,
        body='{\n  "query": {"multi_match": {"query": "{{query}}"}},\n  "size": {{depth}}\n}',
        hits_path="hits.hits",
        id_path="_id",
        score_path="_score",
        **_texts_under("_source."),
    )


PRESETS: dict[str, Recipe] = {
    Engine.ELASTICSEARCH: _elastic(Engine.ELASTICSEARCH),
    Engine.OPENSEARCH: _elastic(Engine.OPENSEARCH),
    Engine.SOLR: Recipe(
        Engine.SOLR.value,
        url_parameters="q={{query|lucene}}\ndefType=edismax\nrows={{depth}}\nfl=*,score\nwt=json",
        hits_path="response.docs",
        id_path="id",
        score_path="score",
        **_texts_under(""),
    ),
    Engine.VESPA: Recipe(
        Engine.VESPA.value,
        # With `tokenize`, no sign in a query is syntax. Vespa's own time-out is half a second.
        body=(
            '{\n  "yql": "select * from sources * where userQuery()",\n  "query": "{{query}}",\n'
            '  "model.type": "tokenize",\n  "hits": {{depth}},\n  "timeout": "5s"\n}'
        ),
        hits_path="root.children",
        id_path="fields.id || fields.doc_id || id",
        score_path="relevance",
        **_texts_under("fields."),
    ),
    Engine.JSON: Recipe(
        Engine.JSON.value,
        body='{\n  "query": "{{query}}",\n  "k": {{depth}}\n}',
        hits_path="results",
        id_path="id",
        score_path="score",
        **_texts_under(""),
    ),
}

USUAL_PATHS: dict[str, str] = {
    Engine.ELASTICSEARCH: ":9200/INDEX/_search",
    Engine.OPENSEARCH: ":9200/INDEX/_search",
    Engine.SOLR: ":8983/solr/COLLECTION/select",
    Engine.VESPA: ":8080/search/",
    Engine.JSON: "/search",
}


def preset_for(settings: Mapping[str, Any]) -> Recipe:
    """Without its request, where the settings place the query themselves."""
    preset = PRESETS[settings.get("engine", Engine.JSON)]
    has_own = any("{{" in settings.get(part, "") for part in ("url", "url_parameters", "body"))
    return replace(preset, url_parameters="", body="") if has_own else preset
