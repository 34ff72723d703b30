from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.urls import reverse

from monitoring.models.slos import ObjectiveKind
from monitoring.slos import budgets, gate, settings
from monitoring.slos.budgets import Reading, Standing
from monitoring.slos.inputs import OverrideInput, SloSettings
from monitoring.slos.objectives import objectives_of
from monitoring.slos.wording import bad_of
from monitoring.spans import in_words, written
from projects.access import Member, Permission
from projects.web.forms import Form
from projects.web.pages import go_to, posted, project_page, show

_SETS_UP = Permission.SET_UP_MONITORING


@project_page(get=Permission.MONITOR, post=_SETS_UP)
def slos(request: HttpRequest, member: Member) -> HttpResponse:
    lasts = written(OverrideInput().fields["lasts"].default)  # type: ignore[arg-type]
    form = Form(OverrideInput, request, action="override", initial={"lasts": lasts})
    if form.is_valid():
        gate.override_gate(member, **form.values)
        return go_to("monitoring-slos", member)
    if posted(request, "end"):
        gate.end_override(member)
        messages.success(request, "The override has ended.")
        return go_to("monitoring-slos", member)
    standings = budgets.standing(member.project)
    return show(
        request,
        member,
        "monitoring/slos/slos.html",
        form=form,
        gate=gate.gate_of(member.project, standings),
        gate_url=request.build_absolute_uri(reverse("api:gate", args=[member.project.slug])),
        objectives=[(each, _poorest_first(each)) for each in standings],
        off=[each.label for each in objectives_of(member.project).values() if not each.enabled],
    )


@project_page(get=_SETS_UP, post=_SETS_UP)
def slo_settings(request: HttpRequest, member: Member) -> HttpResponse:
    current, sections = settings.settings_of(member.project), []
    titles = {**dict(ObjectiveKind.choices), settings.ALERTING: "Burn-rate alerts"}
    for name, shape in SloSettings().fields.items():
        form = Form(type(shape), request, action=name, initial=current[name])  # type: ignore[arg-type]
        if form.is_valid():
            with form.showing_refusals():
                # A box that is not ticked is not sent.
                switch = {} if name == settings.ALERTING else {"enabled": False}
                settings.change_settings(member, **{name: switch | form.values})
                messages.success(request, f"{titles[name]}: saved.")
                return go_to("monitoring-slos", member)
        fields = [form[field] for field in current[name] if field != "metric"]
        sections.append({"name": name, "title": titles[name], "form": form, "fields": fields})
    return show(request, member, "monitoring/slos/settings.html", sections=sections)


def _poorest_first(standing: Standing) -> list[dict[str, object]]:
    """Its badge speaks of that source."""
    poorest = standing.poorest
    return list(map(_in_words, sorted(standing.readings, key=lambda each: each is not poorest)))


def _in_words(reading: Reading) -> dict[str, object]:
    first = next((start for start, counts in reading.hours.items() if counts.total), None)
    is_young = first and first > reading.now - reading.objective.window * 0.9
    return {
        "reading": reading,
        "bad": bad_of(reading.objective, reading.budget.counts),
        "allowed": int(reading.budget.allowed),
        "since": first if is_young else None,
        "short": in_words(reading.short_window),
        "long": in_words(reading.long_window),
    }
