from dataclasses import replace

from sims.experiments.jobs import Progress
from theory.commands.progress import progress_bar

HALFWAY = Progress(finished=1, total=4, done=0.5, seconds_left=3725, running=("[red]L=5",), elsewhere=0)


def test_a_log_gets_a_line_for_each_change(capsys, monkeypatch):
    monkeypatch.delenv("FORCE_COLOR", raising=False)
    with progress_bar("MNIST") as show:
        for progress in (HALFWAY, replace(HALFWAY, seconds_left=3724), replace(HALFWAY, elsewhere=2)):
            show(progress)
    assert capsys.readouterr().err.strip().splitlines() == [
        "MNIST: 1 of 4 jobs, 50%, 1:02:05 left, running [red]L=5",
        "MNIST: 1 of 4 jobs, 50%, 1:02:05 left, 2 held by another command, running [red]L=5",
    ]


def test_a_terminal_gets_a_bar_with_the_label_as_text(capsys, monkeypatch):
    for name, value in {"FORCE_COLOR": "1", "TERM": "xterm", "COLUMNS": "100"}.items():
        monkeypatch.setenv(name, value)
    with progress_bar("MNIST") as show:
        show(HALFWAY)
    drawn = capsys.readouterr().err
    assert "━" in drawn
    assert "1:02:05 left, running [red]L=5" in drawn
