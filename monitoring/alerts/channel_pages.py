from uuid import UUID

from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse

from monitoring.alerts import channels, inputs, sending
from monitoring.alerts.pages import show_page
from monitoring.models.alerts import Channel
from projects.access import Member, Permission
from projects.web.confirming import ask_first, is_confirmed
from projects.web.forms import Form
from projects.web.pages import address_of, go_to, page_of, posted, project_page

_SEES, _SETS_UP = Permission.MONITOR, Permission.SET_UP_MONITORING


@project_page(get=_SEES)
def channel_list(request: HttpRequest, member: Member) -> HttpResponse:
    listed, has_links = channels.channels_of(member.project), bool(settings.PUBLIC_ADDRESS)
    return show_page(request, member, "channels", channels=listed, has_links=has_links)


@project_page(get=_SETS_UP, post=_SETS_UP)
def new_channel(request: HttpRequest, member: Member) -> HttpResponse:
    asked = request.POST.get("kind") or request.GET.get("kind", "")
    kind = Channel.Kind(asked) if asked in Channel.Kind.values else Channel.Kind.WEBHOOK
    initial = {"least_severity": Channel.Least.WARNING, "recipient": member.user.username}
    form = Form(inputs.NewChannel, request, initial=initial)
    if form.is_valid():
        with form.showing_refusals():
            return _saved(request, member, *channels.add_channel(member, **form.values))
    return show_page(request, member, "new_channel", form=form, kind=kind)


@project_page(get=_SEES, post=_SETS_UP)
def channel_detail(request: HttpRequest, member: Member, id: UUID) -> HttpResponse:
    channel = channels.find_channel(member, id)
    if posted(request, "remove"):
        return _remove(request, member, channel)
    initial = {"name": channel.name, "least_severity": channel.least_severity}
    initial["recipient"] = channel.recipient.username if channel.recipient else ""
    form = Form(inputs.ChannelChange, request, action="change", initial=initial)
    with form.showing_refusals():
        if posted(request, "test"):
            if error := channels.send_test(member, id):
                messages.error(request, f"The test failed. {error}")
            else:
                messages.success(request, "The test is sent.")
            return go_to("monitoring-alert-channel", member, id)
        if form.is_valid():
            return _saved(request, member, *channels.change_channel(member, id, **form.values))
    return show_page(
        request,
        member,
        "channel",
        channel=channel,
        kind=channel.kind,
        form=form,
        trouble=sending.trouble_with(channel),
        page=page_of(request, channel.deliveries.select_related("alert").order_by("-pk")),
    )


def _saved(
    request: HttpRequest, member: Member, channel: Channel, secret: str | None
) -> HttpResponse:
    if secret:
        return show_page(request, member, "secret", channel=channel, secret=secret)
    messages.success(request, f"{channel.name} is saved.")
    return go_to("monitoring-alert-channel", member, channel.public_id)


def _remove(request: HttpRequest, member: Member, channel: Channel) -> HttpResponse:
    if not is_confirmed(request):
        told, question = channels.consequences_of_removing(channel), f"Remove {channel.name}?"
        back = address_of("monitoring-alert-channel", member, channel.public_id)
        return ask_first(request, member, question, told, button="Remove it", back=back)
    channels.remove_channel(member, channel.public_id)
    messages.success(request, f"{channel.name} is removed.")
    return go_to("monitoring-alert-channels", member)
