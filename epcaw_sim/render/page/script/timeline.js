// The episode as a line to drag along, with its failures and votes marked.

const THUMB = 14; // pixels across, as the style has it

class Timeline {
  canvas = byId("marks", HTMLCanvasElement);
  slider = byId("seek", HTMLInputElement);
  label = byId("step", HTMLOutputElement);
  memo = new Memo();
  width = 0;
  height = 0;

  /** @param {Player} player */
  constructor(player) {
    Object.assign(this.slider, { min: page.first, max: page.last });
    this.slider.addEventListener("input", () => player.seek(this.slider.valueAsNumber));
    this.label.style.minWidth = `${`step ${page.steps} of ${page.steps}`.length - 2}ch`;
    if (page.episodes.length > 1) {
      fill(
        byId("teams", HTMLDivElement),
        page.episodes.map(({ team }) => make("div", "", team)),
      );
    }
  }

  /** One episode's marks go above the line, and a second's below. @param {number} step */
  draw(step) {
    const { width, height } = this;
    const { colours } = page;
    this.slider.value = `${step}`;
    this.label.value = `step ${step} of ${page.steps}`;
    if (!this.memo.changed(width, height, devicePixelRatio)) return;
    const pen = cleared(this.canvas, width, height);
    const scale = (width - THUMB) / Math.max(1, page.last - page.first);
    /** @param {number[]} steps */
    const across = (steps) =>
      new Set(steps.map((at) => Math.round(THUMB / 2 + scale * (at - page.first))));
    paintBox(pen, around([width / 2, height / 2], width - THUMB, 4), colours.rule, 2);
    page.episodes.forEach(({ votes, failures }, at) => {
      const side = at ? 1 : -1;
      for (const x of across(votes))
        stamp(pen, "vote", [x, height / 2 + 7 * side], 6, colours.belief);
      for (const x of across(failures.map((failure) => failure.step))) {
        stamp(pen, "cross", [x, height / 2 + 14 * side], 9, colours.bad);
      }
    });
  }
}
