// New rates are asked for low on the page and reviewed at its top, so the user is taken there.
(() => {
  let shown = null;
  new MutationObserver(() => {
    const heading = document.getElementById("rating-review");
    if (!heading || heading === shown) return;
    (shown = heading).focus({ preventScroll: true });
    scrollTo(0, 0);
  }).observe(document.body, { childList: true, subtree: true });
})();
