"""Measures the page of a trace in headless Chromium: its size, the time to open it, and frames a second.

usage: PYTHONPATH=tests CLTAPE_BUILD=build python3 bench/page.py TRACE
"""

import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from support.browser import Browser, chromium
from support.paths import CLTAPE

RUNS = 5
ZOOM_STEPS = (1, 10, 20)  # presses of W; each is 1.6 times closer

# Pans by a wheel event at every frame for three seconds, turning round now and then.
PAN = """const done = arguments[0], canvas = document.getElementById("canvas"), start = performance.now();
    let frames = 0;
    (function frame() {
        const seconds = (performance.now() - start) / 1000;
        if (seconds > 3) return done(frames / seconds);
        canvas.dispatchEvent(new WheelEvent("wheel", {deltaX: frames++ % 40 < 20 ? 9 : -9, clientX: 700}));
        requestAnimationFrame(frame);
    })();"""


def seconds_to_open(browser: Browser, page: Path, view: str) -> float:
    """From leaving a blank page until the view has been drawn."""
    start = time.monotonic()
    browser.open(page, f"view={view}")
    return time.monotonic() - start


def frames_a_second(browser: Browser, zoom_steps: int) -> float:
    browser.press("0", "w" * zoom_steps)
    return float(browser.driver.execute_async_script(PAN))


def main(trace: str, page: Path) -> None:
    start = time.monotonic()
    subprocess.run([CLTAPE, "view", trace, "-o", page], check=True)
    print(f"written in {time.monotonic() - start:.1f} s, {page.stat().st_size / 1e6:.1f} MB")
    with chromium(1920, 1080) as browser:
        for view in ("overview", "timeline"):
            times = [seconds_to_open(browser, page, view) for _ in range(RUNS)]
            print(f"{view} opens in {statistics.median(times):.2f} s (slowest: {max(times):.2f} s)")
        print("summarised" if browser.find("#summarised").is_displayed() else "every call is on the page")
        for steps in ZOOM_STEPS:
            print(f"pans at {frames_a_second(browser, steps):.0f} frames a second: {browser.text('#range')}")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as folder:
        main(sys.argv[1], Path(folder) / "page.html")
