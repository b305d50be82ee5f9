// One episode's part of the page: its cards and map, and the panels that go with them.

const ZOOM = 1.4;

class Pane {
  headline = make("b", "row");
  score = make("small", "line score");
  legend = make("div", "legend");
  mind = new Panel("mind");
  council = new Panel("council");
  events = new Panel("events");
  cause = new Panel("why");
  model = new Panel("model");
  charts = new Charts();
  headlineMemo = new Memo();
  legendMemo = new Memo();

  /**
   * @param {Episode} episode @param {Player} player
   * @param {(factor: number) => void} zoom of every map on the page
   */
  constructor(episode, player, zoom) {
    const { data } = episode;
    this.episode = episode;
    this.map = new WarehouseMap(episode);
    this.cards = data.layers.map((layer) => {
      const element = tinted(make("button", "card"), layer.colour);
      element.dataset.layer = layer.name;
      element.addEventListener("click", () => (player.layer = layer.name));
      return { layer, element, memo: new Memo() };
    });
    const view = make("div", "view", this.map.canvas);
    view.style.aspectRatio = `${data.width} / ${episode.height}`;
    const zooms = make(
      "div",
      "group",
      button("−", "Zoom out", () => zoom(1 / ZOOM)),
      button("+", "Zoom in", () => zoom(ZOOM)),
      button("Fit", "Whole map", () => zoom(0)),
    );
    const atlas = make(
      "section",
      "panel atlas",
      make("div", "spread", this.headline, this.score),
      view,
      make("div", "row", this.legend, zooms),
    );
    const heading = () =>
      page.episodes.length > 1 && make("h2", "team", data.team, make("small", "", data.caption));
    this.stage = make(
      "div",
      "stage",
      heading(),
      make("div", "cards", ...this.cards.map((card) => card.element)),
      atlas,
    );
    const account = make(
      "div",
      "account",
      this.cause.element,
      this.events.element,
      data.calls.length > 0 && this.model.element,
    );
    this.details = make(
      "div",
      "details",
      heading(),
      account,
      this.council.element,
      this.mind.element,
      this.charts.panel.element,
    );
  }

  /** @param {Scene} scene */
  drawWords(scene) {
    for (const { layer, element, memo } of this.cards) {
      const { title, place, detail, mark } = scene.card(layer);
      element.setAttribute("aria-pressed", `${layer === scene.layer}`);
      if (!memo.changed(title, place, detail, mark)) continue;
      element.title = `${title} ${place}: ${detail}`;
      fill(element, [
        make("span", "row", icon(layer.name, layer.colour), make("span", "line title", title)),
        make(
          "span",
          "row",
          make("span", "line place", place),
          mark > 0 && verdict(mark === RIGHT, 13),
        ),
        make("small", "line", detail),
      ]);
    }
    if (this.headlineMemo.changed(scene.headline, scene.moment.score)) {
      const { words, icon: name, colour } = scene.headline;
      fill(tinted(this.headline, colour), [
        name !== "" && icon(name, colour),
        make("span", "line", words),
      ]);
      this.score.textContent = scene.moment.score.join(" · ");
    }
    if (this.legendMemo.changed(scene.layer)) {
      const { legend } = scene.layer;
      fill(
        this.legend,
        legend.map((key) => make("span", "", icon(key.icon, key.colour, key.size - 1), key.words)),
      );
    }
    showMind(this.mind, scene);
    showCouncil(this.council, scene.eyes.vote);
    showEvents(this.events, scene);
    showCause(this.cause, scene.diagnosis);
    showLastCall(this.model, scene.data.calls[scene.eyes.call ?? NONE]);
    this.charts.draw(scene);
  }
}
