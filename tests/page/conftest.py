"""A real Chromium, which opens files from the disk and is refused everything else."""

import pytest

import epcaw_sim

_DRAWN = "() => new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))"
_CARDS = """cards => cards.map(card => [
    card.dataset.layer,
    [card.querySelector('.title').textContent, card.querySelector('.place').textContent,
     card.querySelector('small').textContent, card.querySelector('.place + img')?.alt ?? ''],
])"""
# What the script writes on its canvases, as the latest place of each text.
_SPY = """{
    window.written = {};
    const {fillText, clearRect} = CanvasRenderingContext2D.prototype;
    CanvasRenderingContext2D.prototype.clearRect = function (...box) {
        if (this.canvas === document.querySelector('.map')) window.written = {};
        clearRect.apply(this, box);
    };
    CanvasRenderingContext2D.prototype.fillText = function (words, x, y) {
        if (this.canvas === document.querySelector('.map')) window.written[words] = [x, y];
        fillText.call(this, words, x, y);
    };
}"""


class Reader:
    """Someone at a page, or at one frame of it."""

    def __init__(self, tab, frame=None):
        self.tab, self.frame = tab, frame or tab.main_frame

    def ready(self):
        self.frame.wait_for_selector("#status", state="hidden")
        return self.drawn()

    def drawn(self):
        self.frame.evaluate(_DRAWN)
        return self

    def click(self, *names):
        for name in names:
            self.frame.get_by_role("button", name=name, exact=True).first.click()
            self.drawn()
        return self

    def press(self, *keys):
        for key in keys:
            self.tab.keyboard.press(key)
        return self.drawn()

    def follow(self, link):
        self.frame.evaluate(
            """link => new Promise(done => {
                history.replaceState(null, '', '#');
                addEventListener('hashchange', () => done(), {once: true});
                location.hash = link;
            })""",
            link,
        )
        return self.drawn()

    def reaches(self, step):
        self.frame.evaluate(
            """async step => {
                const seek = document.querySelector('#seek');
                for (let frame = 0; frame < 9999 && seek.valueAsNumber < step; frame++) {
                    await new Promise(requestAnimationFrame);
                }
            }""",
            step,
        )
        assert self.drawn().step >= step
        return self

    def text(self, selector, nth=0):
        return " ".join(self.frame.locator(selector).nth(nth).inner_text().split())

    @property
    def step(self):
        return int(self.text("#step").split()[1])

    def cards(self, side=0):
        """By layer: the title, the place, the line under it, and "right", "wrong" or ""."""
        return dict(self.frame.locator(".cards").nth(side).locator(".card").evaluate_all(_CARDS))

    @property
    def on_map(self):
        """Each text on the first map, with its place on the screen."""
        box = self.frame.locator(".map").first.bounding_box()
        written = self.frame.evaluate("window.written")
        return {words: (box["x"] + x, box["y"] + y) for words, (x, y) in written.items()}


@pytest.fixture(scope="module")
def browser(optional_module, optional_program):
    chromium = optional_program("chromium")
    with optional_module("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def browse(browser):
    """`browse(path)` is a Reader. The test fails on any request or any word in the console."""
    contexts, problems = [], []

    def gate(route):
        if route.request.is_navigation_request() and route.request.url.startswith("file:"):
            route.continue_()
        else:
            problems.append(f"request: {route.request.url}")
            route.abort()

    def start(path, link="", size=(1366, 768), **options):
        viewport = {"width": size[0], "height": size[1]}
        contexts.append(context := browser.new_context(viewport=viewport, offline=True, **options))
        context.route("**/*", gate)
        context.add_init_script(_SPY)
        tab = context.new_page()
        tab.on("console", lambda message: problems.append(f"console: {message.text}"))
        tab.on("pageerror", lambda error: problems.append(f"error: {error}"))
        tab.on("dialog", lambda dialog: (problems.append("a dialog opened"), dialog.dismiss()))
        tab.goto(f"{path.as_uri()}{link}")
        return Reader(tab).ready()

    yield start
    for context in contexts:
        context.close()
    assert problems == []


@pytest.fixture(scope="module")
def logistics(logged, tmp_path_factory):
    """The replay of a whole episode, and its page."""
    replay = epcaw_sim.load_replay(logged("logistics", "epcaw"))
    path = tmp_path_factory.mktemp("page") / "logistics.html"
    replay.show().save(path)
    return replay, path
