from edge.video.file import VideoFile


def test_the_demo_prints_the_right_events_and_leaves_a_video_of_them(edge_command, tmp_path):
    demo = edge_command("demo", "--examples", 5, cwd=tmp_path)

    assert demo.returncode == 0, demo.stderr
    truth = (tmp_path / "edge-demo/demo-camera.csv").read_text().splitlines()[1:]
    *events, verdict, _ = demo.stdout.splitlines()
    assert [line.split()[4] for line in events] == [row.split(",")[1] for row in truth]
    assert verdict == "Found 8 of 8 events, and 0 false."
    watched, drawn = (VideoFile(tmp_path / f"edge-demo/demo-{n}.mp4") for n in ("camera", "events"))
    assert drawn.length == watched.length
