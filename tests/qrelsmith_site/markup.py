"""What a browser would find in a page: its elements, text and forms."""

from dataclasses import dataclass, field
from html.parser import HTMLParser


@dataclass
class Form:
    method: str
    action: str
    fields: dict = field(default_factory=dict)
    """Each name's type and value."""
    buttons: list = field(default_factory=list)


class Markup(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.elements, self.forms, self.code = [], [], []
        self._open = None
        self._choosing = None
        self.feed(text)

    def handle_starttag(self, tag, attrs):
        given = {name: value or "" for name, value in attrs}
        self.elements.append((tag, given))
        self._open, name = (tag, given.get("name")), given.get("name")
        if tag == "script" and given.get("type") == "application/json":
            self._open = None  # It is data, and never run.
        elif tag == "form":
            method = "POST" if "hx-post" in given else given.get("method", "GET").upper()
            self.forms.append(Form(method, given.get("action") or given.get("hx-post", "")))
        elif self._choosing and tag == "option":
            self.forms[-1].fields.setdefault(self._choosing, ("select", given.get("value", "")))
        elif self.forms and name and name != "csrfmiddlewaretoken":
            self._add_control(self.forms[-1], tag, name, given)

    def handle_endtag(self, tag):
        self._open = None
        if tag == "select":
            self._choosing = None

    def handle_data(self, data):
        tag, name = self._open or (None, None)
        if tag == "textarea" and name and self.forms:
            self.forms[-1].fields[name] = ("textarea", data.strip())
        elif tag in ("script", "style"):
            self.code.append(data)

    def handle_comment(self, data):
        self.code.append(data)

    def _add_control(self, form, tag, name, given):
        kind, value = given.get("type", "text"), given.get("value", "")
        if tag == "button":
            form.buttons.append((name, value))
        elif tag == "select":
            self._choosing = name
        elif tag in ("input", "textarea") and (name not in form.fields or "checked" in given):
            form.fields[name] = (kind, value or "on" * (kind == "checkbox"))
