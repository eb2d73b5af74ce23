"""Whether sampled fits and part-wise neighbours make worse rows than exact ones.

python -m benchmarks.sampling
"""

from contextlib import ExitStack
from unittest.mock import patch

import numpy as np
import pandas as pd
from sklearn.datasets import make_classification
from sklearn.ensemble import HistGradientBoostingClassifier

from benchmarks.quality import scores
from cksmote_cli import CKSMOTE, KMeansSMOTE

TRAINING_ROWS = 60_000
LIMITS = (
    "pipeline.sample.SAMPLE_ROWS",
    "pipeline.sample.SAMPLE_CELLS",
    "core.kmeans_smote.FIT_ROWS",
    "core.ck_smote.CANOPY_ROWS",
    "core.distances.ALL_PAIRS_ROWS",
    "core.neighbors.EXACT_SEARCH_ROWS",
)
SAMPLERS = {
    "kmeans-smote": KMeansSMOTE(),
    "kmeans-smote --clusters 1": KMeansSMOTE(clusters=1),
    "ck-smote": CKSMOTE(),
}


def main() -> None:
    results = []
    for seed in range(5):
        X, y = make_classification(
            2 * TRAINING_ROWS,
            12,
            n_informative=8,
            n_clusters_per_class=4,
            weights=[0.92],
            random_state=seed,
        )
        (X, unseen), (y, truth) = np.split(X, 2), np.split(y, 2)
        for name, sampler in SAMPLERS.items():
            for fit in ("sampled", "exact"):
                with ExitStack() as lifted:
                    for limit in LIMITS if fit == "exact" else ():
                        lifted.enter_context(patch(f"cksmote_cli.{limit}", 10**9))
                    balanced = sampler.fit_resample(X, y)
                model = HistGradientBoostingClassifier(early_stopping=False).fit(*balanced)
                chance = model.predict_proba(unseen)[:, 1]
                results.append({"sampler": name, "fit": fit} | scores(truth, chance))
    print(pd.DataFrame(results).groupby(["sampler", "fit"], sort=False).mean().round(3).to_string())


if __name__ == "__main__":
    main()
