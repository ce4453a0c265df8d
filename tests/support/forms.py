"""Walk the real pages without a browser: read a form, fill it in, submit it."""

import re
from html import unescape
from html.parser import HTMLParser
from urllib.parse import urljoin


class Form:
    def __init__(self, attributes):
        self.action = attributes.get("action") or ""
        self.values = {}
        self.fields = {}


class Page(HTMLParser):
    """A response's forms, with what a browser would submit if nothing were touched."""

    def __init__(self, html):
        super().__init__()
        self.html, self.forms, self._control = html, [], None
        self.feed(html)

    @property
    def text(self):
        return " ".join(unescape(re.sub(r"<[^>]+>", " ", self.html)).split())

    def form_with(self, field):
        return next(form for form in self.forms if field in form.fields)

    def handle_starttag(self, tag, attrs):
        attributes = dict(attrs)
        name, value = attributes.get("name"), attributes.get("value") or ""
        if tag == "form":
            self.forms.append(Form(attributes))
        elif tag == "option" and self._control:
            values = self.forms[-1].values
            if "selected" in attributes or self._control not in values:
                values[self._control] = value
        elif tag in ("input", "select", "textarea") and name and self.forms:
            form, kind = self.forms[-1], attributes.get("type", tag)
            form.fields.setdefault(name, []).append(attributes)
            if "disabled" in attributes or kind == "file":
                return
            if kind in ("radio", "checkbox"):
                if "checked" in attributes:
                    form.values.setdefault(name, []).append(value or "on")
            elif tag == "input":
                form.values[name] = value
            else:
                self._control = name

    def handle_data(self, data):
        if self._control and self.lasttag == "textarea":
            self.forms[-1].values[self._control] = data.removeprefix("\n")

    def handle_endtag(self, tag):
        if tag in ("select", "textarea"):
            self._control = None


class Visitor:
    """Someone with a browser tab. `client` is Django's test client or an httpx client."""

    def __init__(self, client, address):
        self.client = client
        self.open(address)

    def open(self, address):
        return self._arrive(address, self.client.get(address))

    def reload(self):
        return self.open(self.address)

    def submit(self, fields=None, /, *, form=None, **more):
        typed = {**(fields or {}), **more}
        if form is None:
            wanted = [f for f in self.page.forms if typed.keys() & f.fields.keys()]
            form = (wanted or self.page.forms[-1:])[0]
        address = urljoin(self.address, form.action)
        data = {name: value for name, value in (form.values | typed).items() if value is not None}
        return self._arrive(address, self.client.post(address, data=data))

    @property
    def text(self):
        return self.page.text

    @property
    def form(self):
        return self.page.forms[-1]

    def _arrive(self, address, response):
        self.first_status = response.status_code
        while "Location" in response.headers:
            address = urljoin(address, response.headers["Location"])
            response = self.client.get(address)
        self.address, self.response = address, response
        self.page = Page(response.content.decode())
        return self
