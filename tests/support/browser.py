"""Local pages in the Chromium that is installed."""

import os
import shutil
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import pytest
from playwright.sync_api import Page, sync_playwright

DESKTOP = {"width": 1280, "height": 800}
PHONE = {"width": 390, "height": 844}

_NAMES = ("chromium", "chromium-browser", "google-chrome")
_FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--no-first-run",
]


class Visit(NamedTuple):
    page: Page
    incidents: list[str]
    """Dialogs, console errors such as a breach of the policy, and requests for other files."""


@contextmanager
def chromium():
    """One tab for all visits, as each new one starts a process."""
    program = next(filter(None, map(shutil.which, _NAMES)), None)
    if program is None:
        give_up = pytest.fail if os.environ.get("CI") else pytest.skip
        give_up(f"the tests of report.html need one of these on PATH: {', '.join(_NAMES)}")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=_FLAGS)
        yield browser.new_page(offline=True)
        browser.close()


@contextmanager
def visit(page: Page, file: Path, viewport=DESKTOP, color_scheme="light"):
    address, incidents = file.as_uri(), []

    def on_dialog(dialog):
        incidents.append(f"dialog: {dialog.message}")
        dialog.dismiss()

    listeners = {
        "dialog": on_dialog,
        "request": lambda each: each.url == address or incidents.append(each.url),
        "console": lambda each: each.type == "error" and incidents.append(each.text),
    }
    for event, listener in listeners.items():
        page.on(event, listener)
    try:
        page.set_viewport_size(viewport)
        page.emulate_media(media="null", color_scheme=color_scheme)
        page.goto(address)
        yield Visit(page, incidents)
    finally:
        for event, listener in listeners.items():
            page.remove_listener(event, listener)


def on_first_screen(page: Page, selector: str) -> bool:
    """Something matches, and all that does is in view without scrolling."""
    boxes = [each.bounding_box() for each in page.locator(selector).all()]
    height = page.viewport_size["height"]
    return bool(boxes) and all(box and 0 <= box["y"] <= height - box["height"] for box in boxes)


def sideways_scroll(page: Page) -> int:
    """In pixels, with everything unfolded."""
    return page.evaluate(
        """() => {
            document.querySelectorAll("details").forEach(each => each.open = true);
            return document.documentElement.scrollWidth - document.documentElement.clientWidth;
        }"""
    )
