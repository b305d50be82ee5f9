// Starts the page, and draws it whenever something has changed. A paused page does no work.

const INPUTS = ["click", "change", "input", "keydown", "pointerup", "wheel"];
const LINK_DELAY = 200; // milliseconds: browsers limit how often an address may change
const WORDS_DELAY = 80; // milliseconds between two changes of the words, in fast play

class Viewer {
  main = byId("episodes", HTMLElement);
  /** @type {number | null} when the last picture was drawn, while it plays */
  drawnAt = null;
  requested = false;
  linkTimer = 0;
  writtenAt = 0;

  /** @param {Episode[]} episodes */
  constructor(episodes) {
    const player = (this.player = new Player(episodes));
    /** @param {number} factor */
    const zoom = (factor) => this.panes.forEach(({ map }) => map.zoom(factor));
    /** @type {Pane[]} */
    this.panes = episodes.map((episode) => new Pane(episode, player, zoom));
    this.timeline = new Timeline(player);
    this.transcript = new Transcript(player);
    this.controls = new Controls(
      player,
      this.panes.map(({ map }) => map),
      this.transcript,
    );
    this.main.className = episodes.length > 1 ? "pair" : "single";
    fill(
      this.main,
      this.panes.flatMap(({ stage, details }) => [stage, details]),
    );
    for (const part of document.querySelectorAll("nav, footer")) part.removeAttribute("hidden");

    this.measure(this.timeline.canvas, this.timeline);
    for (const { map, charts } of this.panes) {
      this.measure(map.canvas, map.view);
      for (const plot of [charts.reliability, charts.errors]) this.measure(plot.canvas, plot);
    }
    for (const type of INPUTS) addEventListener(type, () => this.request(), { passive: true });
    addEventListener("pointermove", ({ buttons }) => buttons && this.request());
    addEventListener("hashchange", ({ newURL }) => this.followLink(newURL));
    this.followLink(location.href);
  }

  /** Keeps a canvas's size at hand, since asking for it makes the browser lay the page out.
   * @param {HTMLCanvasElement} canvas @param {{width: number, height: number}} size */
  measure(canvas, size) {
    new ResizeObserver(([{ contentRect }]) => {
      if (contentRect.width && contentRect.height)
        [size.width, size.height] = [contentRect.width, contentRect.height];
      this.request();
    }).observe(canvas);
  }

  /** @param {string} address */
  followLink(address) {
    clearTimeout(this.linkTimer);
    this.player.follow(address.split("#")[1] ?? "");
    this.request();
  }

  request() {
    if (!this.requested) requestAnimationFrame((now) => this.frame(now));
    this.requested = true;
  }

  /** @param {number} now in milliseconds */
  frame(now) {
    const { player } = this;
    this.requested = false;
    player.tick((now - (this.drawnAt ?? now)) / 1000);
    this.drawnAt = player.playing ? now : null;
    this.main.hidden = player.speaker !== null;
    this.transcript.element.hidden = player.speaker === null;
    const scenes = this.panes.map(({ episode }) => new Scene(episode, player));
    if (!player.speaker) this.panes.forEach(({ map }, at) => map.draw(scenes[at], player.choices));
    if (!player.playing || now - this.writtenAt >= WORDS_DELAY) {
      this.writtenAt = now;
      if (player.speaker) this.transcript.draw(player.speaker.data);
      else this.panes.forEach((pane, at) => pane.drawWords(scenes[at]));
      this.timeline.draw(player.step);
    }
    this.controls.draw();
    clearTimeout(this.linkTimer);
    if (player.playing) this.request();
    else if (!EMBEDDED)
      this.linkTimer = setTimeout(
        () => history.replaceState(null, "", `#${player.link}`),
        LINK_DELAY,
      );
  }
}

async function start() {
  const status = byId("status", HTMLParagraphElement);
  try {
    const bytes = await inflate(byId("data", HTMLScriptElement).text);
    page = JSON.parse(new TextDecoder().decode(bytes));
    new Viewer(await Promise.all(page.episodes.map((data) => new Episode(data).load())));
    status.hidden = true;
  } catch (error) {
    const causes = "The file may be damaged, or the browser older than 2023.";
    status.textContent = `This replay can't be shown. ${causes} (${error})`;
    throw error;
  }
}

start();
