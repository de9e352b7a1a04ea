import numpy as np
import pytest
from msgspec.structs import replace

from edge.errors import EdgeError
from edge.geometry import Box
from edge.tables.regions import read_regions
from edge.training.labelling.document import Marked, Region, Work
from edge.training.labelling.library import Library
from edge.training.labelling.store import Store
from edge.training.labels import read_labels
from edge.video.writer import VideoWriter

OWN_FILE = """\
Kitchen, March
Video;Label;Start;End;Subject;Remark
a.mp4;open;0:01;0:02;ann;slowly
gone.mp4;open;3;4;;
"""
FORMAT_1 = """\
video,label,start_frame,end_frame,track,x,y,note
a.mp4,open,2,5,top,,,
a.mp4,ignore,6,9,,,,
a.mp4,wave,10,20,,30,12.5,
a.mp4,ignore,21,29,,,,not reviewed
"""


def film(path, width=64, height=32):
    with VideoWriter(path, 10) as writer:
        for frame in range(30):
            writer.write(np.zeros((height, width), np.uint8), frame / 10)


@pytest.fixture
def folder(tmp_path):
    film(tmp_path / "a.mp4")
    return tmp_path


def test_a_file_of_this_release_opens(folder):
    (folder / "labels.csv").write_text(FORMAT_1)
    events = [Marked("open", 2, 5, "top"), Marked("ignore", 6, 9)]
    events.append(Marked("wave", 10, 20, point=(30, 12.5)))
    assert Store(Library(folder)).load().videos == {"a.mp4": Work(events, [(21, 29)])}


def test_someones_own_file_keeps_its_columns_and_rows_and_gets_a_backup(folder):
    (folder / "labels.csv").write_text(OWN_FILE)
    store = Store(Library(folder))
    document = store.load()
    for start in (22, 25):
        document.videos["a.mp4"].events.append(Marked("close", start, start + 2))
        store.save(document)

    text = (folder / "labels.csv").read_text()
    assert "a.mp4,open,10,20,,,,ann,slowly" in text
    assert "gone.mp4,open,,,,,,,,3,4" in text
    assert [backup.read_text() for backup in folder.glob("*.bak")] == [OWN_FILE]


def test_changes_made_elsewhere_are_not_overwritten(folder):
    store = Store(Library(folder))
    one_tab, other_tab = replace(store.load()), replace(store.load())
    one_tab.videos = {"a.mp4": Work()}
    store.save(one_tab)
    with pytest.raises(EdgeError, match="another tab or program"):
        store.save(other_tab)
    (folder / "labels.csv").write_text(FORMAT_1)
    with pytest.raises(EdgeError, match="another tab or program"):
        store.save(one_tab)
    assert len(read_labels(folder).examples) == 2


def test_a_faulty_file_is_refused_before_anything_can_overwrite_it(folder):
    (folder / "labels.csv").write_text(FORMAT_1.replace("2,5", "two,5"))
    with pytest.raises(EdgeError, match="line 2: start_frame 'two'"):
        Store(Library(folder))


def test_a_region_fits_videos_of_every_size(folder):
    film(folder / "b.mp4", 128, 64)
    store, regions = Store(Library(folder)), [Region("top", Box(0.25, 0.5, 0.5, 0.25))]
    store.save(replace(store.load(), regions=regions))

    table = read_regions(folder / "regions.csv")
    assert table.for_video(folder / "a.mp4") == {"top": (16, 16, 32, 8)}
    assert table.for_video(folder / "b.mp4") == {"top": (32, 32, 64, 16)}
    assert store.load().regions == regions


def test_regions_are_fitted_to_videos_of_other_sizes_that_come_later(folder):
    (folder / "labels.csv").write_text(FORMAT_1)
    (folder / "regions.csv").write_text("track,x,y,w,h\ntop,16,16,32,8\n")
    for name, scale in [("0.mp4", 2), ("1.mp4", 3)]:
        film(folder / name, 64 * scale, 32 * scale)
        store = Store(Library(folder))
        document = store.load()
        document.videos[name] = Work([Marked("open", 2, 5, "top")])
        store.save(document)

        table, box = read_regions(folder / "regions.csv"), Box(16, 16, 32, 8)
        assert table.for_video(folder / "a.mp4") == {"top": box}
        assert table.for_video(folder / name) == {"top": box.scaled(scale, scale)}


def test_no_video_outside_the_folder_is_served(folder):
    (folder / "inner").mkdir()
    film(folder / "inner/b.mp4")
    library = Library(folder / "inner")
    assert library.jpeg("b.mp4", 29).startswith(b"\xff\xd8")
    for name in ("../a.mp4", str(folder / "a.mp4")):
        with pytest.raises(EdgeError, match="no such video"):
            library.jpeg(name, 0)
