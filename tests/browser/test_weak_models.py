"""Pages say when a model learned nothing, went unchecked, or was spoiled by one row."""

import numpy as np
import pandas as pd
import simulated


def test_a_small_table_of_noise_is_not_given_a_clean_bill(analyst, saved):
    name = "amount_that_was_written_off_in_the_year"
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(45, 3)), columns=["a", "b", name])
    analyst.prepare(saved(table.round(2).to_csv(index=False)), name)
    analyst.train()
    analyst.sees("The model learned nothing", "#run-panel")
    analyst.go_to("summary")
    analyst.sees("Leaks and twin columns are sought only in 50 rows or more.", "#findings")
    analyst.sees("…the_year", "#current-model")


def test_leaving_out_an_outlier_says_why_the_figures_moved(analyst, saved):
    X, y = simulated.regression(500)
    table = X.assign(amount=y.mask(y.index == 7, 9e4))
    analyst.prepare(saved(table.to_csv(index=False)), "amount")
    analyst.train()
    analyst.go_to("summary")
    analyst.sees("Row 8 makes up over 99% of the loss", "#findings")
    analyst.click(".remedy", "Leave it out")
    analyst.sees("neither a fall nor a rise here shows a better model")
