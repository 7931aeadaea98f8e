// Text that would be lost between the keyboard and its store.
(() => {
  const workbench = (window.workbench ??= {});

  // A purpose is sent after a pause. The tab holds it until the server has said that it is stored.
  const key = (ids) => `purpose ${ids.model}`;
  const say = (text) => dash_clientside.set_props("purpose-status", { children: text });
  let pause;
  workbench.typedPurpose = (text, ids) => {
    const isStart = !dash_clientside.callback_context.triggered_id;
    if (!isStart) sessionStorage.setItem(key(ids), text ?? "");
    const unsaved = sessionStorage.getItem(key(ids));
    if (unsaved === null) return dash_clientside.no_update;
    say("Saving…");
    clearTimeout(pause);
    const order = { model: ids.model, text: unsaved, at: Date.now() };
    pause = setTimeout(() => dash_clientside.set_props("purpose-typed", { data: order }), 400);
    return isStart ? unsaved : dash_clientside.no_update;
  };
  workbench.storedPurpose = (order) => {
    if (sessionStorage.getItem(key(order)) !== order.text) return;
    sessionStorage.removeItem(key(order));
    if (document.getElementById("purpose-status")) say("Saved");
  };

  // Dash learns of some boxes' text only after a pause, or on Enter.
  const unreported = (box) => {
    if (!box?.matches?.(".dash-input-container input[id]")) return null;
    const props = dash_component_api.getLayout(box.id.startsWith("{") ? JSON.parse(box.id) : box.id)?.props;
    return props && box.value !== String(props.value ?? "") ? props : null;
  };
  const report = (box) => {
    const props = unreported(box);
    if (props?.persistence) dash_clientside.set_props(props.id, { value: box.value });
  };
  addEventListener("focusout", (event) => report(event.target));
  addEventListener("beforeunload", (event) => {
    const box = document.activeElement;
    report(box);
    if (unreported(box) && box.closest(".stored")) event.preventDefault(); // a name, half typed
  });
})();
