import shutil
import socket

import pytest
from playwright.sync_api import expect, sync_playwright

OFFLINE = [
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--disable-background-networking",
    "--disable-quic",
    "--no-proxy-server",
    "--enable-unsafe-swiftshader",
]
FEW_FRAMES = """{
    const request = window.requestAnimationFrame;
    window.requestAnimationFrame = (draw) => setTimeout(() => request(draw), 150);
    window.cancelAnimationFrame = clearTimeout;
}"""
expect.set_options(timeout=90_000)


@pytest.fixture
def port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@pytest.fixture
def page():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not installed")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=OFFLINE)
        # With no graphics card, each pixel and each frame costs.
        page = browser.new_page(viewport={"width": 1000, "height": 640}, device_scale_factor=0.5)
        page.add_init_script(FEW_FRAMES)
        requests = []
        page.set_default_timeout(90_000)
        page.on("request", lambda request: requests.append(request.url))
        yield page
        browser.close()
    assert [
        url for url in requests if not url.startswith(("http://127.0.0.1", "blob:", "data:"))
    ] == []
