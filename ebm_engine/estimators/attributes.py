"""The attributes of a fitted estimator, under the names that scikit-learn and InterpretML use."""

from dataclasses import replace

import numpy as np

from ebm_engine.arrays import Floats, Labels
from ebm_engine.estimators.saving import Savable
from ebm_engine.explain import feature_importance_table


class WithFittedAttributes(Savable):
    @property
    def n_features_in_(self) -> int:
        return len(self._fitted.input_names)

    @property
    def feature_names_in_(self) -> Labels:
        if not self._fitted.schema.by_name:
            raise AttributeError("The model was fitted on columns without names.")
        return np.array(self._model.input_names, dtype=object)

    @feature_names_in_.setter
    def feature_names_in_(self, names: None) -> None:
        """Forget the names, as SHAP asks of its own copy before it passes arrays."""
        if names is not None:
            raise AttributeError("The names are those of the columns that were fitted.")
        self._model = replace(self._fitted, schema=replace(self._model.schema, by_name=False))

    @property
    def feature_importances_(self) -> Floats:
        """Each column's share of the importance. A pair's, or a formula's, is split equally."""
        model, table = self._fitted, feature_importance_table(self._fitted)
        by_column = dict.fromkeys(model.input_names, 0.0)
        for name, size in zip(table["feature"], table["importance"], strict=True):
            columns = model.used_formulas[name].columns if name in model.used_formulas else [name]
            for column in columns:
                by_column[column] += size / len(columns)
        sizes = np.array(list(by_column.values()))
        return np.asarray(sizes / (sizes.sum() or 1))

    @property
    def feature_types_in_(self) -> list[str]:
        model = self._fitted
        kinds = {column.name: column.feature_type for column in model.schema.columns}
        kinds |= {feature.name: feature.kind for feature in model.features}
        found = (kinds[name] for name in model.input_names)
        return [kind if isinstance(kind, str) else "ordinal" for kind in found]

    @property
    def term_names_(self) -> list[str]:
        return list(self._fitted.term_names)

    @property
    def term_features_(self) -> list[tuple[int, ...]]:
        return [term.features for term in self._fitted.terms]

    @property
    def link_(self) -> str:
        return self._fitted.loss.link.name
