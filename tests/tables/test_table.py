import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge.errors import EdgeError
from edge.tables import cells
from edge.tables.boxes import read_boxes
from edge.tables.problems import Problems
from edge.tables.regions import read_regions
from edge.tables.table import read_rows, write_rows


@pytest.fixture
def file(tmp_path):
    def write(content):
        path = tmp_path / "table.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.mark.parametrize(
    "text",
    [
        "track,x,y,w,h\ntop,1.5,2,30,40\n",
        "\ufeffTrack;X;Y;W;H\r\ntop;1,5;2;30;40\r\n;;;;\r\n",
        "sep=\t\rw\th\ttrack\tx\ty\r30\t40\ttop\t1.5\t2",
        'Hall, May\n\n"track", "x", "y", "Width", "Height"\n# upper\n"top", 1.5, 2.0, 30, 40,\n',
        "track,x,y,w,h\ntop,1.5,2,30,40\ntrack,x,y,w,h\ntop,1.5,2,30,40\n",
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(file, text):
    assert read_regions(file(text)).shared == {"top": (1.5, 2, 30, 40)}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "has no header"),
        ("track,x,y,w\n", "has no column h"),
        ("track,x,x,y,w,h\n", "two columns are named x"),
        ("track,x,y,w,h\n", "holds no regions"),
        ("track,x,y,w,h\ntür,1,2,3,4".encode("cp1252"), "line 2: is not UTF-8"),
        ("track,x,y,w,h\ntop,.1,.2,.3,.4", "not fractions"),
        ("track,x,y,w,h\ntop,1,2,0,4", "above 0"),
        ("track,x,y,w,h\ntop,NA,2,3,4", "x is empty"),
        ('track,x,y,w,h\ntop,"1,250",2,3,4', "ambiguous; write 1250 or 1,2500"),
        ("track;x;y;w;h\ntop;1.250;2;3;4", "ambiguous"),
        ("track,x,y,w,h\n\x1b[1mtop,1,2,3,4", "must be plain text"),
        ("track,x,y,w,h\ntop,1,2,3,4\ntop,1,2,3,5", "line 3: .* another box"),
        ("track,x,y,w,h\n" + "top,x,2,3,4\n" * 60, "and 10 more$"),
    ],
)
def test_a_faulty_file_is_refused_with_the_cause(file, content, cause):
    with pytest.raises(EdgeError, match=cause):
        read_regions(file(content))


@pytest.mark.parametrize(
    ("row", "x"),
    [("1.250;2,5", 1250), ("1,250;2,5", 1.25), ("1.250;2.5", 1.25), ("1,250;2.5", 1250)],
)
def test_other_numbers_tell_a_decimal_mark_from_one_for_thousands(file, row, x):
    assert read_regions(file(f"track;x;y;w;h\ntop;{row};3;4")).shared["top"].x == x


@pytest.mark.parametrize("text", ["1234", "1234.0", "1,234", "1 234", "1.234e3"])
def test_a_frame_number_may_be_formatted(text):
    assert cells.count(text) == 1234


@pytest.mark.parametrize("text", ["-1", "1.5", "12.000", "1e99", ""])
def test_a_doubtful_frame_number_is_refused(text):
    with pytest.raises(EdgeError):
        cells.count(text)


@given(st.text("'=+-@a é,;\"\n").map(str.strip))
def test_text_comes_back_as_written_and_is_never_a_formula(tmp_path_factory, text):
    path = tmp_path_factory.getbasetemp() / "text.csv"
    write_rows(path, ["text", "number"], [(text, -1)])
    assert [row.cells for row in read_rows(path, Problems(), ["text", "number"])] == [
        {"text": text, "number": "-1"}
    ]
    assert path.read_text("utf-8-sig").splitlines()[1].lstrip('"')[:1] not in list("=+-@")


def test_a_videos_own_regions_replace_the_shared_ones(file, tmp_path):
    regions = read_regions(file("video,track,x,y,w,h\n,top,1,2,3,4\nb.mp4,top,5,6,7,8\n"))
    assert regions.for_video(tmp_path / "a.mp4") == {"top": (1, 2, 3, 4)}
    assert regions.for_video(tmp_path / "b.mp4") == {"top": (5, 6, 7, 8)}


def test_boxes_are_found_through_links_and_not_given_to_another_video(file, tmp_path, caplog):
    (tmp_path / "a.mp4").touch()
    (tmp_path / "link.mp4").symlink_to("a.mp4")
    boxes = read_boxes(file("video,frame,track,x,y,w,h\na.mp4,5,1.0,-1,2,3,4\n"))
    assert boxes.for_video(tmp_path / "link.mp4") == {5: {"1": (-1, 2, 3, 4)}}
    assert boxes.for_video(tmp_path / "other/a.mp4") == {}
    assert "no boxes are given" in caplog.text


@pytest.mark.parametrize(
    "text",
    [
        "1,7,11,21,30.125,40,1,-1,-1,-1\n2,8,11,21,30,40,0,7,1\n",
        "1;7;11;21;30,125;40;1\r\n;;;;;;\r\n",
        "1\t7\t11\t21\t30.125\t40\n",
        '"1", "7", "11", "21", "30.125", "40"\n',
        "1.0e+00 7.0e+00 1.1e+01 2.1e+01 3.0125e+01 4.0e+01\n2 8 1 1 1 1 0.0e+00\n",
    ],
)
def test_motchallenge_rows_count_from_one(file, text):
    assert read_boxes(file(text)).for_video("any.mp4") == {0: {"7": (10, 20, 30.125, 40)}}
