"""What pages and API accept about accounts, people and settings."""

from rest_framework import serializers

from projects.hint_inputs import HintsInput
from projects.models import Consensus, OnTie, Role
from projects.models.projects import AgreementMetric
from projects.web.api import Shape
from projects.web.fields import Number, Password, Prose, Seed, Switch, TeamName, UploadedFile

ROLE_CHOICES = [
    (Role.ASSESSOR.value, "Assessor: judges documents, blind"),
    (Role.ADJUDICATOR.value, "Adjudicator: rules on disputes"),
    (Role.RESEARCHER.value, "Researcher: submits runs, takes releases, sees scores"),
    (Role.OWNER.value, "Owner: sets up, invites, pools and releases"),
]
NEW_PASSWORD = "At least 8 characters, and not a common one."
MOST_FOLDS = 100


class FileInput(HintsInput):
    file = UploadedFile()


class TopicsInput(FileInput):
    reword = serializers.BooleanField(
        default=True, help_text="If false, a file that would change a topic's wording is refused."
    )


class TopicsPageInput(FileInput):
    # Off, because on a page the wrong file is one click away.
    reword = serializers.BooleanField(default=False, label="Reword topics that are already here")


class TraitsInput(FileInput):
    replace_segments = serializers.BooleanField(
        default=False,
        label="Replace all segments of the file's topics",
        help_text="Otherwise a column such as language replaces only the languages.",
    )


class RandomSplitInput(Shape):
    test_share = Number(
        default=0.5,
        min_value=0.01,
        max_value=0.99,
        error_messages={"max_value": "Write the share as a fraction, such as 0.5 for half."},
        label="Share of the topics for test",
    )
    seed = Seed()


class DateSplitInput(Shape):
    test_from = serializers.DateField(
        label="First day of the test split", help_text="Earlier topics are the dev split."
    )


class FoldsInput(Shape):
    folds = serializers.IntegerField(
        default=5, min_value=2, max_value=MOST_FOLDS, label="Number of folds"
    )
    seed = Seed()


class OpeningInput(Shape):
    confirm = serializers.BooleanField(
        label="I understand that researchers will get the test split's qrels and scores",
        help_text="Sealing it again cannot take them back.",
    )
    reason = serializers.CharField(
        default="", allow_blank=True, max_length=500, label="Reason for the audit trail (optional)"
    )

    def validate_confirm(self, confirmed: bool) -> bool:
        if not confirmed:
            raise serializers.ValidationError("Confirm this to open the test split.")
        return confirmed


class LinkInput(Shape):
    username = serializers.CharField(
        required=False, allow_blank=True, max_length=150, style={"autocomplete": "username"}
    )
    password = Password(help_text=NEW_PASSWORD)


class NewAccountInput(Shape):
    username = serializers.CharField(max_length=150, help_text="Colleagues see it.")


class CurrentPasswordInput(Shape):
    current_password = Password(autocomplete="current-password", default="", allow_blank=True)


class PasswordInput(CurrentPasswordInput):
    password = Password(label="New password", help_text=NEW_PASSWORD)


class MailAddressInput(Shape):
    address = serializers.CharField(max_length=254, label="Mail address", style={"widget": "email"})


class OwnAddressInput(MailAddressInput, CurrentPasswordInput):
    pass


class TokenInput(Shape):
    name = serializers.CharField(max_length=100, label="What the token is for")


class MemberInput(Shape):
    username = serializers.CharField(max_length=150)
    role = serializers.ChoiceField(ROLE_CHOICES)
    team = TeamName(required=False, label="Team (optional)")


class RolesInput(Shape):
    roles = serializers.MultipleChoiceField(choices=ROLE_CHOICES, allow_empty=False)
    team = TeamName(
        required=False,
        allow_null=True,
        label="Team (optional)",
        help_text="Their runs belong to it. Empty for none.",
    )


class InvitationInput(RolesInput):
    note = serializers.CharField(
        default="", allow_blank=True, max_length=100, label="Who it is for (optional)"
    )


class PurposeInput(Shape):
    name = serializers.CharField(max_length=200, label="Project name")
    users = Prose(label="Who are the users?", help_text="The people whose searches these are.")
    task = Prose(label="What is their task?", help_text="What they are trying to get done.")
    relevance = Prose(
        label="What does relevant mean?", help_text="What makes a document useful to them."
    )


class PolicyInput(Shape):
    disagreement_threshold = Number(
        required=False,
        min_value=0,
        max_value=1,
        help_text="An item is disputed when the variance of its votes, over the largest that the "
        "scale allows, is above this. On 0–3, votes 1 and 2 give 0.11; 0 and 2 give 0.44. "  # noqa: RUF001
        "Under Dawid-Skene, a confident grade settles it all the same.",
    )
    on_tie = serializers.ChoiceField(
        OnTie.choices, required=False, label="When votes are close, but none has a majority"
    )
    consensus = serializers.ChoiceField(
        Consensus.choices, required=False, label="How votes are weighed"
    )
    min_agreement = Number(
        required=False,
        min_value=-1,
        max_value=1,
        label="Warn when agreement is under",
        help_text="It warns, and never blocks.",
    )
    agreement_metric = serializers.ChoiceField(
        AgreementMetric.choices, required=False, label="Agreement is measured by"
    )
    strict = serializers.BooleanField(
        required=False,
        label="Strict",
        help_text="Assessors and adjudicators cannot see runs, pools, releases or scores, even if "
        "they are owners too, and nobody rules on their own votes.",
    )


class PrivacyInput(Shape):
    teams_see_each_other = Switch(
        required=False, help_text="If false, a researcher sees only their own team's runs."
    )


class WelfareInput(Shape):
    daily_cap = serializers.IntegerField(
        required=False,
        allow_null=True,
        min_value=1,
        max_value=100_000,
        label="Most answers a day, for each assessor",
        help_text="A day starts at midnight, UTC. Leave it empty for no cap.",
    )
    break_minutes = serializers.IntegerField(
        required=False,
        allow_null=True,
        min_value=1,
        max_value=600,
        label="Suggest a break after this many minutes",
        help_text="Leave it empty for no reminder.",
    )
    consent_terms = Prose(
        label="Terms that assessors must agree to",
        help_text="Such as what their labels and timings are used for. Each agreement is kept "
        "with its wording, and everyone is asked again if that changes.",
    )


class SettingsInput(PurposeInput, PolicyInput, PrivacyInput, WelfareInput):
    pass
