"""The rates that a user entered in a workbook, as plain values that a run can store."""

from dataclasses import dataclass, replace

from ebm_engine.export.rating.adjusting import rebalanced, with_base_rate
from ebm_engine.export.rating.change import RateChange
from ebm_engine.export.rating.portfolio import Portfolio
from ebm_engine.export.rating.table import rating_table, table_against
from ebm_engine.model import Model


@dataclass(frozen=True)
class Entries:
    """Entries are against these `bases`: a bin for each feature in use.

    Each of the `relativities` has its factor's position, its flattened cell and its new value.
    """

    bases: tuple[int, ...]
    base_rate: float
    relativities: tuple[tuple[int, int, float], ...]
    remarks: tuple[str, ...] = ()

    def change(self, model: Model, portfolio: Portfolio | None, *, rebalance: bool) -> RateChange:
        before = table_against(model, dict(zip(model.used_features, self.bases, strict=True)))
        tables = [factor.relativities.copy() for factor in before.factors]
        for factor, cell, value in self.relativities:
            tables[factor].flat[cell] = value
        factors = (one.with_relativities(t) for one, t in zip(before.factors, tables, strict=True))
        after = with_base_rate(replace(before, factors=tuple(factors)), self.base_rate)
        if after.base_rate == before.base_rate and not self.relativities:
            before = after = rating_table(model)  # other base levels alone are only a view
        elif rebalance:
            after = rebalanced(before, after, portfolio)
        return RateChange(before, after, portfolio, self.remarks)
