"""Checking the page that is open with axe-core."""

from programs import require_axe

RUN = """const done = arguments[0];
    document.getAnimations().forEach((one) => one instanceof CSSTransition && one.finish());
    axe.run({ resultTypes: ["violations"] }).then(({ violations }) => done(violations
        .filter(({ impact }) => ["serious", "critical"].includes(impact))
        .flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html.slice(0, 200)}`))))"""


def serious_violations(driver):
    """In light and in dark."""
    if driver.execute_script("return !window.axe"):
        driver.execute_script(require_axe().read_text("utf-8"))
    found = []
    for scheme in ("dark", "light"):
        media = {"features": [{"name": "prefers-color-scheme", "value": scheme}]}
        driver.execute_cdp_cmd("Emulation.setEmulatedMedia", media)
        found += [f"{scheme}: {violation}" for violation in driver.execute_async_script(RUN)]
    return found
