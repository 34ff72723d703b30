# The models of a part with a package of its own are imported from their modules.
from judging.models import agreement, assistant, corrections, quality, questions, staffing
from judging.models.disputes import Cause, Dispute, Ruling
from judging.models.judgments import Assessor, Assignment, Judgment, Purpose, State
from judging.models.releases import LabelSource, Release
from judging.models.welfare import Consent, TopicChoice

__all__ = [
    "Assessor", "Assignment", "Cause", "Consent", "Dispute", "Judgment", "LabelSource", "Purpose",
    "Release", "Ruling", "State", "TopicChoice", "agreement", "assistant", "corrections",
    "quality", "questions", "staffing",
]  # fmt: skip
