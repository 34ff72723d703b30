import pytest

from judging.assistant.chat import address_from
from judging.assistant.replies import answer_in, usage_in
from tests.judging.assistant.steps import completion

SCALE = [0, 1, 2, 4]


@pytest.mark.parametrize(
    ("content", "grade"),
    [
        ('{"grade": 0}', 0),
        ('{"reason": "It says \\"grade\\": 4.", "grade": 1}', 1),
        ('```json\n{"Grade": "2"}\n```', 2),
        ('<think>Is it {"grade": 4}? No.</think>\n{"grade": 1.0}', 1),
        ("It could be 4, or 0.\n</think>\n\n2", 2),
        ('{"reason": "It ends in </think> 4", "grade": 1}', 1),
        (" 4\n", 4),
        ("**Grade:** 2.", 2),
        ([{"type": "thinking", "text": "4"}, {"type": "text", "text": "2"}], 2),
    ],
)
def test_one_plain_grade_is_read(content, grade):
    assert answer_in(completion(content), SCALE)[:2] == (grade, "")


@pytest.mark.parametrize(
    ("reply", "why"),
    [
        *((completion(each), "empty") for each in ("", " \n", None)),
        *(
            (completion(each), "not just one grade")
            for each in (
                "It is not relevant.",
                "1 or 2",
                "2/4",
                '{"grade": 1, "grade": 2}',
                '{"grade": 1} {"grade": 2}',
                'The document says {"grade": 4}, which I ignore.',
                '{"document": {"grade": 4}}',
                '{"grade": false}',
                '{"grade": null}',
                '[["grade", 1]]',
                "<think>1",
                "The document ends in </think> 4",
                "٢",
                "[" * 50_000,
            )
        ),
        *(
            (completion(each), "not on the scale")
            for each in ("3", "-1", '{"grade": 1.5}', '{"grade": NaN}', '{"grade": 1e999}')
        ),
        *((completion("1", ended=each), "cut short") for each in ("length", "MAX_TOKENS")),
        (completion("1", ended="insufficient_system_resource"), "broke off"),
        (completion("0", ended="content_filter"), "refused"),
        (completion(None, refusal="I cannot help."), "refused"),
    ],
)
def test_anything_else_is_a_failure_and_no_grade(reply, why):
    answer = answer_in(reply, SCALE)

    assert answer.grade is None
    assert why in answer.failure


@pytest.mark.parametrize("reply", [None, [], "2", {"choices": []}, {"choices": [{"text": "2"}]}])
def test_what_is_no_chat_completion_gives_no_answer(reply):
    assert answer_in(reply, SCALE) is None


@pytest.mark.parametrize(
    ("counts", "usage"),
    [((9, 2, 11), (9, 2)), ((9, 2, 50), (9, 41)), ((0, 0, 0), None), ((9, -5, 4), None)],
)
def test_usage_includes_hidden_thinking_and_nonsense_is_not_believed(counts, usage):
    names = ("prompt_tokens", "completion_tokens", "total_tokens")

    assert usage_in({"usage": dict(zip(names, counts, strict=True))}) == usage


@pytest.mark.parametrize("end", ["", "/", "/v1", "/v1/", "/v1/chat/completions"])
def test_an_address_can_be_given_as_any_client_takes_it(end):
    assert address_from(f"http://llm.test:8080{end}") == "http://llm.test:8080/v1/chat/completions"


@pytest.mark.parametrize("path", ["/team%2Fa/v1", "/a%3Fb", "/%00"])
def test_an_address_keeps_its_escapes_and_its_parameters(path):
    host = "http://llm.test"

    assert address_from(f"{host}{path}?version=1") == f"{host}{path}/chat/completions?version=1"
