// The reliability diagram, and the error of beliefs over time.

class Plot {
  keys = make("div", "keys");
  canvas = make("canvas");
  element = make("figure", "", this.keys, this.canvas);
  width = 0;
  height = 0;

  /**
   * Draws the axes. Returns the pen, and where a point lies, given shares of the two axes.
   * @param {Marked[]} keys @param {string} top @param {string} along
   */
  begin(keys, top, along) {
    const { width, height } = this;
    const { dim, background } = page.colours;
    fill(
      this.keys,
      keys.map((key) =>
        tinted(make("span", "", icon(key.icon, key.colour, 9), key.words), key.colour),
      ),
    );
    const pen = cleared(this.canvas, width, height);
    paintBox(pen, { x: 21, y: 2, w: width - 21, h: height - 16 }, background, 3);
    setFont(pen, 10, "");
    write(pen, top, [17, 7], dim, "right");
    write(pen, "0", [17, height - 19], dim, "right");
    write(pen, along, [width, height - 6], dim, "right");
    /** @param {number} x @param {number} y @returns {Point} */
    const at = (x, y) => [26 + x * (width - 31), height - 19 - y * (height - 26)];
    return { pen, at };
  }
}

class Charts {
  panel = new Panel("charts");
  reliability = new Plot();
  errors = new Plot();

  constructor() {
    this.panel.show(
      "Calibration so far",
      "",
      make("div", "plots", this.reliability.element, this.errors.element),
    );
  }

  /** @param {Scene} scene */
  draw({ data, row, moment }) {
    const { reliability, errors } = this;
    if (!this.panel.memo.changed(row, errors.width, errors.height, devicePixelRatio)) return;
    this.panel.note.textContent = moment.calibration.note;
    const { pen, at } = reliability.begin(page.reliabilityKeys, "1", "accuracy by confidence");
    trace(pen, [at(0, 0), at(1, 1)], page.colours.rule, 1);
    for (const { series, confidence, accuracy, size } of moment.calibration.points) {
      const key = page.reliabilityKeys[series];
      stamp(pen, key.icon, at(confidence, accuracy), size, key.colour);
    }
    this.drawErrors(data, row, moment.calibration.errors);
  }

  /** @param {EpisodeData} data @param {number} last row @param {Marked[]} keys */
  drawErrors(data, last, keys) {
    const count = Math.max(2, Math.floor(this.errors.width / 2));
    const rows = Array.from({ length: count }, (_, at) => Math.round((at * last) / (count - 1)));
    const top =
      clamp(Math.ceil(2 * Math.max(...rows.flatMap((row) => data.errors[row]))), 1, 4) / 2;
    const { pen, at } = this.errors.begin(keys, `${top}`, `steps ${page.first} to ${page.last}`);
    const span = Math.max(1, page.last - page.first);
    keys.forEach((key, column) => {
      const points = rows.map((row) => at(row / span, clamp(data.errors[row][column] / top, 0, 1)));
      trace(pen, points, key.colour, 1.2);
      stamp(pen, key.icon, points[count - 1], 7, key.colour);
    });
  }
}
