"""The page is driven in a browser. Each test must leave no console output and no request."""

import pytest
from support import cltape, example, record
from support.browser import chromium


@pytest.fixture(scope="session")
def shared_browser():
    with chromium() as started:
        yield started


@pytest.fixture
def browser(shared_browser):
    yield shared_browser
    # Reading pixels, as these tests do, draws a hint about speed.
    assert [text for text in shared_browser.complaints() if "willReadFrequently" not in text] == []


@pytest.fixture
def view(browser, tmp_path):
    """view(*arguments) writes a page and opens it."""

    def write_and_open(*arguments, at=""):
        page = tmp_path / "page.html"
        cltape("view", *arguments, "-o", page, "--force")
        browser.open(page, at)
        return page

    return write_and_open


@pytest.fixture
def ran(once):
    """ran("life", "--steps", 3) gives the shared trace of an example."""

    def get(name, *flags, options=(), status=0):
        key = "-".join(["page", name, *map(str, flags), *options]) + ".cltape"
        return once(key, lambda path: record([example(name), *flags], path, options=options, status=status))

    return get
