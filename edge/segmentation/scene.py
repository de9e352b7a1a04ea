"""What is known of one view at one size, and the steps that each frame goes through."""

import math
from collections.abc import Iterable

import numpy as np

from edge.frames import Image
from edge.geometry import Box, Size
from edge.segmentation import bitmaps, blobs
from edge.segmentation.evidence import Sight
from edge.segmentation.mixture import MEAN_BITS, Guards, Mixture, Rates, recolour, start_over
from edge.segmentation.pace import Pace
from edge.segmentation.planes import Source, to_bgr
from edge.segmentation.sensitivity import Sensitivity
from edge.segmentation.survey import Survey
from edge.segmentation.sweep import Sweeper
from edge.segmentation.view import Trouble, Watch
from edge.settings.segmenter import SegmenterSettings

SURVEY_SECONDS = 1.0
GHOST_SECONDS = 0.13
NO_LEARNING = Rates()


class Scene:
    def __init__(self, size: Size, settings: SegmenterSettings, threads: int) -> None:
        self.size, self.watch = size, Watch()
        self._settings, self._pace = settings, Pace(settings)
        self._sensitivity = Sensitivity.of(settings)
        self._mixture, self._sight = Mixture.blank(size, settings.gaussians), Sight.blank(size)
        self._guards = Guards(bitmaps.blank(size), bitmaps.blank(size))
        self._sweeper, self._tables = Sweeper(size, threads), blobs.Tables.blank(size)
        self._lesson = NO_LEARNING
        """What the frame in `_sight` will teach, during the next sweep."""
        self._started = self._holding = False
        self._since_survey = self._since_ghosts = 0.0

    def see(
        self, source: Source, time: float | None, hold: Iterable[Box] | None, mask: Image
    ) -> None:
        """Fill the mask of one frame."""
        self._pace.tick(time)
        changed = self._sweep(source, mask)
        if not self._started:
            self._begin()
            return
        if not self._settings.refine:
            np.multiply(bitmaps.to_mask(self._sight.likely, self.size.width), 255, mask)
        elif self._view_holds(source, mask, changed):
            self._find_objects(mask)
        else:
            return
        if hold is not None:
            bitmaps.draw_boxes(self._guards.held, hold, self.size)
        elif self._holding:
            self._guards.held.fill(0)
        self._holding = hold is not None
        self._lesson = self._pace.rates(holding=self._holding)

    def background(self) -> Image:
        means = self._mixture.gaussians[0, :, :3, : self.size.width].transpose(0, 2, 1)
        return to_bgr(means / np.float32(1 << MEAN_BITS), self._settings.colour == "yuv")

    def _sweep(self, source: Source, mask: Image) -> float:
        """Gives the share of the picture that has changed outside the last frame's objects."""
        lesson, self._lesson = self._lesson, NO_LEARNING
        shape, weighing = self._sensitivity.shape, self._sensitivity.weighing
        work = (source, mask, self._mixture, self._sight, self._guards, shape, weighing, lesson)
        return self._sweeper.sweep(*work) / mask.size

    def _survey(self) -> Survey:
        return Survey(self._mixture.gaussians, self._sight, self._guards.objects, self.size)

    def _begin(self) -> None:
        """Take this frame as the whole background."""
        self._started, self._holding, self._pace.age = True, False, 0.0
        self._guards.objects.fill(0)
        if self._settings.refine:
            self._sensitivity = Sensitivity.of(self._settings, self._survey().brightness())
        self._since_survey = math.inf
        self._start_over(~self._guards.objects)

    def _start_over(self, bitmap: np.ndarray) -> None:
        start_over(
            self._mixture, self._sight.planes, bitmap, self._sensitivity.shape.first_variance
        )

    def _view_holds(self, source: Source, mask: Image, changed: float) -> bool:
        """Deal with what happens to the whole picture. False if its blobs would mean nothing."""
        watch, seconds = self.watch, self._pace.seconds
        self._since_survey += seconds
        trouble: Trouble | None = None
        sudden = watch.is_sudden(changed) or watch.trouble is not None
        if sudden or self._since_survey >= SURVEY_SECONDS:
            self._since_survey, survey = 0.0, self._survey()
            if survey.is_blank():
                trouble = "blank"
            elif not sudden:
                self._sensitivity = Sensitivity.of(
                    self._settings, survey.brightness(), survey.noise()
                )
            else:
                changed, survey = self._adapt(source, mask, changed, survey)
                if watch.is_sudden(changed):
                    trouble = (
                        "moved"
                        if survey.has_moved()
                        else "relit"
                        if survey.is_relit(0.25)
                        else None
                    )
        if watch.note(trouble, changed, seconds):
            if trouble == "moved":
                self._begin()
            else:
                self._start_over(~self._guards.objects)
        return trouble is None

    def _adapt(
        self, source: Source, mask: Image, changed: float, survey: Survey
    ) -> tuple[float, Survey]:
        """Try new light and more noise as the cause of a sudden change."""
        before = self._sensitivity
        light = survey.new_light(before.sigma)
        if light is not None:
            recolour(self._mixture.gaussians, light)
            survey = self._survey()
        noise = survey.noise()
        if light is None and (noise < before.sigma * 1.25 or survey.has_moved()):
            return changed, survey
        self._sensitivity = Sensitivity.of(self._settings, survey.brightness(), noise)
        return self._sweep(source, mask), survey

    def _find_objects(self, mask: Image) -> None:
        gaussians, sight, tables = self._mixture.gaussians, self._sight, self._tables
        soft_outline = self._sensitivity.soft_outline
        blobs.close_gaps(sight, tables, self.size.width)
        self._since_ghosts += self._pace.seconds
        if self._since_ghosts >= GHOST_SECONDS:
            self._since_ghosts = 0.0
            if blobs.find_ghosts(gaussians, sight, tables, self.size.width, soft_outline):
                self._start_over(tables.ghosts)
                sight.likely[:] &= ~tables.ghosts
        blobs.find_objects(gaussians, sight, tables, mask, self._guards.objects, soft_outline)
        if self.watch.view != "steady":
            mask.fill(0)
