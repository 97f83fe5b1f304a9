"""The pixels that a technique gets wrong, measured as `compare` measures them."""

import numpy as np

from volumes.gl.state import configure
from volumes.render.buffers import shone_on
from volumes.render.overlays.brushes import paste
from volumes.render.overlays.subject import Legend, Subject
from volumes.render.visibility import FALSE_SHADOW, MISSED_SHADOW, TRUTH_SAMPLES, mistakes_of, transmittance
from volumes.techniques.raytraced.technique import RayTraced

MARKS = np.array([(0, 0, 0, 140), (*FALSE_SHADOW, 255), (*MISSED_SHADOW, 255)], np.uint8)  # the first dims
MARK_COLORS = (MARKS[1:, :3] / 255).tolist()
LEVELS = 32  # from no mark to a full one
RAMP = np.concatenate(
    [np.linspace(MARKS[1], MARKS[0], LEVELS, endpoint=False), np.linspace(MARKS[0], MARKS[2], LEVELS + 1)]
).astype(np.uint8)


def draw_errors(subject: Subject) -> Legend:
    """Marks where there is too much shadow, and too little, under any light."""
    frame, findings = subject.frame, subject.findings
    true = transmittance(frame, subject.truth or RayTraced(TRUTH_SAMPLES))
    true[~shone_on(frame)] = np.nan
    mistakes = mistakes_of(transmittance(frame, subject.technique), true)
    marks, partial = mistakes.marks(), mistakes.partial.any()
    subject.canvas.target.bind()
    configure(blend="over")
    paste(frame.device, RAMP.take(np.rint(LEVELS * (marks + 1)).astype(np.intp), axis=0))
    findings.figure = float((marks != 0).mean())
    findings.headline = f"{findings.figure:.2%} {'off' if partial else 'wrong'}"
    meanings = ("too dark", "too bright") if partial else ("false shadow", "missed shadow")
    return Legend("Against ray tracing", list(zip(MARK_COLORS, meanings, strict=True)))
