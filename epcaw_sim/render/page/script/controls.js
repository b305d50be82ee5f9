// What buttons, keys and pointers do.

const PAN = 80; // pixels
const DRAG = 4; // pixels that make a press a drag, and no longer a click
const EMBEDDED = location.protocol === "about:"; // as in a notebook, where it has no address

/** @typedef {[label: string, meaning: string, actions: Record<string, () => void>]} Binding */

class Controls {
  /** @param {Player} player @param {WarehouseMap[]} maps @param {Transcript} transcript */
  constructor(player, maps, transcript) {
    this.player = player;
    this.maps = maps;
    this.transcript = transcript;
    this.help = byId("help", HTMLDialogElement);
    this.robots = this.menu(
      "robot",
      page.episodes[0].strong.map((_, robot) => `Robot ${robot}`),
      (robot) => player.choose(robot),
    );
    this.items = this.menu("item", page.episodes[0].items, (item) => (player.item = item));
    this.speeds = this.menu(
      "speed",
      page.speeds.map((speed) => `${speed}/s`),
      (at) => {
        player.speed = page.speeds[at ?? 0];
      },
    );
    this.wireButtons();
    this.wireKeys();
    for (const map of maps) this.wirePointer(map);
  }

  /** @param {string} id @param {string[]} names @param {(index: number | null) => void} act */
  menu(id, names, act) {
    const select = byId(id, HTMLSelectElement);
    names.forEach((name, at) => select.append(new Option(name, `${at}`)));
    select.addEventListener("change", () => act(select.value === "" ? null : Number(select.value)));
    return select;
  }

  wireButtons() {
    const { player } = this;
    const actions = {
      "to-first": () => player.seek(page.first),
      back: () => player.seek(player.step - 1),
      play: () => player.togglePlay(),
      on: () => player.seek(player.step + 1),
      "to-last": () => player.seek(page.last),
      "previous-failure": () => player.goToFailure(player.failureAhead(-1)),
      "next-failure": () => player.goToFailure(player.failureAhead(1)),
      cause: () => player.toggleCause(),
      "show-calls": () => player.toggleTranscript(),
      "show-link": () => this.showLink(),
      "full-screen": () =>
        document.fullscreenElement
          ? document.exitFullscreen()
          : document.documentElement.requestFullscreen(),
      "show-help": () => this.help.showModal(),
    };
    for (const [id, act] of Object.entries(actions))
      byId(id, HTMLButtonElement).addEventListener("click", act);
    byId("show-calls", HTMLButtonElement).hidden = !player.speakers.length;
    byId("show-link", HTMLButtonElement).hidden = EMBEDDED;
    byId("full-screen", HTMLButtonElement).hidden = !EMBEDDED || !document.fullscreenEnabled;
    // A control that was used with the pointer hands the keys back, so that Space still plays.
    let pointed = false;
    addEventListener("pointerdown", () => (pointed = true));
    addEventListener("keydown", () => (pointed = false));
    for (const [type, controls] of [
      ["click", "button, #seek"],
      ["change", "select"],
    ]) {
      addEventListener(type, ({ target }) => {
        const control = target instanceof Element && target.closest(controls);
        if (pointed && control instanceof HTMLElement) control.blur();
      });
    }
  }

  showLink() {
    const address = byId("address", HTMLInputElement);
    this.player.seek(this.player.step);
    address.value = `${location.href.split("#")[0]}#${this.player.link}`;
    byId("link", HTMLDialogElement).showModal();
    address.focus();
    address.select();
  }

  /** @returns {Binding[]} */
  bindings() {
    const { player, maps } = this;
    /** @param {string} back @param {string} on @param {(by: number) => void} act */
    const pair = (back, on, act) => ({ [back]: () => act(-1), [on]: () => act(1) });
    /** @param {number} factor */
    const zoom = (factor) => maps.forEach((map) => map.zoom(factor));
    const layers = ["truth", "ledger", "belief", "posterior"].map((name, at) => [
      at + 1,
      () => (player.layer = name),
    ]);
    return [
      ["Space", "play or pause", { " ": () => player.togglePlay() }],
      [
        "← →",
        "a step back or on",
        pair("arrowleft", "arrowright", (by) => player.seek(player.step + by)),
      ],
      ["↑ ↓", "faster, slower", pair("arrowdown", "arrowup", (by) => player.changeSpeed(by))],
      [
        "Home End",
        "the first step, the last",
        pair("home", "end", (by) => player.seek(by * Infinity)),
      ],
      [
        "N P",
        "next or previous failure",
        pair("p", "n", (by) => player.goToFailure(player.failureAhead(by))),
      ],
      [
        "C",
        "from a failure to when its plan was made, and back",
        { c: () => player.toggleCause() },
      ],
      [
        "Tab, or click",
        "see through a robot's eyes",
        pair("shift tab", "tab", (by) => player.nextRobot(by)),
      ],
      ["F", "follow one order after another", { f: () => player.choose(null) }],
      ["[ ]", "ask where another item is", pair("[", "]", (by) => player.nextItem(by))],
      [
        "1 2 3 4",
        "show the truth, the ledger, the belief, the posterior",
        Object.fromEntries(layers),
      ],
      [
        "+ − 0",
        "zoom in, out, or to the whole map; or pinch, or Ctrl and the wheel",
        { ...pair("-", "+", (by) => zoom(ZOOM ** by)), "=": () => zoom(ZOOM), 0: () => zoom(0) },
      ],
      [
        "H J K L, or drag",
        "pan left, down, up, right",
        {
          ...pair("h", "l", (by) => this.pan(-PAN * by, 0)),
          ...pair("k", "j", (by) => this.pan(0, -PAN * by)),
        },
      ],
      [
        "M , .",
        "a model's transcript; the previous call, the next",
        { m: () => player.toggleTranscript(), ...pair(",", ".", (by) => player.nextCall(by)) },
      ],
      [
        "PgUp PgDn",
        "scroll a long prompt or reply",
        pair("pageup", "pagedown", (by) => this.transcript.scroll(by)),
      ],
      [
        "Esc",
        "go to the buttons, among which Tab then moves; and back",
        { escape: () => this.robots.focus() },
      ],
      ["?", "this help", { "?": () => this.help.showModal() }],
    ];
  }

  wireKeys() {
    const bindings = this.bindings();
    const rows = bindings.flatMap(([label, meaning]) => [
      make("dt", "", label),
      make("dd", "", meaning),
    ]);
    fill(byId("keys", HTMLDListElement), rows);
    const actions = new Map(bindings.flatMap(([, , each]) => Object.entries(each)));
    addEventListener("keydown", (event) => {
      const key = event.shiftKey && event.key === "Tab" ? "shift tab" : event.key.toLowerCase();
      const focused = document.activeElement === document.body ? null : document.activeElement;
      const shortcut =
        (event.ctrlKey || event.metaKey || event.altKey) && !event.getModifierState("AltGraph");
      if (shortcut || document.querySelector("dialog[open]")) return;
      if (focused instanceof HTMLElement && key === "escape") return focused.blur();
      const forControl =
        focused instanceof HTMLSelectElement || (focused && /^( |tab|shift tab)$/.test(key));
      const forPage = key.startsWith("page") && !this.player.speaker;
      const act = actions.get(key);
      if (!act || forControl || forPage) return;
      event.preventDefault();
      act();
    });
  }

  /** @param {number} dx @param {number} dy */
  pan(dx, dy) {
    for (const { view } of this.maps) view.pan(dx, dy);
  }

  /** @param {Point} point @param {number} factor */
  zoomAt(point, factor) {
    for (const { view } of this.maps) view.zoomAt(point, factor);
  }

  /**
   * A click chooses a robot, a drag pans, and a pinch or the wheel zooms.
   * @param {WarehouseMap} map
   */
  wirePointer(map) {
    const { canvas } = map;
    /** @type {Map<number, Point>} */
    const pointers = new Map();
    let travelled = 0;
    canvas.addEventListener("pointerdown", (event) => {
      if (event.button) return;
      canvas.setPointerCapture(event.pointerId);
      travelled = pointers.size ? Infinity : 0;
      pointers.set(event.pointerId, [event.offsetX, event.offsetY]);
    });
    canvas.addEventListener("pointermove", ({ pointerId, offsetX: x, offsetY: y }) => {
      const before = pointers.get(pointerId);
      if (!before) return;
      pointers.set(pointerId, [x, y]);
      travelled += Math.hypot(x - before[0], y - before[1]);
      const other = [...pointers].find(([id]) => id !== pointerId)?.[1];
      if (other) {
        const [was, is] = [before, [x, y]].map((at) =>
          Math.max(1, Math.hypot(at[0] - other[0], at[1] - other[1])),
        );
        this.zoomAt(other, is / was);
      } else if (travelled > DRAG) this.pan(x - before[0], y - before[1]);
    });
    canvas.addEventListener("pointerup", (event) => {
      const clicked = pointers.delete(event.pointerId) && travelled <= DRAG;
      const robot = clicked ? map.robotAt([event.offsetX, event.offsetY]) : null;
      if (robot !== null) this.player.choose(robot);
    });
    canvas.addEventListener("pointercancel", (event) => pointers.delete(event.pointerId));
    canvas.addEventListener(
      "wheel",
      (event) => {
        const scrolls = EMBEDDED || document.documentElement.scrollHeight > innerHeight + 1;
        if (scrolls && !event.ctrlKey && map.view.zoom === 1) return;
        event.preventDefault();
        this.zoomAt(
          [event.offsetX, event.offsetY],
          ZOOM ** clamp(-event.deltaY / (event.ctrlKey ? 30 : 100), -1, 1),
        );
      },
      { passive: false },
    );
  }

  /** Bring the controls into line with the player. */
  draw() {
    const { player } = this;
    /** @param {HTMLSelectElement} select @param {number | null} index */
    const pick = (select, index) =>
      select.value !== `${index ?? ""}` && (select.value = `${index ?? ""}`);
    /** @param {string} id @param {unknown} enabled @param {string} [words] */
    const set = (id, enabled, words) => {
      const element = byId(id, HTMLButtonElement);
      if (element.disabled !== !enabled) element.disabled = !enabled;
      if (words && element.textContent !== words) element.textContent = words;
    };
    pick(this.robots, player.robot);
    pick(this.items, player.item);
    pick(this.speeds, page.speeds.indexOf(player.speed));
    set("play", true, player.playing ? "Pause" : "Play");
    set("previous-failure", player.failureAhead(-1));
    set("next-failure", player.failureAhead(1));
    set(
      "cause",
      player.explained,
      player.failure?.declared === player.step ? "Back to the failure" : "Go to its cause",
    );
    byId("show-calls", HTMLButtonElement).setAttribute(
      "aria-pressed",
      `${player.speaker !== null}`,
    );
  }
}
