from django import template

from experiments.recruitment.admission import resume_code

register = template.Library()


@register.filter
def resume_code_of(link: str) -> str:
    return resume_code(link.strip("/").rpartition("/")[2])
