"""Headless Chromium, for the page of `cltape view`."""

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


class Service(webdriver.chrome.service.Service):
    """Reaches chromedriver by address: a fresh system may have no /etc/hosts, and so no "localhost"."""

    @property
    def service_url(self) -> str:
        return f"http://127.0.0.1:{self.port}"

    def is_connectable(self) -> bool:
        return bool(webdriver.common.utils.is_connectable(self.port, "127.0.0.1"))


class Browser:
    def __init__(self, driver: Any) -> None:
        self.driver = driver

    def open(self, page: Path, address: str = "") -> None:
        self.driver.get("about:blank")
        self.driver.get(f"{page.resolve().as_uri()}#{address}")
        self.settle()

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
    with webdriver.Chrome(service=Service(driver_program), options=options) as driver:
        screen = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen)
        yield Browser(driver)
