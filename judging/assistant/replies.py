"""Reading a chat completion. Whatever is not plainly one grade on the scale is a failure."""

import json
import re
from typing import Any

import jmespath

from judging.assistant.judges import Answer
from judging.assistant.recipes import Usage

_MOST_TOKENS = 2**30
# Some chat templates open the thought themselves, so the reply has only its end, on a new line.
_THOUGHT = re.compile(r"\A(?:\s*<think>.*?|.*?\n)</think>", re.DOTALL)
_OUT_OF_TOKENS = ("length", "model_length", "max_tokens")
_BROKEN_OFF = ("error", "abort", "aborted", "insufficient_system_resource")
_FENCED = re.compile(r"```(?:json)?(.*)```", re.DOTALL | re.IGNORECASE)
# The whole reply must match, or a grade that the model only quotes from the document would count.
_BARE = re.compile(r"[#*\s]*+(?:grade[*\s]*+:[*\s]*+)?(-?[0-9]{1,9})[.*\s]*", re.IGNORECASE)
_UNREADABLE = "The reply is not just one grade."


def parsed(body: bytes) -> Any:
    """None if it is not JSON."""
    try:
        return json.loads(body)
    except (ValueError, RecursionError):
        return None


def usage_in(completion: Any) -> Usage | None:
    sent, received, total = (
        jmespath.search(f"usage.{name}_tokens", completion)
        for name in ("prompt", "completion", "total")
    )
    # Some proxies report zeros in place of nothing.
    if not (_is_count(sent) and _is_count(received) and sent):
        return None
    # Some hosts bill a model's thinking, and count it only in the total.
    return Usage(sent, max(received, total - sent) if _is_count(total) else received)


def answer_in(completion: Any, scale: list[int]) -> Answer | None:
    """None if it is no chat completion at all."""
    choice = jmespath.search("choices[0]", completion)
    if not (isinstance(choice, dict) and isinstance(message := choice.get("message"), dict)):
        return None
    reply, model = _text_of(message), completion.get("model")
    ended = str(choice.get("finish_reason")).lower()
    found = Answer(None, "", reply, model if isinstance(model, str) else "", usage_in(completion))
    if message.get("refusal") or ended == "content_filter":
        reply = reply or str(message.get("refusal") or "")
        return found._replace(failure="The model refused to answer.", reply=reply)
    if ended in _OUT_OF_TOKENS:
        return found._replace(failure="The reply was cut short. Allow it more tokens.")
    if ended in _BROKEN_OFF:
        return found._replace(failure="The model broke off its reply.")
    if not reply.strip():
        return found._replace(failure="The reply is empty.")
    if (grade := _grade_in(reply)) is None:
        return found._replace(failure=_UNREADABLE)
    if grade not in scale:
        return found._replace(failure="The reply has a grade that is not on the scale.")
    return found._replace(grade=int(grade))


def _is_count(value: Any) -> bool:
    return type(value) is int and 0 <= value < _MOST_TOKENS


def _text_of(message: dict[str, Any]) -> str:
    content = message.get("content")
    if isinstance(content, list):
        texts = jmespath.search("[?type == 'text'].text", content)
        return "".join(text for text in texts if isinstance(text, str))
    return content if isinstance(content, str) else ""


def _grade_in(reply: str) -> float | None:
    text = _THOUGHT.sub("", reply).strip()
    text = fenced[1].strip() if (fenced := _FENCED.fullmatch(text)) else text
    if bare := _BARE.fullmatch(text):
        return int(bare[1])
    try:
        # As pairs, since a dict would keep only the last of two grades.
        fields = json.loads(text, object_pairs_hook=tuple)
    except (ValueError, RecursionError):
        return None
    pairs = fields if isinstance(fields, tuple) else ()
    match [value for key, value in pairs if key.lower() == "grade"]:
        case [bool()]:
            return None
        case [int() | float() as grade]:
            return grade
        case [str(word)] if bare := _BARE.fullmatch(word):
            return int(bare[1])
    return None
