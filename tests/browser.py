"""Chromium, as fixtures. Any policy violation, script error or dialog fails the test."""

import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support import key_of

QUIET = ["gpu", "quic", "background-networking", "component-update", "sync"]


@pytest.fixture(scope="module")
def browser():
    if not (program := shutil.which(os.environ.get("CHROMIUM", "chromium"))):
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(
            "THE CONSOLE IS NOT TESTED IN A BROWSER, because there is no `chromium` on the PATH: "
            "run `apt-get install chromium`, or set CHROMIUM to the path of Chromium or Chrome"
        )
    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        flags = ["--no-first-run", *(f"--disable-{one}" for one in QUIET)]
        yield playwright.chromium.launch(executable_path=program, args=flags)


@pytest.fixture
def faults():
    return []


@pytest.fixture
def page(browser, server, faults):
    yield from page_on(browser, server, faults)


def page_on(browser, server, faults):
    with browser.new_context(base_url=str(server.http.base_url)) as context:
        page = context.new_page()
        page.set_default_timeout(60_000)
        page.expose_function("reportViolation", faults.append)
        page.add_init_script(
            "addEventListener('securitypolicyviolation', e => reportViolation(e.violatedDirective))"
        )
        page.on("pageerror", faults.append)
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        yield page
    assert faults == []


def sign_in(page, brain, path=""):
    address = f"/console/brains/{brain.name}{path}"
    page.goto(address)
    page.get_by_label("Key").fill(key_of(brain))
    press(page, "Sign in")
    page.wait_for_url(address)


def press(page, name):
    page.get_by_role("button", name=name, exact=True).first.click()


def follow(page, name):
    page.get_by_role("link", name=name, exact=True).first.click()
    page.wait_for_load_state()
