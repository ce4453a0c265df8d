"""Pictures of a run's plots. A worker draws those of the first page ahead of any reader."""

from __future__ import annotations

from typing import Literal

from experiments.analysis.models import Chart, Run
from experiments.analysis.results import done_runs, output_of

CARDS_A_PAGE = 20


def picture(chart: Chart, format: Literal["svg", "png"] = "svg") -> bytes:
    """The plot as a picture, drawn from its stored data if nobody has yet."""
    if format == "svg" and chart.svg is not None:
        return bytes(chart.svg)
    from aggregation.plots import draw

    drawn = draw(chart.spec, format)
    if format == "svg":
        Chart.objects.filter(pk=chart.pk).update(svg=drawn)
    return drawn


def draw_first_page(run_id: int) -> None:
    run = Run.objects.filter(pk=run_id, job=Run.Job.ANALYSE).select_related("study").first()
    if run is None:
        return
    output = output_of(run)
    pages = [*(card.content for card in output.cards.all()[:CARDS_A_PAGE]), output.overview]
    for key in (key for page in pages for key in page["chart_keys"]):
        if done_runs(run.study).first() != run:
            return
        for chart in output.charts.filter(key=key, svg=None):
            picture(chart)
