// Words on the map: where each account puts the item, and the zones' names. None overlaps.

const PIN_ROW = 18; // pixels
const CORNERS = [
  [0, 0],
  [0.5, 0],
  [1, 0],
  [0, 1],
  [0.5, 1],
  [1, 1],
  [0.5, 0.5],
];
const SIDES = [
  [0, -1],
  [0, 1],
  [1, 0],
  [-1, 0],
  [1, -1],
  [-1, -1],
  [1, 1],
  [-1, 1],
];

class Labels {
  /**
   * @param {CanvasRenderingContext2D} pen @param {Viewport} view @param {Scene} scene
   * @param {Box[]} busy which words keep clear of
   * @param {Box[]} route which they keep off too, if there is room
   */
  constructor(pen, view, scene, busy, route) {
    this.route = route;
    this.busy = busy.length; // of `taken`, which are not words or their racks
    this.pen = pen;
    this.view = view;
    this.scene = scene;
    /** @type {Map<number, {layer: Layer, words: string}[]>} by zone */
    this.pins = new Map();
    for (const layer of [...scene.data.layers].reverse()) {
      const { zone, pin } = scene.card(layer);
      if (zone === NONE || (layer.name === "posterior" && layer !== scene.layer)) continue;
      this.pins.set(zone, [...(this.pins.get(zone) ?? []), { layer, words: pin }]);
    }
    this.taken = [...busy, ...[...this.pins.keys()].map((zone) => this.rack(zone))];
  }

  /** They have the first choice of place, though they are drawn last. */
  placePins() {
    setFont(this.pen, 11);
    return [...this.pins].flatMap(([zone, accounts]) => {
      const rack = this.rack(zone);
      if (!this.view.shows(middleOf(rack))) return [];
      const w = 26 + Math.max(...accounts.map(({ words }) => this.pen.measureText(words).width));
      const places = this.placesAround(rack, w, 4 + PIN_ROW * accounts.length);
      // On a crowded map, it is better to hide a gate or another robot than to go unsaid.
      const box = this.take(places) ?? this.take(places, this.taken.slice(this.busy));
      return [{ rack, accounts, box }];
    });
  }

  /** Where the item would lie. @param {number} zone */
  rack(zone) {
    const { view, scene } = this;
    return around(view.centre(scene.data.racks[scene.item][zone]), Math.max(12, view.cell + 2));
  }

  /** @param {Box} box @param {Box[]} taken */
  isFree(box, taken) {
    return !taken.some((other) => overlap(box, other));
  }

  /** The first place that is free, and off the route if any is. @param {Box[]} places */
  take(places, taken = this.taken) {
    const free = (/** @type {Box} */ place) => this.isFree(place, taken);
    const best =
      places.find((place) => free(place) && this.isFree(place, this.route)) ?? places.find(free);
    if (best) this.taken.push(best);
    return best;
  }

  /**
   * Name each zone, and outline the racks where the item may be.
   * @param {Ground} ground @param {number[]} shading
   */
  drawZones(ground, shading) {
    const { pen, view, scene } = this;
    const percents = shading.map((percent) => (percent >= page.notable ? percent : 0));
    const [wanted, planned] = scene.eyes.target;
    for (const zone of [...percents.keys()].sort((a, b) => percents[b] - percents[a])) {
      if (percents[zone] || (wanted === scene.item && zone === planned)) {
        const rack = this.rack(zone);
        stamp(pen, "outline", middleOf(rack), rack.w - 2, scene.layer.colour);
      }
      const { left, top, right, bottom } = ground.zoneBoxes[zone];
      const [x, far] = [left, right].map((at) => clamp(view.left + at * view.cell, 0, view.width));
      const [y, low] = [top, bottom].map((at) => clamp(view.top + at * view.cell, 0, view.height));
      this.nameZone(zone, percents[zone], { x: x + 2, y: y + 2, w: far - x - 4, h: low - y - 4 });
    }
  }

  /**
   * In the first corner that is free.
   * @param {number} zone
   * @param {number} percent
   * @param {Box} room
   */
  nameZone(zone, percent, room) {
    const { pen, scene } = this;
    const name = scene.data.zones[zone];
    const size = room.w > 130 ? 13 : room.w > 50 ? 11 : 10;
    if (room.h < size + 3) return;
    setFont(pen, size);
    for (const words of percent && !scene.layer.certain ? [`${name} ${percent}%`, name] : [name]) {
      const [w, h] = [pen.measureText(words).width + 6, size + 3];
      const places = CORNERS.map(([dx, dy]) => ({
        x: room.x + dx * (room.w - w),
        y: room.y + dy * (room.h - h),
        w,
        h,
      }));
      const box = w <= room.w && this.take(places);
      if (!box) continue;
      paintBox(pen, box, page.colours.panel, 4);
      write(pen, words, middleOf(box), percent ? page.colours.text : page.colours.dim);
      return;
    }
  }

  /** @param {ReturnType<Labels["placePins"]>} placed */
  drawPins(placed) {
    const { pen } = this;
    setFont(pen, 11);
    for (const { rack, accounts, box } of placed) {
      const [centre, first] = [middleOf(rack), accounts[0].layer];
      if (box) {
        trace(pen, [centre, middleOf(box)], first.colour, 2);
        paintBox(pen, box, first.colour, 5);
        paintBox(pen, around(middleOf(box), box.w - 2, box.h - 2), page.colours.wall, 4);
        accounts.forEach(({ layer, words }, row) => {
          const y = box.y + 2 + PIN_ROW * (row + 0.5);
          stamp(pen, layer.name, [box.x + 11, y], 12, layer.colour);
          write(pen, words, [box.x + 20, y], layer.colour, "left");
        });
      }
      stamp(pen, "square", centre, rack.w + 2, page.colours.wall);
      stamp(pen, first.name, centre, rack.w - 3, first.colour);
    }
  }

  /** The nearest first. @param {Box} rack @param {number} w @param {number} h */
  placesAround(rack, w, h) {
    const [x, y] = middleOf(rack);
    return [5, 24, 48].flatMap((gap) =>
      SIDES.map(([dx, dy]) => ({
        x: clamp(x + dx * ((rack.w + w) / 2 + gap) - w / 2, 0, this.view.width - w),
        y: clamp(y + dy * ((rack.h + h) / 2 + gap) - h / 2, 0, this.view.height - h),
        w,
        h,
      })),
    );
  }

  /** At the edge of the map, towards a robot that is out of sight. @param {Point} robot */
  drawSignpost([x, y]) {
    const { pen, view } = this;
    const turn = Math.round(Math.atan2(y - view.height / 2, x - view.width / 2) / (Math.PI / 4));
    const words = `robot ${this.scene.robot} ${"→↘↓↙←↖↑↗"[(turn + 8) % 8]}`;
    setFont(pen, 11);
    const w = pen.measureText(words).width + 14;
    const box = {
      x: clamp(x - w / 2, 0, view.width - w),
      y: clamp(y - 11, 0, view.height - 22),
      w,
      h: 22,
    };
    this.taken.push(box);
    paintBox(pen, box, page.colours.belief, 11);
    write(pen, words, middleOf(box), page.colours.wall);
  }
}
