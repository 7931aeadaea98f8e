"""The sample tables. `python data/generate.py` writes the CSV files beside it again."""

from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import expit
from sklearn import datasets

LICENSES = ("Novice", "Rookie", "L3", "L2", "L1", "Pro")
Numbers = NDArray[np.float64]


def _scaled(times: Numbers) -> Numbers:
    return np.asarray(1 + 99 * (times - times.min()) / np.ptp(times))


def kart_licenses(rows: int = 10_000, seed: int = 0) -> pd.DataFrame:
    """Simulated players: mean and best times on six difficulties, and the licence they hold."""
    rng = np.random.default_rng(seed)
    skill = rng.normal(size=rows)
    table, merit = {}, 0.3 * rng.logistic(size=rows)
    form = {}
    for level in range(1, 7):
        on_this_track = 0.6 * skill + 0.5 * rng.normal(size=rows)
        raced = rng.random(rows) < expit(4.2 - 0.62 * level + 0.9 * skill)
        for record in ("mean", "min"):
            form[level, record] = np.where(
                raced, on_this_track + 0.6 * rng.normal(size=rows), np.nan
            )
            times = _scaled(np.exp(-0.22 * np.nan_to_num(form[level, record])))
            table[f"difficulty_{level}_record_{record}"] = np.where(raced, times, np.nan).round(2)
            weight = (0.10 if record == "mean" else 0.06) * (1.0, 1.3, 2.0, 3.0, 2.2, 1.5)[
                level - 1
            ]
            merit += weight * np.tanh(np.nan_to_num(form[level, record], nan=-0.8) / 1.5) * 1.5
    # The planted pair. A good mean at 4 makes up for a poor best time at 3, and a top best time at
    # 3 with a poor mean at 4 counts against the player.
    steady, flashy = form[4, "mean"], form[3, "min"]
    merit += 1.3 * np.nan_to_num(expit(8 * (steady - 0.7)) * expit(-8 * (flashy + 0.2)))
    merit -= 1.3 * np.nan_to_num(expit(8 * (flashy - 0.9)) * expit(-8 * steady))
    grades = np.searchsorted(np.quantile(merit, [0.17, 0.42, 0.67, 0.84, 0.95]), merit)
    return pd.DataFrame({**table, "license": np.array(LICENSES)[grades]})


def pneumonia(rows: int = 5_000, seed: int = 0) -> pd.DataFrame:
    """Simulated patients. Mild cases had no PF ratio measured, and were given the mean, 300."""
    rng = np.random.default_rng(seed)
    mild = rng.random(rows) < 0.22
    age = np.clip(rng.normal(66, 15, rows), 18, 102).round()
    ratio = np.clip(rng.normal(300, 95, rows), 55, 545)
    ratio = (ratio - ratio[~mild].mean() + 300).round()
    breathing = np.clip(rng.normal(23 - 1.5 * mild, 5.5), 10, 50).round()
    pressure = np.clip(rng.normal(125, 23, rows), 60, 220).round()
    urea = rng.lognormal(3.0, 0.5, rows).round()
    cancer, confused = rng.random(rows) < 0.09, rng.random(rows) < 0.14
    risk = -1.75 + 0.03 * (age - 66) + 0.05 * (breathing - 23) + 0.6 * np.log(urea / 20)
    risk += 0.035 * np.maximum(105 - pressure, 0) + 0.9 * cancer + 0.7 * confused
    risk += np.where(mild, -2.3, 1.7 * np.tanh((300 - ratio) / 170))
    yes_or_no = np.array(["No", "Yes"])
    return pd.DataFrame(
        {
            "patient_id": [f"P{number:05d}" for number in range(1, rows + 1)],
            "age": age.astype(int),
            "sex": rng.choice(["Female", "Male"], rows),
            "pf_ratio": np.where(mild, 300, ratio).astype(int),
            "respiratory_rate": breathing.astype(int),
            "systolic_pressure": pressure.astype(int),
            "blood_urea_nitrogen": np.where(rng.random(rows) < 0.08, np.nan, urea),
            "cancer": yes_or_no[cancer.astype(int)],
            "confusion": yes_or_no[confused.astype(int)],
            "died": yes_or_no[(rng.random(rows) < expit(risk)).astype(int)],
        }
    )


def _days(rng: np.random.Generator, rows: int, first: str, days: int) -> NDArray[np.datetime64]:
    passed = np.sort(rng.integers(0, days, rows)).astype("m8[D]")
    return np.asarray(np.datetime64(first, "us") + passed)


def credit(rows: int = 8_000, seed: int = 0) -> pd.DataFrame:
    """Simulated loans. Risk follows the used share of the card limit, which is no column."""
    rng = np.random.default_rng(seed)
    age = (21 + rng.gamma(3.0, 6.5, rows)).clip(max=80).astype(int)
    income = (rng.lognormal(10.3, 0.45, rows) * (0.6 + age / 100)).round(-2)
    limit = (income * rng.lognormal(-2.2, 0.7, rows)).round(-2) * (rng.random(rows) > 0.05)
    used = rng.beta(1.1, 1.7, rows)
    years_in_job = (rng.random(rows) ** 2 * (age - 19)).astype(int)
    months = np.where(rng.random(rows) < 0.3, rng.integers(1, 61, rows), -1)
    homes = {"Owns": -0.45, "Mortgage": -0.35, "Rents": 0.25, "With family": 0.3}
    home = rng.choice(list(homes), rows, p=[0.15, 0.35, 0.38, 0.12])
    purposes = {"Car": -0.2, "Home repairs": -0.2, "Holiday": 0.3, "Debts": 0.35, "Study": -0.1}
    purpose = rng.choice(list(purposes), rows, p=[0.3, 0.2, 0.12, 0.3, 0.08])
    risk = -3.3 + np.where(limit > 0, 3.2 * used**2, 0.9) - 0.7 * (np.log(income) - 10.3)
    risk += np.where(months < 0, -0.3, 1.7 * np.exp(-months / 25)) + 0.9 * np.exp(-years_in_job / 3)
    risk += pd.Series(home).map(homes) + pd.Series(purpose).map(purposes) - 0.012 * (age - 40)
    return pd.DataFrame(
        {
            "loan_id": [f"L{number:05d}" for number in range(1, rows + 1)],
            "applied": _days(rng, rows, "2023-01-01", 730),
            "age": age,
            "sex": rng.choice(["Female", "Male"], rows),
            "income": np.where(rng.random(rows) < 0.04, np.nan, income),
            "years_in_job": years_in_job,
            "home": home,
            "purpose": purpose,
            "card_balance": (limit * used).round(),
            "card_limit": limit,
            "months_since_late": months,
            "defaulted": np.where(rng.random(rows) < expit(risk), "Yes", "No"),
        }
    )


def motor(rows: int = 20_000, seed: int = 0) -> pd.DataFrame:
    """Simulated policies, whose claims are Poisson. Young drivers of strong cars claim most."""
    rng = np.random.default_rng(seed)
    age = (18 + rng.gamma(2.4, 11.5, rows)).clip(max=90).astype(int)
    power = (5 * rng.lognormal(2.85, 0.35, rows).round()).clip(40, 300)
    car_age = rng.gamma(2.0, 3.5, rows).clip(max=30).astype(int)
    claim_free = np.minimum(rng.geometric(0.13, rows) - 1, np.minimum(age - 18, 15))
    regions = {"Capital": 0.4, "Port": 0.35, "Valley": 0, "Lakes": 0, "Plains": -0.05}
    regions |= {"Coast": 0.05, "Hills": -0.35, "Islands": -0.4}
    region = rng.choice(list(regions), rows, p=[0.2, 0.1, 0.15, 0.1, 0.15, 0.12, 0.12, 0.06])
    years = np.where(rng.random(rows) < 0.6, 1, rng.uniform(0.05, 1, rows).round(2))
    rate = -1.7 + 1.1 * np.exp((18 - age) / 7) + 0.025 * (age - 68).clip(0) - 0.06 * claim_free
    rate += 0.5 * np.log(power / 85) - 0.025 * car_age + 0.6 * ((age < 28) & (power > 100))
    return pd.DataFrame(
        {
            "policy_id": [f"M{number:05d}" for number in range(1, rows + 1)],
            "driver_age": age,
            "claim_free_years": claim_free,
            "power_kw": power,
            "car_age": car_age,
            "fuel": rng.choice(["Petrol", "Diesel", "Electric"], rows, p=[0.55, 0.35, 0.1]),
            "region": region,
            "years_insured": years,
            "claims": rng.poisson(years * np.exp(rate + pd.Series(region).map(regions))),
        }
    )


def large_table(rows: int = 1_000_000, features: int = 20, seed: int = 0) -> pd.DataFrame:
    """Simulated: twelve informative features, some nonlinear, one pair, and the rest noise."""
    rng = np.random.default_rng(seed)
    x = rng.standard_normal((features, rows)).round(3)
    score = np.sin(2 * x[0]) + 0.5 * (x[1] ** 2 - 1) + np.abs(x[2]) - 0.8 + (x[3] > 0.5) - 0.3
    score += np.tanh(2 * x[4]) + 0.8 * np.tanh(x[5]) * np.tanh(2 * x[6]) + 0.4 * x[5] - 0.3 * x[6]
    for position, slope in enumerate((0.6, -0.5, 0.4, -0.3, 0.2), 7):
        score += slope * x[position]
    table = pd.DataFrame(
        x.T, columns=[f"x{number}" for number in range(1, features + 1)], copy=False
    )
    outcome = pd.Series(rng.random(rows) < expit(score), name="outcome").astype(np.int8)
    return pd.concat([table, outcome], axis=1)


def relapse(rows: int = 3_000, seed: int = 5) -> pd.DataFrame:
    """Months to a relapse after surgery, for patients who were followed for 2 to 10 years."""
    rng = np.random.default_rng(seed)
    age = rng.normal(58, 12, rows).clip(25, 90).round()
    size, nodes = rng.lognormal(3.1, 0.45, rows).round(), rng.negative_binomial(0.7, 0.25, rows)
    grade = rng.choice([1, 2, 3], rows, p=[0.2, 0.5, 0.3])
    is_treated = rng.random(rows) < 0.5
    score = 0.6 * np.log(size / 22) + 0.5 * np.log1p(nodes) + 0.35 * (grade - 2)
    score += 0.045 * np.maximum(48 - age, 0) - 0.5 * is_treated
    relapses = 170 * (rng.exponential(size=rows) / np.exp(score)) ** 0.85
    followed = rng.uniform(24, 120, rows)
    return pd.DataFrame(
        {
            "patient_id": [f"R{number:04}" for number in range(1, rows + 1)],
            "age": age,
            "tumour_mm": size,
            "nodes": nodes,
            "grade": grade,
            "treatment": np.where(is_treated, "New drug", "Standard"),
            "hospital": rng.choice(["North", "South", "East", "West"], rows),
            "months": np.minimum(relapses, followed).round(1),
            "relapse": (relapses <= followed).astype(int),
        }
    )


def breast_cancer() -> pd.DataFrame:
    bundle = datasets.load_breast_cancer(as_frame=True)
    table: pd.DataFrame = bundle.data.assign(diagnosis=bundle.target_names[bundle.target])
    return table


def diabetes() -> pd.DataFrame:
    bundle = datasets.load_diabetes(as_frame=True, scaled=False)
    names = {"bp": "blood_pressure", "s1": "total_cholesterol", "s2": "ldl", "s3": "hdl"}
    names |= {"s4": "cholesterol_to_hdl", "s5": "log_triglycerides", "s6": "blood_sugar"}
    table: pd.DataFrame = bundle.data.rename(columns=names).assign(progression=bundle.target)
    return table


FILES = {
    "kart_licenses_simulated.csv": kart_licenses,
    "pneumonia_simulated.csv": pneumonia,
    "credit_simulated.csv": credit,
    "motor_simulated.csv": motor,
    "relapse_simulated.csv": relapse,
    "breast_cancer.csv": breast_cancer,
    "diabetes.csv": diabetes,
}


def write_samples(folder: Path) -> None:
    for name, make in FILES.items():
        make().to_csv(folder / name, index=False, float_format="%.10g", lineterminator="\n")


if __name__ == "__main__":
    write_samples(Path(__file__).parent)
