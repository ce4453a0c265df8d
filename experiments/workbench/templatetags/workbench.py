"""Filters for the admin's templates."""

from django import template

from experiments.studies.markup import to_text

register = template.Library()
register.filter("plain", to_text)


@register.filter
def duration(seconds: float) -> str:
    if seconds < 9.95:
        return f"{seconds:.1f} s"
    minutes, rest = divmod(round(seconds), 60)
    if minutes >= 60:
        return f"{minutes // 60} h {minutes % 60} min"
    return f"{minutes} min {rest} s" if minutes else f"{rest} s"


@register.filter
def spaced(name: str) -> str:
    return str(name).replace("_", " ")
