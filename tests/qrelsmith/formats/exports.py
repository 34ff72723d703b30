"""Made-up exports, in the shapes that Quepid, Label Studio and Doccano give them."""

import json


def choice(word):
    return {"from_name": "rel", "to_name": "text", "type": "choices", "value": {"choices": [word]}}


def annotation(who, *results, skipped=False):
    timings = {"lead_time": 4.5, "created_at": "2025-03-31T14:05:00Z"}
    return {"completed_by": who, "was_cancelled": skipped, "result": results, **timings}


def task(doc, *annotations):
    data = {"qid": 7, "docno": doc, "query": "tide tables", "text": "High water is at six."}
    unasked = [annotation(99, choice("0"))]
    return {"annotations": annotations, "drafts": unasked, "predictions": unasked, "data": data}


def doccano(doc, labels, *comments):
    line = {"id": 1, "text": "High water.", "topic": "7", "doc_id": doc, "comments": []}
    return json.dumps(line | {"label": labels, "Comments": comments}) + "\n"


_COMMENT = {"from_name": "why", "type": "textarea", "value": {"text": ["Old table"]}}
TASKS = json.dumps(
    [
        task(
            "a",
            annotation({"id": 1, "email": "ann@example.org"}, choice("2"), _COMMENT),
            annotation(12, choice("1")),
            annotation(13, choice("3"), skipped=True),
        ),
        task("b"),
    ]
)
_PAIRS = [
    {
        "query_text": "tide tables",
        "doc_id": "a",
        "information_need": "When is high water?",
        "document_fields": '{"title": "Tides", "price": 4}',
        "judgements": [
            {"rating": 3.0, "user_email": "ann@example.org", "explanation": "Right port"},
            {"rating": None, "unrateable": True, "user_email": "bo@example.org"},
            {"rating": 2.0, "judge_later": True},
            {"rating": 0.0},
            {"rating": 1.0},
        ],
    },
    {
        "query_text": "fees",
        "doc_id": "b",
        "options": {"topic_id": "7"},
        "document_fields": {"text": "Ten a night."},
        "judgements": [{"rating": 1.0, "user_email": "ann@example.org"}],
    },
    {"query_text": "buoys", "doc_id": "c", "document_fields": {"title": "Buoy"}, "judgements": []},
]
BOOK = json.dumps({"name": "Ports", "scale": [0, 1, 2, 3], "query_doc_pairs": _PAIRS})
