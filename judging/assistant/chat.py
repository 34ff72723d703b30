"""Asking an endpoint that speaks OpenAI's chat completions."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import httpx

from judging.assistant import prompts, replies
from judging.assistant.judges import Answer, Halt, Meter, Question
from judging.assistant.recipes import Usage, recipe_of
from judging.models.assistant import Labeller
from pooling.endpoints.engine_faults import words_in
from projects.display import display_of
from projects.errors import Conflict
from projects.models import RubricVersion, Topic, Unit
from projects.outgoing import hosts
from projects.outgoing.caller import Caller
from projects.outgoing.calls import Call, CallFailed, Reply
from projects.outgoing.credentials import Credentials
from qrelsmith.formats.limits import UNSTORABLE

RETRIES = 4
# With the retries, this outlasts a limit that is counted by the minute.
_WAIT_IF_NOT_TOLD = 15
_LONGEST_TRIAL_SECONDS = 60
_TEMPLATE_TOKENS = 200
_KEPT_OF_A_REPLY, _KEPT_OF_AN_ERROR = 20_000, 400
_PATH = "/chat/completions"
_HOPELESS = {402: "Check the account's credit."} | dict.fromkeys(
    (404, 405), "Check the address and the model's name."
)


def address_from(url: str) -> str:
    """People have a host, a base URL as clients take it, or the whole address."""
    hosts.origin_of(url)
    given = httpx.URL(url)
    path = given.raw_path.decode().partition("?")[0]  # `path` would undo its escapes.
    path = path.rstrip("/").removesuffix(_PATH) if path != "/" else "/v1"
    return str(given.copy_with(path=path + _PATH, fragment=None))


def key_of(labeller: Labeller) -> Credentials | None:
    recipe = recipe_of(labeller)
    if not recipe.has_key:
        return None
    stored, origin = Credentials.unsealed(labeller.sealed), hosts.origin_of(recipe.url)
    if stored is None or stored.origin != origin:
        why = " A stored key never goes to another host." * bool(stored)
        raise Conflict(f"Enter the API key for {origin}, or say that it has none.{why}")
    return stored


class ChatJudge:
    def __init__(self, labeller: Labeller, version: RubricVersion) -> None:
        self._labeller, self._recipe = labeller, recipe_of(labeller)
        self._scale, self._display = version.rubric.scale, display_of(labeller.project)
        self.prompt = prompts.instructions(labeller.project, version, self._recipe)

    def question(self, topic: Topic, unit: Unit) -> Question:
        return prompts.question(topic, unit, self._display, self._recipe)

    def require_ready(self) -> None:
        hosts.require_allowed(hosts.origin_of(self._recipe.url))
        key_of(self._labeller)

    @contextmanager
    def answering(self, meter: Meter) -> Iterator[Callable[[Question], Answer]]:
        recipe, self._key = self._recipe, key_of(self._labeller)
        with Caller(
            timeout=recipe.timeout
            if meter.patient
            else min(recipe.timeout, _LONGEST_TRIAL_SECONDS),
            retries=RETRIES * meter.patient,
            per_second=recipe.requests_per_minute / 60,
            credentials=self._key,
            authority=recipe.ca,
            while_waiting=meter.while_waiting,
        ) as caller:
            yield partial(self._ask, caller, meter)

    def _body(self, question: Question) -> str:
        recipe, said = self._recipe, {"system": self.prompt, "user": question.text}
        body: dict[str, Any] = {"model": self._labeller.model, "stream": False}
        body["messages"] = [{"role": role, "content": text} for role, text in said.items()]
        # OpenAI's reasoning models refuse the usual two, and Ollama documents only those.
        if recipe.reasoning:
            body["max_completion_tokens"] = recipe.max_tokens
        else:
            body |= {"max_tokens": recipe.max_tokens, "temperature": 0}
        if recipe.structured:
            body["response_format"] = prompts.answer_format(self._scale, recipe)
        return json.dumps(body, ensure_ascii=False)

    def _ask(self, caller: Caller, meter: Meter, question: Question) -> Answer:
        headers = {"Content-Type": "application/json", "Accept": "application/json"}
        call, status = Call("POST", self._recipe.url, self._body(question), headers), 0
        # No token is shorter than a byte, and the request limits the reply.
        most = Usage(len(call.body.encode()) + _TEMPLATE_TOKENS, self._recipe.max_tokens)

        @contextmanager
        def metered() -> Iterator[None]:
            nonlocal status
            status = 0
            meter.before_call(most)
            try:
                yield
            except CallFailed as failure:
                if failure.unsent:
                    meter.after_call(Usage())
                raise

        def read(reply: Reply) -> Answer:
            nonlocal status
            status = reply.status
            if status == 429 and "Retry-After" not in reply.headers:
                caller.hold_off(_WAIT_IF_NOT_TOLD)
            return self._read(reply, meter)

        try:
            return caller.send(call, read, metered)
        except CallFailed as failure:
            if failure.ends_all or failure.unsent or status == 429:
                raise Halt(str(failure)) from None
            return Answer(failure=str(failure))

    def _read(self, reply: Reply, meter: Meter) -> Answer:
        completion, status = replies.parsed(reply.body), reply.status
        if used := replies.usage_in(completion):
            meter.after_call(used)
        elif 400 <= status < 500 or status == 503:  # Turned away, and so not billed.
            meter.after_call(Usage())
        if status == 200 and (answer := replies.answer_in(completion, self._scale)):
            text = self._storable(answer.reply, _KEPT_OF_A_REPLY)
            return answer._replace(reply=text, model=self._storable(answer.model, 255))
        what = "with no chat completion" if status == 200 else f"with status {status}"
        words = words_in(completion[0] if completion and type(completion) is list else completion)
        if self._key:  # Before it is cut, which could leave a part of the key.
            words = self._key.hide_in_message(words)
        said = words and f" It says: {self._storable(words, _KEPT_OF_AN_ERROR).rstrip('.')}."
        why = f"The endpoint answered {what}.{said} {_HOPELESS.get(status, '')}"
        raise CallFailed(why.strip(), ends_all=status in _HOPELESS)

    def _storable(self, text: str, most: int) -> str:
        text = self._key.hide_in_data(text) if self._key else text
        if len(text) > most:  # The grade comes last, after any thinking.
            text = f"{text[: most // 2]}…{text[1 - most // 2 :]}"
        return UNSTORABLE.sub("\N{REPLACEMENT CHARACTER}", text)
