"""`explain_local(X).to_frame()` on a simulated table, beside `eval_terms` on the same rows."""

import argparse
from collections.abc import Callable
from timeit import repeat

from benchmarks.report import markdown_table, publish
from benchmarks.scoring import simulated_customers
from ebm_engine import ExplainableBoostingClassifier

_ROWS = 10_000


def _seconds(action: Callable[[], object]) -> float:
    return min(repeat(action, number=1, repeat=5))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--write", action="store_true", help="update docs/performance.md")
    given = parser.parse_args()
    X = simulated_customers(_ROWS, 0).drop(columns="customer")
    left = X.pop("left")
    ebm = ExplainableBoostingClassifier().fit(X, left)
    own = _seconds(lambda: ebm.explain_local(X).to_frame())
    ratio = own / _seconds(lambda: ebm.eval_terms(X))
    line = [f"{_ROWS:,}", len(ebm.term_names_), f"{own:.2f}", f"{ratio:.1f}"]
    table = markdown_table(["Rows", "Terms", "As a frame, s", "÷ eval_terms"], [line])
    publish("explaining", table, write=given.write)


if __name__ == "__main__":
    main()
