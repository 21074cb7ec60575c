import itertools

from earmark import progress


def test_long_work_shows_progress_and_short_work_none(monkeypatch, capsys):
    assert list(progress.progress("abc", total=3, label="pitch")) == ["a", "b", "c"]
    assert capsys.readouterr().err == ""
    monkeypatch.setattr(progress.time, "monotonic", itertools.count(step=20).__next__)
    list(progress.progress("abc", total=3, label="pitch"))
    assert capsys.readouterr().err.splitlines() == [
        "pitch: 1 of 3, about 0:00:40 left",
        "pitch: 2 of 3, about 0:00:20 left",
    ]
