"""Measures, inside the page, when pictures are painted and how soon they follow a user's action."""

import statistics
from collections.abc import Callable

from playwright.sync_api import Page

# A picture has changed when an image or SVG enters an output, or a canvas or stage is drawn on.
# Changes count once for each frame that the browser paints, whoever made them.
WATCH = """() => {
    const watch = window.watch = {paints: [], acted: 0, changed: false, until: null, met: 0};
    new MutationObserver(changes => {
        const added = changes.flatMap(change => [...change.addedNodes]);
        watch.changed ||= added.some(node => node.closest?.(".jp-OutputArea")
            && (node.matches("img, svg") || node.querySelector("img, svg")));
        watch.changed ||= changes.some(c => c.attributeName && c.target.closest(".jp-OutputArea"));
    }).observe(document.body, {
        childList: true, subtree: true, attributeFilter: ["src", "data-frame"]});
    const canvas = CanvasRenderingContext2D.prototype, draw = canvas.drawImage;
    canvas.drawImage = function (...given) { watch.changed = true; draw.apply(this, given) };
    for (const action of ["keydown", "click", "input"]) window.addEventListener(
        action, () => { watch.acted ||= performance.now() }, true);
    (function frame() {
        const now = performance.now();
        if (watch.changed) watch.paints.push(now);
        if (watch.acted && (watch.until ? watch.until() : watch.changed)) watch.met ||= now;
        watch.changed = false;
        requestAnimationFrame(frame);
    })();
}"""


class Stopwatch:
    def __init__(self, page: Page) -> None:
        self.page = page
        page.evaluate(WATCH)

    def frame_rate(self, seconds: float = 4) -> float:
        """Pictures a second, from the next one painted."""
        self.page.evaluate("watch.paints = []")
        self.page.wait_for_function("watch.paints.length", polling=50)
        self.page.wait_for_timeout(1000 * seconds)
        paints = self.page.evaluate("watch.paints")
        return 1000 * (len(paints) - 1) / (paints[-1] - paints[0])

    def delay(self, action: Callable[[], object], until: str = "") -> float:
        """Milliseconds from a key or click to the next picture, or until a script holds."""
        condition = f"() => {until}" if until else "null"
        self.page.evaluate(f"Object.assign(watch, {{acted: 0, met: 0, until: {condition}}}), 0")
        action()
        self.page.wait_for_function("watch.met", polling=50)
        return self.page.evaluate("watch.until = null, watch.met - watch.acted")

    def usual_delay(self, *actions: Callable[[], object], rounds: int = 8) -> float:
        """The median, taking the actions in turn with a rest before each."""
        delays = []
        for action in actions * rounds:
            self.page.wait_for_timeout(250)
            delays.append(self.delay(action))
        return statistics.median(delays)
