"""Frame to mask."""

import math
from collections.abc import Iterable
from typing import Literal

import numpy as np

from edge.frames import Image, Picture
from edge.geometry import Box, Size
from edge.segmentation import bitmaps, blobs, mixture, runs
from edge.segmentation.evidence import Weighing, classify
from edge.segmentation.lanes import LANES, aligned_zeros, padded
from edge.segmentation.planes import size_of, source_of, to_bgr
from edge.settings.segmenter import SegmenterSettings

P = dict(
    cap=30, r1=1.0, norm=21.0, pct=90, bright=150.0, cmin=0.3, young=1e9, free=0.4, absorb=0, dark=1.0, knee=100, ghz=1, garea=30, gprobes=16, firm=1.2, firm_sure=0.0, follow=0.6, calm=0, urate=0.0, ring=1, tol=0, reach=2, ncc=0.65, flat=18,
    unrest=8,
    sure=600,
    slack=0,
    r2=2.0,
    phi1=4.0,
    phi2=6.0,
    min_area=30,
    min_sure=0.02,
    ghost=0.0, ghost2=0.5,
    hide=0.7,
    light=25.0,
    still=2,
    hole=0.5,
    inside=4,
    outside=3,
    slow=60,
    hz=7.5,
    early=3.0,
)


class Segmenter:
    def __init__(self, settings: SegmenterSettings | None = None, *, threads: int = 1) -> None:
        self.settings = s = settings or SegmenterSettings()
        self.view: Literal["steady", "covered", "moved"] = "steady"
        self._size: Size | None = None
        self._yuv = s.colour == "yuv"
        self._shape = mixture.Shape(
            round(s.match_sigmas**2 * 512),
            round(s.background_share * mixture.ONE),
            *(round(16 * v * v) for v in (s.min_sigma, s.first_sigma, s.max_sigma)), round(P["dark"] * 181 * 64), round((1 - P["dark"]) * 181 * 64 / P["knee"]),
        )
        self._weighing = Weighing(
            P["cap"],
            128 * self._yuv,
            round(s.shadow_weight * 128),
            P["unrest"],
            s.window // 2,
            s.window_threshold,
            P["sure"],
            P["slack"], P["tol"], P["reach"], P["flat"], P["r1"], P["norm"], 0, 0,
            P["r2"],
            math.radians(P["phi1"]),
            math.radians(P["phi2"]),
        )
        self._rules = blobs.Rules(*(P[name] for name in blobs.Rules._fields))

    def _allocate(self, size: Size) -> None:
        self._size = size
        h, w = size.height, padded(size.width)
        self._gaussians = aligned_zeros((self.settings.gaussians, h, 5, w), np.int16)
        self._history = aligned_zeros((h, 2, w), np.uint8)
        self._planes = aligned_zeros((h, 3, w), np.uint8)
        self._evidence = aligned_zeros((h, w), np.uint8)
        self._recent = aligned_zeros((9, w + 2 * LANES), np.int16)
        self._likely, self._sure, self._objects, self._scenery, self._covered, self._held = (
            bitmaps.blank(size) for _ in range(6)
        )
        self._firm = bitmaps.blank(size)
        self._still = bitmaps.blank(size)
        self._spare = np.zeros((h + 8) * self._likely.shape[1], np.uint32)
        self._runs = np.empty((h * w, runs.COLUMNS), np.int32)
        self._tallies = np.empty((h * w, blobs.TALLIES), np.int32)
        self._frames, self._time, self._age = 0, 0.0, 0.0

    def apply(
        self, frame: Image | Picture, time: float | None = None, hold: Iterable[Box] | None = None
    ) -> Image:
        size = size_of(frame)
        if size != self._size:
            self._allocate(size)
        w, h = size
        time = self._time + 0.04 if time is None else time
        dt = min(max(time - self._time, 0.001), 1.0)
        self._time = time
        g, hi, pl = self._gaussians, self._history, self._planes
        classify(
            source_of(frame, self._yuv),
            pl,
            g,
            hi,
            self._evidence,
            self._likely,
            self._sure,
            self._recent,
            self._shape,
            self._weighing,
            0,
            h,
        )
        if self._frames % 8 == 0:
            st = max(1, round(math.sqrt(w * h / 800)))
            lum = pl[::st, 0, :w:st]
            c = float(np.clip(np.percentile(lum, P["pct"]) / P["bright"], P["cmin"], 1))
            s = self.settings
            self._shape = self._shape._replace(min_variance=round(16 * (s.min_sigma * c) ** 2), first_variance=round(16 * (s.first_sigma * c) ** 2))
            self._rules = self._rules._replace(light=P["light"] * c)
            self._weighing = self._weighing._replace(flat=round(P["flat"] * c))
        self._frames += 1
        if self._frames == 1:
            mixture.start_over(g, hi, pl, ~bitmaps.blank(size), self._shape)
            return np.zeros((h, w), np.uint8)
        self._age += dt
        bitmaps.dilate(self._likely, self._likely, self._spare, w, 0)
        bitmaps.dilate(self._likely, self._likely, self._spare, w, bitmaps.FULL)
        if blobs.judge(
            self._likely,
            self._sure,
            pl,
            g,
            hi,
            self._runs,
            self._tallies,
            self._objects,
            self._scenery, self._firm,
            w,
            self._rules,
        ):
            mixture.start_over(g, hi, pl, self._scenery, self._shape)
        if P["ghz"] and self._age < P["young"] and blobs.ghosts(self._likely, self._still & self._likely, pl, g, hi, self._runs, self._tallies, self._scenery, w, self._rules):
            mixture.start_over(g, hi, pl, self._scenery, self._shape)
            self._objects &= ~self._scenery
            self._firm &= ~self._scenery
        bitmaps.dilate(self._firm, self._covered, self._spare, w, 0)
        bitmaps.draw_boxes(self._held, hold or (), size)
        stride = max(1, min(8, round(1 / (dt * P["hz"]))))
        alpha = min(
            0.5,
            dt
            * stride
            / min(self.settings.memory_seconds, P["early"] * self._age + 2 * dt * stride),
        )
        usual = round(alpha * mixture.ONE)
        rates = mixture.Rates(
            usual,
            usual,
            max(1, round(dt * stride / self.settings.memory_seconds * mixture.ONE / P["slow"])),
            round(mixture.ONE * (1 - math.exp(-dt * stride / P["follow"]))), P["calm"], round(usual * P["urate"]), P["ring"], P["still"],
            self._frames // stride * 5063 & 0x1FFF,
        )
        mixture.learn(
            g,
            hi,
            pl,
            self._evidence, self._firm,
            self._covered,
            self._held, self._still,
            self._shape,
            rates,
            self._frames % stride,
            h,
            stride,
        )
        mask = np.empty((h, w), np.uint8)
        bitmaps.paint(self._objects, mask, 0, h)
        return mask

    def background(self) -> Image:
        assert self._size
        return to_bgr(
            self._gaussians[0, :, :3, : self._size.width].transpose(0, 2, 1) / 128, self._yuv
        )
