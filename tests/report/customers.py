"""A table whose rare class is known: two kinds of customer, and a few mislabelled rows."""

import numpy as np
import pandas as pd

MISLABELLED_ROWS = [3, 40, 77, 200]


def customers(n_stay=1200):
    """Those who leave are new monthly customers, or big spenders on a yearly plan."""
    rng = np.random.default_rng(0)

    def kind(n_rows, plan, tenure, spend, churn):
        return pd.DataFrame(
            {
                "plan": plan,
                "tenure": rng.integers(*tenure, n_rows),
                "spend": rng.uniform(*spend, n_rows).round(2),
                "churn": churn,
            }
        )

    table = pd.concat(
        [
            kind(n_stay, "forever", (30, 70), (20, 60), "no"),
            kind(150, "monthly", (1, 6), (20, 60), "yes"),
            kind(50, "yearly", (30, 70), (200, 260), "yes"),
        ],
        ignore_index=True,
    )
    table.loc[np.array(MISLABELLED_ROWS) - 1, "churn"] = "yes"
    return table
