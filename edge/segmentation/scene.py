"""What is known of one view at one size, and the steps that each frame goes through."""

import math
from collections.abc import Iterable

import numpy as np

from edge.frames import Image
from edge.geometry import Box, Size
from edge.segmentation import bitmaps
from edge.segmentation.blobs import draw_objects
from edge.segmentation.ghosts import DOUBT, Hunter
from edge.segmentation.mixture import ONE, Mixture, Rates, adopt, recolour
from edge.segmentation.outlines import Tables, measure
from edge.segmentation.pace import Pace
from edge.segmentation.planes import Source, to_bgr
from edge.segmentation.sensitivity import Sensitivity
from edge.segmentation.sight import Objects, Sight
from edge.segmentation.survey import Survey
from edge.segmentation.sweep import Sweeper
from edge.segmentation.view import Trouble, Watch
from edge.settings.segmenter import SegmenterSettings

SURVEY_SECONDS = 4.0
NOISIER = 1.25
"""Noise this many times the least σ can be what made a sudden change."""
RELIT_SHARE = 0.25
NO_LEARNING = Rates()


class Scene:
    def __init__(self, size: Size, settings: SegmenterSettings, threads: int) -> None:
        self.size, self.watch = size, Watch()
        self.mixture = Mixture.blank(size, settings.gaussians)
        self._settings, self._pace = settings, Pace(settings)
        self._sensitivity = Sensitivity.of(settings)
        self._sight, self._objects = Sight.blank(size), Objects.blank(size)
        self._sweeper, self._hunter = Sweeper(size, threads), Hunter(size)
        self._tables, self._scratch = Tables.blank(size), bitmaps.scratch_for(self._sight.likely)
        self._lesson = NO_LEARNING
        """What the frame in `_sight` will teach, during the next sweep."""
        self._changed = 0.0
        """The share of the picture that is foreground outside the last frame's blobs."""
        self._started = self._holding = self._any_sure = False
        self._since_survey = 0.0
        if settings.refine:
            self._load_kernels()

    def see(
        self, source: Source, time: float | None, hold: Iterable[Box] | None, mask: Image
    ) -> None:
        """Fill the mask of one frame."""
        if hold is not None:
            bitmaps.draw_boxes(self._objects.held, hold, self.size)
        elif self._holding:
            self._objects.held.fill(0)
        self._holding = hold is not None
        self._pace.tick(time)
        self._sweep(source, mask)
        if not self._started:
            self._begin()
            return
        if not self._settings.refine:
            np.multiply(bitmaps.to_mask(self._sight.likely, self.size.width), 255, mask)
        elif self._view_holds(source, mask):
            self._find_objects(mask)
        else:
            return
        self._lesson = self._pace.rates(holding=self._holding)

    def background(self) -> Image:
        return to_bgr(
            self.mixture.means(self.size).transpose(0, 2, 1), self._settings.colour == "yuv"
        )

    def _load_kernels(self) -> None:
        """Now, on a blank scene, so that the first person or lamp does not stall the camera."""
        gaussians, sight, tables = self.mixture.gaussians, self._sight, self._tables
        recolour(gaussians, np.eye(3, 4))
        bitmaps.close(sight.likely, self._scratch, self.size.width)
        Hunter(self.size).hunt(gaussians, sight, tables, age=0.0)
        draw_objects(tables, 0, np.empty((0, 0), np.uint8), sight.likely, 0)

    def _sweep(self, source: Source, mask: Image) -> None:
        lesson, self._lesson = self._lesson, NO_LEARNING
        shape, weighing = self._sensitivity.shape, self._sensitivity.weighing
        changed, self._any_sure = self._sweeper.sweep(
            source, mask, self.mixture, self._sight, self._objects, shape, weighing, lesson
        )
        self._changed = changed / mask.size

    def _find_objects(self, mask: Image) -> None:
        gaussians, sight, tables = self.mixture.gaussians, self._sight, self._tables
        objects, age = self._objects, self._pace.age
        objects.guarded.fill(0)
        if not self._any_sure:
            objects.blobs.fill(0)
            return
        bitmaps.close(sight.likely, self._scratch, self.size.width)
        if self._hunter.is_due(self._pace.seconds, age):
            ghosts = self._hunter.hunt(gaussians, sight, tables, age)
            if ghosts is not None:
                self._adopt(ghosts, DOUBT)
                sight.likely[:] &= ~ghosts
        np.copyto(objects.blobs, sight.likely)
        total = measure(sight.likely, gaussians, sight, tables, self.size.width)
        draw_objects(tables, total, mask, objects.guarded, self._sensitivity.soft_outline)
        if self.watch.view != "steady":
            mask.fill(0)

    def _begin(self) -> None:
        """Take this frame as the whole background."""
        self._started, self._since_survey = True, math.inf
        self._objects.blobs.fill(0)
        self._objects.guarded.fill(0)
        self._learn_afresh()

    def _learn_afresh(self) -> None:
        """Take this frame as the background, but for what objects hide."""
        self._pace.age = 0.0
        if self._settings.refine:
            survey = self._survey()
            self._sensitivity = Sensitivity.of(
                self._settings, survey.brightness(), grey=survey.is_grey()
            )
        self._adopt(~self._objects.guarded)

    def _adopt(self, bitmap: np.ndarray, doubt: float = 0.0) -> None:
        variance = self._sensitivity.shape.first_variance
        adopt(self.mixture, self._sight.planes, bitmap, variance, round(doubt * ONE))

    def _survey(self) -> Survey:
        return Survey(self.mixture, self._sight, self._objects.blobs, self.size)

    def _view_holds(self, source: Source, mask: Image) -> bool:
        """Deal with what happens to the whole picture. False if its blobs would mean nothing."""
        watch, seconds = self.watch, self._pace.seconds
        self._since_survey += seconds
        trouble: Trouble | None = None
        sudden = watch.is_sudden(self._changed) or watch.trouble is not None
        if sudden or self._since_survey >= SURVEY_SECONDS:
            self._since_survey, survey = 0.0, self._survey()
            if survey.is_blank():
                trouble = "blank"
            elif sudden:
                trouble = self._explain(source, mask, survey)
            else:
                self._sensitivity = self._suited_to(survey)
        if watch.note(trouble, self._changed, seconds):
            if trouble == "moved":
                self._begin()
            else:
                self._adopt(~self._objects.guarded)
        return trouble is None

    def _suited_to(self, survey: Survey) -> Sensitivity:
        return Sensitivity.of(self._settings, survey.brightness(), survey.noise(), survey.is_grey())

    def _explain(self, source: Source, mask: Image, survey: Survey) -> Trouble | None:
        """What is left of a sudden change once new light and more noise are allowed for."""
        jumped = survey.has_jumped()  # A second sweep would compare the frame with itself.
        if self._adapt(survey):
            self._sweep(source, mask)
            survey = self._survey()
        if not self.watch.is_sudden(self._changed):
            return None
        if (jumped or self.watch.trouble) and survey.has_moved():
            return "moved"
        return "relit" if survey.is_relit(RELIT_SHARE) else None

    def _adapt(self, survey: Survey) -> bool:
        """True if the mixture or the sensitivity has changed."""
        sigma = self._sensitivity.sigma
        light = survey.new_light(sigma)
        if light is not None:
            recolour(self.mixture.gaussians, light)
        if survey.has_new_palette():
            self._learn_afresh()
        elif light is not None:
            self._sensitivity = self._suited_to(self._survey())
        elif survey.noise() >= sigma * NOISIER and not survey.has_moved():
            self._sensitivity = self._suited_to(survey)
        else:
            return False
        return True
