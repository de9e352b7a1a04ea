"""`edge train` and `edge eval`, as a user runs them."""

import json
import os
import subprocess
import sys

import pytest

import edge
from edge.training import cache
from tests import garage
from tests.garage import door, save
from tests.scenery import film

HEADER = "video,label,start_frame,end_frame,track\n"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = garage.lesson(tmp_path_factory.mktemp("garage")).parent
    save(folder / "new.mp4", film(18, door([(4, 0), (6, 1), (12, 1), (14, 0)])))
    return folder


@pytest.fixture(scope="module")
def trained(folder, edge_command):
    return edge_command("train", "labels.csv", "-o", "garage.edge", cwd=folder)


def row(output, label):
    return next(line.split()[1:] for line in output.splitlines() if line.startswith(label))


def test_training_ends_with_held_out_figures_advice_and_the_scp_line(trained):
    assert "Cross-validated" in trained.stdout
    assert row(trained.stdout, "(all)") == ["10", "10", "1.00", "1.00", "1.00", "0.0"]
    assert trained.stdout.splitlines()[-1].startswith("  scp garage.edge ")
    assert '"open" has 5 examples; record 5 more' in trained.stderr
    assert "night" in trained.stderr


def test_training_again_watches_no_video_and_gives_the_same_file(folder, trained, monkeypatch):
    monkeypatch.setattr(cache, "watch", None)
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")
    edge.train(folder / "labels.csv").save(folder / "again.edge")
    assert (folder / "again.edge").read_bytes() == (folder / "garage.edge").read_bytes()


def test_a_damaged_cache_is_made_anew(folder, tmp_path, monkeypatch):
    monkeypatch.setenv("EDGE_CACHE", str(tmp_path))
    first = edge.train(folder / "labels.csv")
    for name in ("features", "tracks"):
        (file,) = tmp_path.glob(f"takes/*/{name}")
        os.truncate(file, 100)
        assert edge.train(folder / "labels.csv") == first


def test_the_paper_preset_trains_and_detects(folder, edge_command):
    edge_command("train", "labels.csv", "-o", "paper.edge", "--preset", "paper", cwd=folder)
    lines = edge_command("detect", "new.mp4", "--bundle", "paper.edge", cwd=folder).stdout
    events = [m for m in map(json.loads, lines.splitlines()) if m["type"] == "event"]
    assert {m["start_frame"] % 10 for m in events} == {0}
    best = {m["label"]: m for m in sorted(events, key=lambda m: m["score"])}
    for label, middle in [("open", 75), ("close", 195)]:
        assert best[label]["start_frame"] < middle < best[label]["end_frame"]


@pytest.mark.parametrize(
    ("rows", "options", "cause"),
    [
        ("garage.mp4,open,30,60,door\n", [], "has 1 of the 3 examples it needs; record 2 more"),
        ("garage.mp4,open,x,60,door\n", [], "bad.csv, line 2"),
        ("gone.mp4,open,30,60,door\n", [], "gone.mp4"),
        (
            "garage.mp4,open,1,9,door\ngarage.mp4,open,21,29,door\ngarage.mp4,open,41,49,gate\n",
            [],
            "line 4: no region or given box of garage.mp4 is named gate",
        ),
        (None, ["--pair", "open,shut"], 'no label "shut"'),
        (None, ["--preset", "best"], "no preset best"),
    ],
)
def test_bad_input_gets_one_line_and_the_old_bundle_stays(
    folder, edge_command, rows, options, cause
):
    (folder / "bad.csv").write_text(HEADER + rows if rows else (folder / "labels.csv").read_text())
    (folder / "old.edge").write_text("old")
    done = edge_command("train", "bad.csv", "-o", "old.edge", *options, cwd=folder)
    assert done.returncode == 1
    assert cause in done.stderr and len(done.stderr.splitlines()) == 1
    assert (folder / "old.edge").read_text() == "old"


def test_faults_of_rows_names_and_videos_are_listed_together(folder):
    rows = ["open,x,9,door", "open,1,9,Door", "opne,21,29,door", *["open,{0},{0}9,door"] * 2]
    lines = [f"garage.mp4,{row.format(number)}\n" for number, row in enumerate(rows)]
    (folder / "bad.csv").write_text(HEADER + "".join(lines) + "gone.mp4,open,1,9,door")
    with pytest.raises(edge.EdgeError) as refusal:
        edge.train(folder / "bad.csv")
    causes = ["'x' is not a number", "no such video", 'did you mean "door"?', 'mean "open"?']
    for line, cause in zip(str(refusal.value).splitlines(), causes, strict=True):
        assert line.endswith(cause)


def test_regions_shared_by_videos_of_different_sizes_are_pointed_out(folder, caplog):
    save(folder / "wide.mp4", [(time, image.repeat(2, 1)) for time, image in film(1)])
    (folder / "sizes.csv").write_text(HEADER + "garage.mp4,open,1,9,door\nwide.mp4")
    with pytest.raises(edge.EdgeError, match="1 of the 3 examples"):
        edge.train(folder / "sizes.csv")
    assert "different sizes share regions" in caplog.text


def test_false_alarms_an_hour_leave_out_what_is_ignored(folder, trained, edge_command):
    (folder / "half.csv").write_text(HEADER + "new.mp4,ignore,135,269\n")
    done = edge_command("eval", "half.csv", "--bundle", "garage.edge", cwd=folder)
    assert row(done.stdout, "(all)")[-1] == f"{3600 / 9:.1f}"


def test_eval_pictures_every_mistake_in_one_file(folder, trained, edge_command, page):
    rows = "new.mp4,open,60,90,door\nnew.mp4,<b>$x^</b>,120,140,door\n"
    (folder / "new.csv").write_text(HEADER + rows)
    done = edge_command("eval", "new.csv", "--bundle", "garage.edge", "-o", "r.html", cwd=folder)
    assert row(done.stdout, "(all)") == ["2", "2", "0.50", "0.50", "0.50", "200.7"]
    assert "training set" not in done.stderr
    page.goto((folder / "r.html").as_uri())
    captions = page.locator(".mistake figcaption").all_inner_texts()
    assert [caption.split()[0] for caption in captions] == ["<b>$x^</b>", "close"]
    assert page.locator(".states").count() == 2
    assert page.evaluate(
        "[...document.images].every(i => i.src.startsWith('data:') && i.naturalWidth)"
    )


def test_eval_warns_of_a_training_video(folder, trained, edge_command):
    done = edge_command("eval", "labels.csv", "--bundle", "garage.edge", cwd=folder)
    assert "garage.mp4: was in the training set" in done.stderr


def test_eval_compares_two_label_files(folder, edge_command):
    lines = (folder / "labels.csv").read_text().splitlines()
    (folder / "second.csv").write_text("\n".join(lines[:-2]))
    done = edge_command("eval", "labels.csv", "--against", "second.csv", "-o", "c.html", cwd=folder)
    assert row(done.stdout, "(all)") == ["10", "8", "1.00", "0.80", "0.89", "0.0"]
    assert "Missed: 2" in (folder / "c.html").read_text()


def test_without_the_extra_training_says_what_to_install(folder):
    without = "import sys, edge.cli; sys.modules['joblib'] = None; edge.cli.main()"
    command = [sys.executable, "-c", without, "train", "labels.csv", "-o", "a.edge"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    assert done.stderr == 'edge: this needs joblib; in the clone, run: pip install ".[train]"\n'
