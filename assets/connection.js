// Dash says nothing when the server goes away. This does, and draws the page again on its return.
(() => {
  const send = window.fetch.bind(window);
  const banner = Object.assign(document.createElement("div"), {
    id: "offline",
    className: "notice error",
    role: "alert",
    textContent: "The server cannot be reached. Stored work and what you typed are safe, and this page will go on when it is back.",
  });
  const UNDONE = "The connection was lost, so the last thing you did may not have been carried out. Check it, and do it again if need be.";
  let leaving = false;
  let lostAnOrder = false;
  addEventListener("beforeunload", () => {
    leaving = true; // which aborts requests
    setTimeout(() => (leaving = false), 2000);
  });

  // Drawing the page again makes up for every request but a pressed button or a changed item.
  const isOrder = (options) => /"changedPropIds":\[[^\]]*(n_clicks|\\"action\\")/.test(options?.body ?? "");

  function tellOfLostOrder() {
    const html = (type, props) => ({ namespace: "dash_html_components", type, props });
    const close = html("Button", { children: "Close", className: "close-toast" });
    dash_clientside.set_props("toast", { children: html("Div", { children: [UNDONE, close], className: "notice doubt" }) });
  }

  async function waitForServer(options) {
    if (leaving) return;
    lostAnOrder ||= isOrder(options);
    if (banner.isConnected) return;
    document.body.append(banner);
    do await new Promise((done) => setTimeout(done, 1000));
    while (!(await send("healthz").then((answer) => answer.ok, () => false)));
    banner.remove();
    window.workbench.follow();
    if (lostAnOrder) tellOfLostOrder();
    lostAnOrder = false;
  }

  window.fetch = async (address, options) => {
    try {
      const answer = await send(address, options);
      if (answer.status === 401) location.reload(); // the session has ended: sign in again
      if ([502, 503, 504].includes(answer.status)) waitForServer(options);
      return answer;
    } catch (error) {
      if (error.name !== "AbortError") waitForServer(options);
      throw error;
    }
  };
})();
