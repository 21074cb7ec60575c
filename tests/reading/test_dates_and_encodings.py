import json

from earmark.config.rating_files import FileGroup
from earmark.config.replies import ModelGroup, RepliesGroup
from earmark.llm.panels import expand
from earmark.llm.questionnaire import Questionnaire
from earmark.llm.replies import write_replies
from earmark.llm.reply_store import Answer, ReplyStore
from earmark.llm.tabulate import load_groups, tabulate
from earmark.ratings.reading.analysis import read_analysis
from earmark.ratings.reading.group import read_group


def test_a_groups_date_is_its_snapshot_or_else_in_a_name(tmp_path):
    asked = Questionnaire(items=["gong"], scales=["bright"], range=(1, 5))
    spring = ModelGroup(model="chat-2024-08-06", snapshot="2026-04-01", raters=1)
    store, (panel,) = ReplyStore(tmp_path / "store"), expand("spring", spring, asked)
    store.save(*store.owed([panel], asked), Answer("bright: 3", "stop", None, None))
    write_replies(store.lines(panel, asked), collected := tmp_path / "collected.jsonl")
    line = {"rater": 1, "item": "gong", "text": "bright: 3", "model": "chat-20240620"}
    (saved := tmp_path / "saved.jsonl").write_text(json.dumps(line))
    (means := tmp_path / "means.csv").write_text("stimulus,scale,rating\ngong,bright,3\n")
    settings = {"spring": spring, "exported": RepliesGroup(replies=str(collected))}
    settings["saved"] = RepliesGroup(replies=str(saved))
    tables = tabulate(load_groups(settings, asked, collected=[collected]), asked)
    files = dict.fromkeys(["paper 2023-02-13", "people"], FileGroup(file=str(means)))
    _, about = read_analysis(
        dict.fromkeys(settings) | files,
        range=(1, 5),
        replies=(tables["reply_ratings"], tables["reply_groups"]),
    )
    assert list(about["date"].fillna("")) == ["2026-04-01", "2026-04-01", "2024-06-20", "2023-02-13", ""]


def test_a_legacy_encoding_is_reported_with_the_names_as_read_and_no_other_column(tmp_path):
    text = "stimulus,scale,rating,name\ndźwięk,bright,3,Łukasz\n"
    notes = {}
    for encoding in ("utf-8", "cp1250"):
        (path := tmp_path / "polish.csv").write_bytes(text.encode(encoding))
        notes[encoding] = " ".join(read_group(FileGroup(file=str(path)), range=(1, 5)).notes)
    assert not notes["utf-8"]
    assert all(part in notes["cp1250"] for part in ("Windows-1252", "polish.csv", "dŸwiêk"))
    assert "ukasz" not in notes["cp1250"]
