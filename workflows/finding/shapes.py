"""What the API says of a hit, and of a topic and document."""

from rest_framework import serializers

from projects.web.api import Shape


def _text(help_text: str = "", **options: str) -> serializers.CharField:
    return serializers.CharField(allow_blank=True, help_text=help_text or None, **options)  # type: ignore[arg-type]


def _grade(**options: str) -> serializers.IntegerField:
    return serializers.IntegerField(allow_null=True, **options)  # type: ignore[arg-type]


_STATUS = "open, disputed, ruled, settled, excluded or dropped"
_PLACE = "Round, chunk and scale. Empty for a whole document's first round."


class MarkedText(Shape):
    text = _text()
    marks = serializers.ListField(
        child=serializers.ListField(child=serializers.IntegerField()),
        help_text="The start and end of each match, in characters.",
    )


class SearchHit(Shape):
    """What does not apply to the kind is empty or null."""

    topic = _text()
    query = _text()
    doc = _text()
    place = _text(_PLACE)
    status = _text(f"The item's: {_STATUS}; or covered.")
    grade = _grade()
    by = _text()
    given_as = _text("Such as vote, surplus, set aside, withdrawn, replaced, note or ruling.")
    blind = serializers.BooleanField(allow_null=True)
    time = serializers.DateTimeField(allow_null=True)
    comment = _text()
    title = MarkedText()
    snippet = MarkedText(help_text="Of the document's text, or of the topic's other fields.")


class PairInput(Shape):
    topic = serializers.CharField()
    doc = serializers.CharField()


class PairText(Shape):
    title = _text()
    text = _text()
    sha256 = _text(source="digest")


class PairItem(Shape):
    round = serializers.IntegerField(source="item.round")
    start = serializers.IntegerField(source="item.start", help_text="Of a chunk, or else 0.")
    end = serializers.IntegerField(source="item.end")
    status = _text(_STATUS)
    grade = _grade(source="verdict.grade")
    why = _text()
    dispute = serializers.UUIDField(source="dispute.public_id", allow_null=True)


class PairEvent(Shape):
    time = serializers.DateTimeField(allow_null=True)
    kind = _text("pool, vote, note, dispute, ruling, correction, known_answer, exclusion, release")
    what = _text()
    by = _text()
    grade = _grade()
    comment = _text()
    evidence = serializers.ListField(child=serializers.CharField())
    blind = serializers.BooleanField(allow_null=True)
    fate = _text("Why it does not count, if it does not.")
    place = _text(_PLACE)


class PairInRelease(Shape):
    release = _text(source="release.name")
    grade = _grade()
    why = _text()
    withdrawn = serializers.DateTimeField(source="release.withdrawn", allow_null=True)
    provenance = serializers.DictField(source="line", help_text="Its line in the release, if any.")


class PairStory(Shape):
    topic = _text("Its present id.", source="topic.key")
    query = _text(source="topic.query")
    doc = _text()
    grade = _grade(help_text="For an owner the present one, and for others the last released.")
    answer = _text("Why it has that grade, or none, in a sentence.")
    notes = serializers.ListField(child=serializers.CharField())
    covered = serializers.BooleanField(
        source="is_covered", help_text="If so, POST to `uncover/` to see the rest."
    )
    texts = PairText(many=True, help_text="The version that was judged comes first.")
    items = PairItem(many=True)
    history = PairEvent(many=True, help_text="Oldest first. Only owners get it, and `items`.")
    releases = PairInRelease(many=True, help_text="Newest first.")


class Uncovered(Shape):
    items = serializers.IntegerField()
