// Text that goes to the server by itself, without a button.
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

  // A name is sent on Enter, or on leaving its box. The browser asks before it drops one half typed.
  addEventListener("beforeunload", (event) => {
    const box = document.activeElement;
    if (!box?.closest(".stored") || !box.matches("input")) return;
    if (box.value !== dash_component_api.getLayout(JSON.parse(box.id)).props.value) event.preventDefault();
  });
})();
