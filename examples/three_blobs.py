"""Rerun the published three-blob experiment and draw it. From the project's root:

python -m examples.three_blobs out.png
"""

import sys

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from benchmarks.geometry import blob_samplers, blob_split, blobs_f1
from cksmote_cli.report.plots.style import BLUE, LIGHT_GREY, VERMILION, plot_style

SEED = 42

with plot_style():
    X, _, y, _ = blob_split(SEED)
    figure = Figure(figsize=(12.5, 3), layout="constrained")
    samplers = blob_samplers(SEED)
    panels = figure.subplots(1, len(samplers), sharex=True, sharey=True)
    scores = {}
    for panel, (name, sampler) in zip(panels, samplers.items(), strict=True):
        new = sampler.fit_resample(X, y)[0][len(X) :] if sampler else np.zeros((0, 2))
        panel.scatter(*X[y == 0].T, s=4, c=LIGHT_GREY, linewidths=0)
        panel.scatter(*new.T, s=3, c=VERMILION, linewidths=0, alpha=0.5)
        panel.scatter(*X[y == 1].T, s=12, c=BLUE, edgecolors="white", linewidths=0.3)
        scores[name] = blobs_f1(sampler, SEED)
        panel.set_title(f"{name}\nF1 {scores[name]:.3f}")
    figure.savefig(sys.argv[1], dpi=110)
print(pd.Series(scores).round(4).to_string())
