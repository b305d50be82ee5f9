// The parts of the map that never move: floor, walls, racks and zones.

const DETAILED = 7; // pixels to a cell, from which each rack is drawn by itself

class Ground {
  cells = make("canvas"); // a pixel for each
  picture = make("canvas");
  memo = new Memo();
  borders = new Path2D(); // in cells, as are the boxes

  /** @param {Episode} episode */
  constructor({ data, height }) {
    const { width, terrain, cellZones } = (this.data = data);
    [this.cells.width, this.cells.height] = [width, height];
    this.pixels = new ImageData(width, height);
    /** @param {number} kind */
    const cellsOf = (kind) => [...terrain.keys()].filter((cell) => terrain[cell] === kind);
    this.racks = cellsOf(page.terrains.rack);
    this.docks = cellsOf(page.terrains.dock);
    this.zoneBoxes = data.zones.map(() => ({ left: width, top: height, right: 0, bottom: 0 }));
    cellZones.forEach((zone, cell) => {
      const [x, y, box] = [cell % width, Math.floor(cell / width), this.zoneBoxes[zone]];
      if (box) {
        [box.left, box.top] = [Math.min(box.left, x), Math.min(box.top, y)];
        [box.right, box.bottom] = [Math.max(box.right, x + 1), Math.max(box.bottom, y + 1)];
      }
      for (const [dx, dy] of [
        [1, 0],
        [0, 1],
      ]) {
        const other = cell - dx - dy * width;
        const walled =
          terrain[cell] === page.terrains.wall || terrain[other] === page.terrains.wall;
        if (x < dx || y < dy || walled || cellZones[other] === zone) continue;
        this.borders.moveTo(x, y);
        this.borders.lineTo(x + dy, y + dx);
      }
    });
  }

  /**
   * With each zone shaded by its percent.
   * @param {CanvasRenderingContext2D} pen @param {Viewport} view
   * @param {number[]} percents @param {Colour} colour
   */
  draw(pen, view, percents, colour) {
    const placing = [view.width, view.height, view.cell, view.left, view.top, devicePixelRatio];
    if (this.memo.changed(...placing, colour, ...percents)) this.redraw(view, percents, colour);
    const { width, height } = this.picture;
    pen.drawImage(this.picture, 0, 0, width / devicePixelRatio, height / devicePixelRatio);
  }

  /** @param {Viewport} view @param {number[]} percents @param {Colour} colour */
  redraw(view, percents, colour) {
    const { colours, terrains } = page;
    const detailed = view.cell >= DETAILED;
    // The root lifts small chances into sight.
    const shares = [0, ...percents].map((percent) => 0.53 * (percent / 100) ** 0.75);
    /** By zone, from the cells that are in none. @param {Colour} under */
    const shaded = (under) => shares.map((share) => mix(under, colour, share));
    const palette = Object.values(terrains).map(() => shaded(colours.floor));
    palette[terrains.wall] = shares.map(() => colours.wall);
    if (!detailed) {
      palette[terrains.rack] = shaded(mix(colours.floor, colours.rack, 0.7));
      palette[terrains.dock] = shaded(mix(colours.floor, colours.good, 0.7));
    }
    const { terrain, cellZones } = this.data;
    const bytes = this.pixels.data.fill(255);
    for (let cell = 0; cell < terrain.length; cell++) {
      const ink = palette[terrain[cell]][cellZones[cell] + 1];
      for (let part = 0; part < 3; part++) bytes[4 * cell + part] = ink[part];
    }
    penOf(this.cells).putImageData(this.pixels, 0, 0);

    const pen = cleared(this.picture, view.width, view.height);
    pen.save();
    pen.transform(view.cell, 0, 0, view.cell, view.left, view.top);
    pen.imageSmoothingEnabled = view.cell * devicePixelRatio < 4; // or rows would be uneven
    pen.drawImage(this.cells, 0, 0);
    pen.lineWidth = 1 / view.cell;
    pen.strokeStyle = css(mix(colours.floor, colours.dim, 0.3));
    pen.stroke(this.borders);
    pen.restore();
    const inks = shaded(colours.rack);
    for (const rack of detailed ? this.racks : []) {
      const centre = view.centre(rack);
      if (view.shows(centre, view.cell)) {
        paintBox(pen, around(centre, view.cell - 2), inks[cellZones[rack] + 1], view.cell / 5);
      }
    }
  }
}
