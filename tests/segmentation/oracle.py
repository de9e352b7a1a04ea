"""The GMM paper's equations in floating point, with its symbols and constants, and no tricks."""

import cv2
import numpy as np

T, ALPHA_0, D, SIGMA_0 = 0.7, 0.002, 2.5, 10.0
U_MIN, S = 15, 10
M_MIN, W = 180, (3, 3)
R_1, R_2, PHI_1, PHI_2 = 1.0, 1.7, 4.0, 6.0


class Oracle:
    """Arrays are [y, x, k], with colour channels last."""

    def __init__(self, first, gaussians=3):
        self.k = np.arange(gaussians)
        self.mu = np.repeat(first[:, :, None].astype(float), gaussians, axis=2)
        self.sigma = np.full(self.mu.shape[:3], SIGMA_0)
        self.omega = np.zeros_like(self.sigma) + (self.k == 0)
        self.u = np.zeros(first.shape[:2])
        self.previous = self.omega == 1

    def apply(self, frame):
        c = frame[:, :, None].astype(float)
        distance = np.linalg.norm(c - self.mu, axis=3)
        matches = distance < D * self.sigma  # 4
        matched = matches & (matches.cumsum(axis=2) == 1)
        mask = self.segment(c[:, :, 0], distance, matched)
        self.learn(c, matched)
        return mask

    def segment(self, c, distance, matched):
        background = self.omega.cumsum(axis=2) - self.omega <= T  # 9
        nearest = np.where(background, distance, np.inf).min(axis=2)
        m = np.where((matched & background).any(axis=2), 0, nearest)  # 12
        m[is_shadow(c, self.mu[:, :, 0])] = 0
        return (
            cv2.boxFilter(m, -1, W, normalize=False, borderType=cv2.BORDER_CONSTANT) > M_MIN
        )  # 13

    def learn(self, c, matched):
        self.u = np.where((matched & self.previous).any(axis=2), self.u + 1, 0)  # 10
        alpha = np.where(self.u > U_MIN, ALPHA_0 * S, ALPHA_0)[..., None]  # 11
        self.omega = (1 - alpha) * self.omega + alpha * matched  # 5 and 8
        rho = matched * alpha / np.maximum(self.omega, alpha)
        self.mu += rho[..., None] * (c - self.mu)  # 6
        variance = (1 - rho) * self.sigma**2 + rho * np.square(c - self.mu).sum(axis=3)  # 7
        self.sigma = np.sqrt(variance).clip(1, SIGMA_0)  # Section 3.3; ω/σ needs σ above 0.

        new = ~matched.any(axis=2, keepdims=True) & (self.k == self.k[-1])
        self.mu = np.where(new[..., None], c, self.mu)
        self.sigma, self.omega = (
            np.where(new, SIGMA_0, self.sigma),
            np.where(new, alpha, self.omega),
        )
        self.omega /= self.omega.sum(axis=2, keepdims=True)

        order = np.argsort(-self.omega / self.sigma, axis=2, kind="stable")
        self.mu = np.take_along_axis(self.mu, order[..., None], axis=2)
        self.sigma, self.omega, self.previous = (
            np.take_along_axis(each, order, axis=2)
            for each in (self.sigma, self.omega, matched | new)
        )


def is_shadow(c, b):
    length = np.linalg.norm(b, axis=2) + 1e-9
    h = (c * b).sum(axis=2) / length + 1e-9  # 14
    r, phi = (
        length / h,
        np.degrees(np.arccos(np.minimum(h / (np.linalg.norm(c, axis=2) + 1e-9), 1))),
    )
    return (
        (r > R_1) & (r < R_2) & (phi < (PHI_2 - PHI_1) / (R_2 - R_1) * (r - R_1) + PHI_1)
    )  # 15, 16
