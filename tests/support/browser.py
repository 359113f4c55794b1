"""Headless Chromium and Firefox, for the page of `cltape view`."""

import contextlib
import json
import os
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest

webdriver = pytest.importorskip("selenium.webdriver", reason="needs the package python3-selenium")

FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync --disable-dev-shm-usage --remote-debugging-pipe"
).split()


PIXELS = """const canvas = document.querySelector(arguments[0]);
return [...canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data];"""


def nanoseconds(text: str) -> float:
    number, unit = text.split()[:2]
    return float(number) * {"ns": 1, "µs": 1e3, "ms": 1e6, "s": 1e9}[unit]


class ByAddress:
    """Reaches a driver by address: a fresh system may have no /etc/hosts, and so no "localhost"."""

    port: int

    @property
    def service_url(self) -> str:
        return f"http://127.0.0.1:{self.port}"

    def is_connectable(self) -> bool:
        return bool(webdriver.common.utils.is_connectable(self.port, "127.0.0.1"))


class ChromiumService(ByAddress, webdriver.chrome.service.Service):
    pass


class FirefoxService(ByAddress, webdriver.firefox.service.Service):
    pass


class Browser:
    def __init__(self, driver: Any) -> None:
        self.driver = driver

    def open(self, page: Path, address: str = "") -> None:
        self.driver.get("about:blank")
        self.driver.get(f"{page.resolve().as_uri()}#{address}")
        self.settle()

    def resize(self, width: int, height: int) -> None:
        """In Chromium only."""
        screen = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen)

    def run(self, script: str, *arguments: object) -> Any:
        return self.driver.execute_script(script, *arguments)

    def back(self) -> None:
        self.driver.back()
        self.settle()

    def pixels(self, selector: str) -> list[tuple[int, ...]]:
        """Those of a canvas, row by row, as red, green, blue and opacity."""
        parts = self.run(PIXELS, selector)
        return [tuple(parts[i : i + 4]) for i in range(0, len(parts), 4)]

    def drawn_by(self, method: str, key: str) -> Any:
        """The arguments of each call of a canvas method that a key leads to."""
        self.run(
            (
                "window.drawn = []; CanvasRenderingContext2D.prototype[arguments[0]] = (...all) =>"
                " drawn.push(all)"
            ),
            method,
        )
        self.press(key)
        return self.run("return drawn")

    def selected(self) -> str:
        return self.text("#details h2")

    def visible_range(self) -> tuple[float, float]:
        """The start and the length of the time in view."""
        length, start = self.text("#range").split(" from ")
        return nanoseconds(start), nanoseconds(length)

    def settle(self) -> None:
        """Waits until what was asked for has been drawn."""
        self.driver.execute_async_script("requestAnimationFrame(() => requestAnimationFrame(arguments[0]))")

    def find(self, selector: str) -> Any:
        return self.driver.find_element("css selector", selector)

    def texts(self, selector: str) -> list[str]:
        """The visible text of each element, with every run of white space as one space."""
        script = "return [...document.querySelectorAll(arguments[0])].map((e) => e.innerText)"
        return [" ".join(text.split()) for text in self.driver.execute_script(script, selector)]

    def text(self, selector: str) -> str:
        return " ".join(self.texts(selector))

    def click(self, selector: str, text: str) -> None:
        """Clicks the first such element whose text holds `text`."""
        found = [i for i, shown in enumerate(self.texts(selector)) if text in shown]
        assert found, f"no {selector} has {text!r}: {self.texts(selector)}"
        self.driver.find_elements("css selector", selector)[found[0]].click()
        self.settle()

    def actions(self) -> Any:
        return webdriver.ActionChains(self.driver, duration=0)

    def press(self, *keys: str) -> None:
        self.actions().send_keys(*keys).perform()
        self.settle()

    def complaints(self) -> list[str]:
        """Since the last call: what the console printed, and each request but for a page itself."""
        found = [entry["message"] for entry in self.driver.get_log("browser")]
        for entry in self.driver.get_log("performance"):
            event = json.loads(entry["message"])["message"]
            if event["method"] == "Network.requestWillBeSent":
                url, document = event["params"]["request"]["url"], event["params"]["documentURL"]
                if document.startswith("file:") and url != document.partition("#")[0] and url != "data:,":
                    found.append(f"request for {url}")
        return found


@contextlib.contextmanager
def chromium(width: int = 1400, height: int = 900) -> Iterator[Browser]:
    program, driver_program = shutil.which("chromium"), shutil.which("chromedriver")
    if not program or not driver_program:
        pytest.skip("needs the packages chromium and chromium-driver")
    options = webdriver.ChromeOptions()
    options.binary_location = program
    options.ignore_local_proxy_environment_variables()
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    for flag in FLAGS + (["--no-sandbox"] if os.geteuid() == 0 else []):
        options.add_argument(flag)
    with webdriver.Chrome(service=ChromiumService(driver_program), options=options) as driver:
        browser = Browser(driver)
        browser.resize(width, height)
        yield browser


@contextlib.contextmanager
def firefox() -> Iterator[Browser]:
    program = shutil.which("firefox-esr")
    driver_program = shutil.which("geckodriver", path=f"{os.environ.get('CLTAPE_TEST_BEDS')}/gecko/bin")
    if not program or not driver_program:
        pytest.skip("needs the package firefox-esr, and geckodriver from scripts/test --beds")
    options = webdriver.FirefoxOptions()
    options.binary_location = program
    options.ignore_local_proxy_environment_variables()
    for flag in ("--headless", "--width=1400", "--height=1000"):
        options.add_argument(flag)
    with webdriver.Firefox(
        service=FirefoxService(driver_program, log_path=os.devnull), options=options
    ) as driver:
        yield Browser(driver)
