"""How often new rows obey the rules that real tables' rows obey, beside how often those do.

    python -m benchmarks.rules FOLDER [--seed 0] [--no-rules]

FOLDER holds the public tables that docs/benchmarks.md lists. Each is balanced by the command with
only `--label`. The rules are written out here, and checked with pandas on the output.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

METHODS = ("kmeans-smote", "ck-smote")
INSTALMENT = (
    "installment = loan_amount * interest_rate / 1200 / (1 - (1 + interest_rate / 1200) ** -term)"
)

# Given some rows and the real rows, says which obey, among those to which the rule applies.
Check = Callable[[pd.DataFrame, pd.DataFrame], pd.Series]


@dataclass(frozen=True)
class Case:
    file: str
    label: str
    checks: dict[str, Check]
    read_options: dict[str, Any] = field(default_factory=dict)
    flags: tuple[str, ...] = ()


def holds(expression: str, where: str | None = None) -> Check:
    return lambda rows, real: (rows.query(where) if where else rows).eval(expression)


def occurs(*columns: str) -> Check:
    """The combination of values is one that a real row has."""

    def check(rows: pd.DataFrame, real: pd.DataFrame) -> pd.Series:
        known, given = (pd.MultiIndex.from_frame(t[list(columns)].dropna()) for t in (real, rows))
        return pd.Series(given.isin(known))

    return check


def week_fits_date(rows: pd.DataFrame, real: pd.DataFrame) -> pd.Series:
    """The table's weeks start on Sunday, and the first of January is in week 1."""
    year, month, day = (rows[f"arrival_date_{p}"] for p in ("year", "month", "day_of_month"))
    dates = pd.to_datetime(
        year.astype(str) + month + day.astype(str), format="%Y%B%d", errors="coerce"
    )
    days_before_january = (pd.to_datetime(year.astype(str), format="%Y").dt.day_of_week + 1) % 7
    week = (dates.dt.day_of_year - 1 + days_before_january) // 7 + 1
    return week == rows.arrival_date_week_number


CASES = (
    Case(
        "bank-churners.csv",
        "Attrition_Flag",
        {
            "open to buy = limit - balance": holds(
                "abs(Credit_Limit - Total_Revolving_Bal - Avg_Open_To_Buy) <= 0.06"
            ),
            "open to buy <= limit": holds("Avg_Open_To_Buy <= Credit_Limit"),
            "utilisation = balance / limit": holds(
                "abs(Total_Revolving_Bal / Credit_Limit - Avg_Utilization_Ratio) <= 0.001"
            ),
        },
        {"skiprows": [1]},
    ),
    Case(
        "insurance-claims.csv",
        "fraud_reported",
        {
            "total = sum of three claims": holds(
                "total_claim_amount == injury_claim + property_claim + vehicle_claim"
            ),
            "total is a multiple of 10": holds("total_claim_amount % 10 == 0"),
            "deductible is a real tier": occurs("policy_deductable"),
        },
    ),
    Case(
        "lending-club.csv",
        "loan_status",
        {
            "rate is one that its grade has": occurs("grade", "interest_rate"),
            "amount is a multiple of 25": holds("loan_amount % 25 == 0"),
            "principal paid <= amount": holds("paid_principal <= loan_amount"),
            "paid = principal + interest + fees": holds(
                "abs(paid_principal + paid_interest + paid_late_fees - paid_total) <= 0.05"
            ),
        },
    ),
    Case(
        "lending-club.csv",
        "loan_status",
        {"instalment, declared": holds(f"abs({INSTALMENT.replace('=', '-')}) <= 0.011")},
        flags=("--rule", INSTALMENT),
    ),
    Case("stroke.csv", "stroke", {"age is whole from 2 up": holds("age % 1 == 0", "age >= 2")}),
    Case(
        "hotel-bookings.csv",
        "is_canceled",
        {
            "agent exists": occurs("agent"),
            "company exists": occurs("company"),
            "week fits the date": week_fits_date,
        },
    ),
    Case(
        "weather-aus.csv",
        "RainTomorrow",
        {
            "rain today when over 1 mm": holds(
                "(RainToday == 'Yes') == (Rainfall > 1)", "Rainfall.notna()"
            ),
            "gust is a gauge's value": occurs("WindGustSpeed"),
        },
    ),
    Case(
        "diabetes-readmission.csv",
        "readmitted",
        {"first diagnosis exists": occurs("diag_1"), "second diagnosis exists": occurs("diag_2")},
        {"dtype": str},
    ),
    Case(
        "adult.data",
        "column15",
        {"education has its number": occurs("column4", "column5")},
        {"names": [f"column{number}" for number in range(1, 16)]},
    ),
    Case(
        "give-me-some-credit.csv",
        "SeriousDlqin2yrs",
        {"debt ratio <= 5 with an income": holds("DebtRatio <= 5", "MonthlyIncome > 1")},
    ),
)


def balance(path: Path, case: Case, method: str, flags: list[str]) -> tuple[pd.DataFrame, float]:
    """Return the balanced table, and the share of its new rows that repeat a real one."""
    with tempfile.TemporaryDirectory() as folder:
        output, report = Path(folder, "out.csv"), Path(folder, "report.json")
        command = [sys.executable, "-m", "cksmote_cli", method, path, "--label", case.label]
        subprocess.run(
            [*command, *case.flags, *flags, "-qo", output, "--report", report], check=True
        )
        classes = json.loads(report.read_text())["classes"]
        n_new = sum(each["after"] - each["before"] for each in classes)
        repeats = sum(each["repeats"] for each in classes) / n_new
        return pd.read_csv(output, low_memory=False, **case.read_options), repeats


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--no-rules", action="store_true", help="show what the search is worth")
    given = parser.parse_args()
    flags = ["--seed", str(given.seed), *(["--no-rules"] if given.no_rules else [])]

    obeyed: dict[tuple[str, str], dict[str, float]] = {}
    repeats: dict[str, dict[str, float]] = {}
    for case in CASES:
        path = given.folder / case.file
        real = pd.read_csv(path, low_memory=False, **case.read_options)
        rows = {"real": real}
        for method in METHODS:
            balanced, repeat_share = balance(path, case, method, flags)
            rows[method] = balanced[len(real) :]
            repeats.setdefault(path.stem, {}).setdefault(method, repeat_share)
        for name, check in case.checks.items():
            obeyed[path.stem, name] = {
                kind: check(each, real).mean() for kind, each in rows.items()
            }

    print("Rows that obey each rule")
    print(pd.DataFrame(obeyed).T.to_string(float_format="{:.1%}".format))
    print("\nNew rows that repeat a real one")
    shares = pd.DataFrame(repeats).T
    shares.loc["mean"] = shares.mean()
    print(shares.to_string(float_format="{:.1%}".format))


if __name__ == "__main__":
    main()
