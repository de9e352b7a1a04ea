import json

import pytest

from edge.errors import EdgeError


def spans(labels):
    return [(example.video.name, *example[1:4]) for example in labels.examples]


def cvat(tracks, meta="<source>a.mp4</source>"):
    return f"<annotations><meta>{meta}</meta>{tracks}</annotations>"


def box(frame, outside=0, action=None):
    attribute = "" if action is None else f'<attribute name="Action">{action}</attribute>'
    corners = 'xtl="10" ytl="20" xbr="30" ybr="60"'
    return f'<box frame="{frame}" outside="{outside}" {corners}>{attribute}</box>'


def test_a_cvat_track_is_an_event_wherever_it_is_not_outside(read):
    shapes = box(10) + box(11) + box(12, outside=1) + box(20) + box(21)
    part = "<job><start_frame>5</start_frame><stop_frame>49</stop_frame></job>"
    labels = read(cvat(f'<track id="0" label="fall">{shapes}</track>', part), "job.xml")
    assert spans(labels) == [("a.mp4", "fall", 10, 11), ("a.mp4", "fall", 20, 21)]
    assert labels.examples[0].point == (20, 40)
    assert list(labels.ignored.values()) == [[(0, 4), (50, 99)]]
    assert labels.boxes is None


def test_cvat_tracks_with_an_action_are_the_subjects(read):
    shapes = box(0, 0, "none") + box(2, 0, "wave") + box(4, 0, "wave") + box(6, 1, "wave")
    labels = read(cvat(f'<track id="7" label="person">{shapes}</track>'), "task.xml")
    assert [example[1:5] for example in labels.examples] == [("wave", 2, 4, "7")]
    assert labels.boxes.for_video(labels.videos[0]) == {
        n: {"7": (10, 20, 20, 40)} for n in range(6)
    }


def task(*values, video="/data/upload/3/0a1b2c3d-a.mp4", **annotation):
    results = [{"value": value} for value in values]
    return {"data": {"video": video}, "annotations": [{"result": results, **annotation}]}


def test_label_studio_counts_frames_from_one_and_unfinished_tasks_say_nothing(read):
    timeline = {"ranges": [{"start": 1, "end": 10}], "timelinelabels": ["open"]}
    tasks = [
        task(timeline, {"start": 2, "end": 3.5, "labels": ["close"]}),
        task(video="/data/local-files/?d=clips/b%20c.mp4"),
        task(timeline, video="skipped.mp4", was_cancelled=True),
    ]
    labels = read(json.dumps(tasks), "export.json", ["a.mp4", "videos/b c.mp4"])
    assert spans(labels) == [("a.mp4", "open", 0, 9), ("a.mp4", "close", 20, 35)]
    assert [video.name for video in labels.videos] == ["a.mp4", "b c.mp4"]


def test_label_studio_boxes_are_timed_at_its_own_rate(read):
    def key(frame, enabled):
        percent = {"x": 10, "y": 60, "width": 20, "height": -20}
        return {"frame": frame, "time": frame / 24, "enabled": enabled, **percent}

    value = {"sequence": [key(25, True), key(49, False), key(97, True)], "labels": ["fall"]}
    labels = read(json.dumps(task(value)), "task.json")
    assert spans(labels) == [("a.mp4", "fall", 10, 20), ("a.mp4", "fall", 40, 99)]
    assert labels.examples[0].point == (40, 50)


AGGREGATED = "Media file\tTotal length\tSubject\tBehavior\tBehavior type\tStart (s)\tStop (s)\n"


def test_boris_times_run_on_through_an_observations_videos(read):
    rows = "a.mp4\t20\tann\tdig\tSTATE\t9\t11\nb.mp4\t20\tNo focal subject\tpeck\tPOINT\t15\t15\n"
    labels = read(AGGREGATED + rows, "events.tsv", ["a.mp4", "b.mp4"])
    dig = [("a.mp4", "dig", 90, 99), ("b.mp4", "dig", 0, 10)]
    assert spans(labels) == [*dig, ("b.mp4", "peck", 45, 55)]
    assert [example.subject for example in labels.examples] == ["ann", "ann", None]


def test_a_boris_export_may_have_been_saved_with_decimal_commas(read):
    rows = "Time;Media file path;Behavior;Status\n3,300;a.mp4;dig;START\n4,500;a.mp4;dig;STOP\n"
    assert spans(read("Time offset (s);1,500\n" + rows)) == [("a.mp4", "dig", 18, 30)]


def test_boris_8_names_every_video_and_its_offset(read):
    header = "Source,Time offset (s),Subject,Behavior,Behavior type,Time,Media file name\n"
    rows = [
        ("ann", "START", 112),
        ("bob", "START", 113),
        ("ann", "STOP", 114),
        ("bob", "STOP", 115),
    ]
    text = "".join(
        f"player #1:D:/a.mp4;D:/b.mp4,100,{who},dig,{kind},{time},D:/b.mp4\n"
        for who, kind, time in rows
    )
    labels = read(header + text, videos=["a.mp4", "b.mp4"])
    assert spans(labels) == [("b.mp4", "dig", 20, 40), ("b.mp4", "dig", 30, 50)]


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.tsv", AGGREGATED + "a.mp4\t30\t\tdig\tSTATE\t1\t2\n", "times cannot be placed"),
        ("a.csv", "Time,Media file path,Behavior,Status\n1,a.mp4,dig,START\n", "has no STOP"),
        ("a.xml", "<annotations><track>", "is not XML"),
        ("a.xml", "<annotations><image/></annotations>", "CVAT for video"),
        ("a.xml", '<!DOCTYPE a [<!ENTITY b "c">]><annotations/>', "declares entities"),
        ("a.xml", cvat('<track id="4"><box frame="x"/></track>'), "track 4"),
        ("a.json", '[{"video": "a.mp4"}]', "not JSON-MIN"),
        ("a.json", '{"task":' * 100_000, "is not Label Studio's JSON"),
        ("a.json", "[]", "holds no labels"),
        ("b.mp4", "", "is a video"),
        ("a.xlsx", "", "export it as CSV"),
    ],
    ids=lambda value: value[:20],
)
def test_an_export_that_cannot_be_used_says_why(read, name, text, cause):
    with pytest.raises(EdgeError, match=cause):
        read(text, name)
