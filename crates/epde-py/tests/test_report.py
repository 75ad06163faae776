"""The report, in headless Chromium."""

import shutil

import epde_rs as ep
import numpy as np
import pytest
from playwright.sync_api import sync_playwright

LABEL = "<img src=x onerror=alert(1)> & <b>angle</b>"


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def show(browser, tmp_path):
    """Opens a result's report on a narrow screen, and checks that it loads nothing else."""

    def opened(result):
        path, page, requests = tmp_path / "report.html", browser.new_page(), []
        result.report(path)
        page.set_viewport_size({"width": 520, "height": 800})
        page.on("request", lambda request: requests.append(request.url))
        page.goto(path.as_uri())
        assert [url for url in requests if not url.startswith("data:")] == [path.as_uri()]
        assert page.locator("html").evaluate("page => page.scrollWidth <= page.clientWidth")
        return page

    return opened


def decay(samples):
    t = np.linspace(0, 20, samples)
    noise = 0.01 * np.random.default_rng(0).normal(size=samples)
    return {"t": t, LABEL: np.exp(-0.1 * t) * np.cos(2 * t) + noise}


def test_a_label_stays_text(show):
    page = show(ep.discover(decay(200)))
    assert page.get_by_role("cell", name=LABEL, exact=True).is_visible()
    assert page.locator("svg text", has_text=LABEL).count() > 0
    assert page.locator("img[onerror], b, script").count() == 0


def test_choosing_a_model_shows_its_solution(show):
    page = show(ep.discover(decay(200)))

    def miss():
        (text,) = page.locator("figcaption .model:visible", has_text="misses").all_inner_texts()
        return float(text.split("by ")[1].split()[0])

    assert miss() == pytest.approx(0.01, rel=0.2)
    page.get_by_role("radio").first.check()
    assert miss() > 0.1


def test_a_long_record_can_be_zoomed(show):
    page = show(ep.discover(decay(5000)))
    strip = page.locator(".strip")
    assert not strip.is_visible()
    page.get_by_text("Zoom in").click()
    assert strip.evaluate("strip => strip.scrollWidth > 10 * strip.clientWidth")


def test_a_long_equation_wraps(show, spiral):
    series = " + ".join(f"0.000123*u^{n}" for n in range(2, 10))
    page = show(ep.fit(f"u_t = a*u + b*v + {series}; v_t = c*u + d*v", spiral[1], t=spiral[0]))
    long, short = (line.bounding_box()["height"] for line in page.locator(".equations .math").all())
    assert long > 2 * short
