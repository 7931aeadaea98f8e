// Routing. The server draws a page when the "route" store changes; choices made inside a page
// only rewrite the address, so that their controls keep their state and focus.
(() => {
  const workbench = (window.workbench ??= {});
  const here = () => location.pathname + location.search;
  const pageOf = (url) => new URL(url, location).pathname;
  const draw = (keepPage = false) =>
    dash_clientside.set_props("route", { data: { url: here(), visit: history.state.visit, keepPage, at: Date.now() } });

  // What is typed on a page is kept under its visit, which the browser's history remembers.
  const newVisit = () => Math.random().toString(36).slice(2);
  if (!history.state?.visit) history.replaceState({ visit: newVisit() }, "");

  workbench.navigate = (url, { replace = false, keepPage = false, onlyHere = false, visit = newVisit() } = {}) => {
    const samePage = pageOf(url) === location.pathname;
    if (onlyHere && !samePage) return; // a late answer for a page that the user has left
    if (replace) history.replaceState(history.state, "", url);
    else history.pushState({ visit, from: { url: here(), visit: history.state.visit } }, "", url);
    if (!samePage) scrollTo(0, 0);
    draw(keepPage);
  };

  workbench.follow = (order) => (order ? workbench.navigate(order.url, order) : draw());

  // A function for each parameter. Inline ones would each add a hash to a header that proxies limit.
  const remembering = (asStep) => new Proxy({}, { get: (_, name) => (value) => void workbench.remember(name, value, asStep) });
  Object.assign((window.dash_clientside ??= {}), { remember: remembering(false), rememberAsStep: remembering(true) });

  workbench.remember = (name, value, asStep) => {
    const url = new URL(location);
    if (value == null || url.searchParams.get(name) === String(value)) return;
    url.searchParams.set(name, value);
    history[asStep ? "pushState" : "replaceState"](history.state, "", url);
  };

  // Spell out the data set and model, so that the address keeps its meaning as more are added.
  workbench.arrived = (ids) => {
    Object.entries(ids).forEach(([name, id]) => workbench.remember(name, id, false));
    const page = location.pathname.split("/").pop() || "data";
    document.title = `${page[0].toUpperCase()}${page.slice(1)} · EBM Workbench`;
  };

  workbench.switchTo = (data, model, ids) => {
    const query = new URLSearchParams(location.search);
    if (!ids) return;
    if (data && data !== ids.data) {
      workbench.navigate(`${location.pathname}?data=${data}`);
    } else if (model && model !== ids.model) {
      query.set("model", model);
      ["run", "class", "among", "other", "scored", "mode"].forEach((name) => query.delete(name));
      workbench.navigate(`${location.pathname}?${query}`);
    }
  };

  addEventListener("popstate", () => {
    if (!history.state) history.replaceState({ visit: newVisit() }, ""); // a typed #fragment
    draw();
  });
  addEventListener("click", (event) => {
    if (event.target.closest(".close-toast")) dash_clientside.set_props("toast", { children: null });
    if (event.target.closest("#skip")) document.getElementById("page").focus();
    if (event.target.closest("#sign-out")) sessionStorage.clear();
    const link = event.target.closest("a[href]:not([download], [target], [href^='#'])");
    if (!link || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    const { from } = history.state;
    const resumes = link.matches(".resume") && from && pageOf(from.url) === pageOf(link.href);
    if (resumes) workbench.navigate(from.url, { visit: from.visit });
    else workbench.navigate(link.getAttribute("href"));
  });
})();
