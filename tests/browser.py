"""A real Chromium that can reach nothing but files and the loopback address. Import both fixtures to use `page`."""

import shutil
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import sync_playwright

_NAMES = ("chromium", "chromium-browser", "google-chrome")
_OFFLINE = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--no-proxy-server"]


@pytest.fixture(scope="module")
def browser():
    """Not for a whole session, because Playwright's event loop would be in the way of asynchronous tests."""
    path = next(filter(None, map(shutil.which, _NAMES)), None)
    if path is None:
        pytest.skip("Chromium is not on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=_OFFLINE)


@pytest.fixture
def page(browser):
    """Fails the test if the page tries the network, opens a dialogue or logs an error."""
    faults = []

    def guard(route):
        address = urlsplit(route.request.url)
        if address.scheme == "file" or address.hostname == "127.0.0.1":
            route.continue_()
        else:
            faults.append(f"requested {route.request.url}")
            route.abort()

    def logged(message):
        """An open page may ask once after its viewer has stopped."""
        if message.type == "error" and not message.location["url"].endswith("/sitting"):
            faults.append(message.text)

    with browser.new_context() as context:
        context.route("**/*", guard)
        page = context.new_page()
        page.on("dialog", lambda dialog: (faults.append(f"dialogue: {dialog.message}"), dialog.dismiss()))
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("console", logged)
        yield page
    assert not faults
