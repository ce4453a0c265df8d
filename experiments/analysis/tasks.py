"""Celery tasks: each takes an id at most, and calls the code that does the work."""

from celery import shared_task

from experiments.analysis import charts, runs, schedule


@shared_task
def sweep() -> None:
    for run_id in schedule.sweep():
        carry_out.delay(run_id)


@shared_task
def carry_out(run_id: int) -> None:
    if runs.carry_out(run_id):
        draw_charts.delay(run_id)


@shared_task
def draw_charts(run_id: int) -> None:
    charts.draw_first_page(run_id)
