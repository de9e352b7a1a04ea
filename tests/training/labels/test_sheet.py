import numpy as np
import pytest

from edge.errors import EdgeError
from edge.training.labels import Example, read_labels
from edge.video.writer import VideoWriter

HEADER = "video,label,start_frame,end_frame\n"


def test_every_column_is_read(read, tmp_path):
    labels = read(
        "video,label,start_frame,end_frame,track,x,y,subject,remark\n"
        "a.mp4,open,3,9,top,5,6.5,ann,slowly\n"
        "a.mp4,Ignore,20,30\n"
        "b.mp4,,,,,,,bob\n",
        videos=["a.mp4", "b.mp4"],
    )
    a, b = labels.videos
    place = f"{tmp_path / 'labels.csv'}, line 2"
    assert labels.examples == [Example(a, "open", 3, 9, "top", (5, 6.5), "ann", place)]
    assert labels.ignored == {a: [(20, 30)], b: []}
    assert labels.subjects == {a: "ann", b: "bob"}


@pytest.mark.parametrize("span", ["1.5,3", "0:01.5,0:03", "00:00:01.500,3s", '"1,5",3'])
def test_start_and_end_are_times(read, span):
    (example,) = read(f"video,label,start,end\na.mp4,open,{span}\n").examples
    assert (example.start_frame, example.end_frame) == (15, 30)


def test_times_follow_the_timestamps_of_an_uneven_video(read, tmp_path):
    with VideoWriter(tmp_path / "uneven.mp4", 10) as writer:
        for time in (0, 0.1, 0.2, 5, 5.1, 5.2):
            writer.write(np.zeros((16, 16), np.uint8), time)
    (example,) = read("video,label,start,end\nuneven.mp4,open,5,5.2\n").examples
    assert (example.start_frame, example.end_frame) == (3, 5)


@pytest.mark.parametrize("name", [r"day\a.mp4", "DAY/A.MP4", r"C:\Users\ann\a.mp4", "./day/a.mp4"])
def test_a_video_named_on_another_system_is_found(read, tmp_path, name):
    assert read(f"{HEADER}{name},open,1,2\n", videos=["day/a.mp4"]).videos == [
        tmp_path / "day/a.mp4"
    ]


def test_a_video_of_the_same_name_in_another_folder_is_not_taken(read):
    with pytest.raises(EdgeError, match="no such video"):
        read(f"{HEADER}monday/a.mp4,open,1,2\n", videos=["tuesday/a.mp4"])


def test_letter_case_and_repeated_rows_make_no_new_labels_or_examples(read):
    rows = "a.mp4,Open,1,2\na.mp4,open,3,4\na.mp4,open,3,4\n"
    assert [example.label for example in read(HEADER + rows).examples] == ["open", "open"]


def test_all_problems_are_listed_at_once(read):
    rows = ["a.mp4,open,9,3", "b.mp4,open,1,2", "b.mp4,open,3,4", "a.mp4,open,x,2"]
    rows += ["a.mp4,open,90,500", "a.mp4,open", ",open,1,2", "a.mp4,open,1,2,3"]
    with pytest.raises(EdgeError) as refusal:
        read(HEADER + "\n".join(rows))
    causes = [
        "line 2: ends before it starts",
        "b.mp4: no such video",
        "line 5: start_frame 'x' is not a number",
        "line 6: frame 500 is past the end of a.mp4",
        "line 7: has a label, but no start and end",
        "line 8: names no video",
        "line 9: has 5 cells",
    ]
    for line, cause in zip(str(refusal.value).splitlines(), causes, strict=True):
        assert cause in line


def test_a_folder_of_clips_for_each_label(read):
    labels = read("", "", videos=["wave/1.mp4", "wave/ann/2.MP4", "None/3.mp4", "wave/.4.mp4"])
    assert [example[1:4] for example in labels.examples] == [("wave", 0, 99)] * 2
    assert len(labels.videos) == 3


def test_the_folder_above_a_labelled_one_is_not_taken_for_clips(read, tmp_path):
    read(HEADER + "a.mp4,open,1,2", "drawers/labels.csv", videos=["drawers/a.mp4"])
    with pytest.raises(EdgeError, match=r"did you mean .*drawers/labels\.csv"):
        read_labels(tmp_path)
