// What the grids do in the browser: small histograms, keeping their order, and choosing a row.
(() => {
  const workbench = (window.workbench ??= {});
  const renderers = (window.dashAgGridComponentFunctions ??= {});
  const listeners = (window.dashAgGridFunctions ??= {});
  const focused = ({ api, rowIndex }) => (rowIndex == null ? null : api.getDisplayedRowAtIndex(rowIndex));

  renderers.Histogram = ({ value: bars }) => {
    const most = Math.max(...bars.map(([, rows]) => rows));
    const bar = ([label, rows], key) =>
      React.createElement("span", {
        key,
        title: `${label}: ${rows.toLocaleString("en")} rows`,
        style: { "--share": rows && Math.max(rows / most, 0.06) },
      });
    return React.createElement("div", { className: "histogram" }, bars.map(bar));
  };

  // The grid's own selection can fire before dash-ag-grid is ready for it, which throws.
  listeners.chooseFocusedColumn = (event) => {
    const row = focused(event)?.data?.row;
    if (row != null) dash_clientside.set_props("column-chosen", { data: Number(row) });
  };

  listeners.chooseFocusedRow = (event) => {
    const row = focused(event)?.data?.row;
    if (row != null) dash_clientside.set_props("row-chosen", { data: { row: Number(row), index: event.rowIndex } });
  };

  // A grid's filters and sorting last for the visit. `store`, if given, hears of them when the grid
  // is new and when a filter changes.
  const filters = new WeakMap();
  workbench.keepArrangement = async (grid, request, store) => {
    if (!request) return;
    const api = await dash_ag_grid.getApiAsync(grid);
    if (api.isDestroyed()) return;
    const columns = api.getGridOption("columnDefs").map((column) => [column.headerName, column.filter]);
    const key = `${grid} ${history.state.visit}`;
    const isNew = !filters.has(api);
    let { filterModel, sortModel } = request;
    const before = JSON.parse(sessionStorage.getItem(key));
    if (isNew && JSON.stringify(before?.columns) === JSON.stringify(columns)) {
      ({ filterModel, sortModel } = before);
      api.setFilterModel(filterModel);
      api.applyColumnState({ state: sortModel.map((sort, sortIndex) => ({ ...sort, sortIndex })) });
    }
    if (sortModel.length || Object.keys(filterModel).length) {
      sessionStorage.setItem(key, JSON.stringify({ columns, filterModel, sortModel }));
    } else {
      sessionStorage.removeItem(key);
    }
    if (filters.get(api) === JSON.stringify(filterModel)) return;
    filters.set(api, JSON.stringify(filterModel));
    if (store) dash_clientside.set_props(store, { data: { filterModel, sortModel, isNew } });
  };

  workbench.reloadRows = async (view) => {
    if (!view) return;
    const api = await dash_ag_grid.getApiAsync("rows-grid");
    if (view.unsort && api.getColumnState().some((column) => column.sort)) {
      api.applyColumnState({ defaultState: { sort: null } });
    } else {
      api.onFilterChanged();
    }
  };

  // A style rule marks the row even if the grid has not fetched it yet.
  const mark = document.head.appendChild(document.createElement("style"));
  workbench.mark = (grid, row) => {
    mark.textContent = `#${grid} [row-id="${Number(row)}"] { background: var(--accent-soft); }`;
  };
  workbench.markRow = async (chosen) => {
    workbench.mark("rows-grid", chosen?.row);
    if (!chosen) return;
    workbench.remember("row", chosen.row + 1, false);
    const api = await dash_ag_grid.getApiAsync("rows-grid");
    const reveal = () => {
      if (api.isDestroyed()) return;
      if (chosen.index < api.getDisplayedRowCount()) api.ensureIndexVisible(chosen.index);
    };
    if (api.isLastRowIndexKnown()) reveal();
    else api.addEventListener("firstDataRendered", reveal);
  };
})();
