"""Video files made by the ffmpeg program, which shares no code path with edge's writer."""

import math
import struct
import subprocess

H264 = "-c:v libx264 -g 12 -bf 3 -pix_fmt yuv420p"


def ffmpeg(*arguments, **options):
    subprocess.run(["ffmpeg", "-v", "error", *map(str, arguments)], check=True, **options)


def encode(path, options=H264, source="testsrc"):
    """Three seconds at 96x64 and 25 frames a second."""
    ffmpeg("-f", "lavfi", "-i", f"{source}=s=96x64:r=25:d=3", *options.split(), path)
    return path


def with_rotation_flag(mp4, degrees, path):
    """Sets the track's matrix, as a phone does. Each ffmpeg release has another option for it."""
    data = bytearray(mp4.read_bytes())
    cos, sin = (round(turn(math.radians(degrees))) << 16 for turn in (math.cos, math.sin))
    struct.pack_into(">5i", data, data.rindex(b"tkhd") + 44, cos, sin, 0, -sin, cos)
    path.write_bytes(data)
    return path
