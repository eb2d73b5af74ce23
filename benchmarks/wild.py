"""The real tables of the model benchmark, and how to load them.

The files are public and are not part of the project. docs/benchmarks.md credits them.
"""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

MAX_ROWS = 15_000
NO_HEADER = {"header": None}
NAIVE_BAYES = (
    "Naive_Bayes_Classifier_Attrition_Flag_Card_Category_Contacts_Count_12_mon_Dependent_count_"
    "Education_Level_Months_Inactive_12_mon"
)


@dataclass(frozen=True)
class WildTable:
    """A file, its label, and the columns that are ids or that give the label away.

    The class to find is the rarest, or else every label from `class_from` up. A file with no
    header has the columns `column1`, `column2` and so on.
    """

    file: str
    label: str
    left_out: tuple[str, ...] = ()
    read_options: dict[str, Any] = field(default_factory=dict)
    class_from: int | None = None

    @property
    def name(self) -> str:
        return Path(self.file).stem


TABLES = (
    WildTable("abalone.csv", "column9", read_options=NO_HEADER, class_from=16),
    WildTable("adult.data", "column15", read_options=NO_HEADER),
    WildTable(
        "ai4i2020.csv", "Machine failure", ("UDI", "Product ID", "TWF", "HDF", "PWF", "OSF", "RNF")
    ),
    WildTable(
        "bank-churners.csv",
        "Attrition_Flag",
        ("CLIENTNUM", f"{NAIVE_BAYES}_1", f"{NAIVE_BAYES}_2"),
        {"skiprows": [1]},
    ),
    WildTable("bank-full.csv", "y", read_options={"sep": ";"}),
    WildTable("credit-default-taiwan.csv", "default payment next month", ("ID",), {"header": 1}),
    WildTable("give-me-some-credit.csv", "SeriousDlqin2yrs", ("Unnamed: 0",)),
    WildTable("hr-attrition.csv", "Attrition", ("EmployeeNumber",)),
    WildTable("insurance-claims.csv", "fraud_reported", ("policy_number", "auto_model")),
    WildTable("mammography.csv", "column7", read_options=NO_HEADER),
    WildTable("online-shoppers.csv", "Revenue"),
    WildTable("stroke.csv", "stroke", ("id",)),
    WildTable("telco-churn.csv", "Churn", ("customerID",)),
    WildTable("weather-aus.csv", "RainTomorrow", ("RISK_MM", "Date", "Location")),
)


def load(
    folder: Path, table: WildTable, max_rows: int | None = MAX_ROWS
) -> tuple[pd.DataFrame, np.ndarray]:
    """Return the features of at most `max_rows` rows, and 1 for each row of the class to find.

    Text columns are categorical. The rows drawn from a longer table are always the same.
    """
    frame = pd.read_csv(folder / table.file, skipinitialspace=True, **table.read_options)
    if table.read_options == NO_HEADER:
        frame.columns = [f"column{index + 1}" for index in frame.columns]
    frame = frame.dropna(subset=table.label)
    if max_rows is not None and len(frame) > max_rows:
        frame = frame.sample(max_rows, random_state=0)
    frame = frame.reset_index(drop=True)

    labels = frame[table.label]
    if table.class_from is None:
        is_in_class = labels == labels.value_counts().idxmin()
    else:
        is_in_class = labels >= table.class_from
    features = frame.drop(columns=[table.label, *table.left_out])
    text_columns = features.select_dtypes(exclude="number").columns
    return features.astype(dict.fromkeys(text_columns, "category")), is_in_class.to_numpy(int)
