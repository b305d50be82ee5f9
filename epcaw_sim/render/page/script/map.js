// The map: the ground, and on it one layer's account of the facts, the route and the robots.

const NUMBERED = 15; // pixels across that a robot needs for its number
const ROOMY = 5; // pixels to a cell, from which robots are drawn large enough for that
const REACH = 10; // pixels by which a click may miss a robot

class WarehouseMap {
  canvas = make("canvas", "map");
  pen = penOf(this.canvas);
  choices = new Memo();
  /** @type {Box[]} where each robot was last drawn */
  places = [];
  followed = 0; // the cell of the robot in view

  /** @param {Episode} episode */
  constructor(episode) {
    this.ground = new Ground(episode);
    this.view = new Viewport(episode.data.width, episode.height);
    this.canvas.setAttribute("role", "img");
    this.canvas.setAttribute("aria-label", "Map of the warehouse");
  }

  /** On the robot, unless the reader has moved away from it. @param {number} factor */
  zoom(factor) {
    this.view.zoom *= factor;
    if (this.view.following) this.view.lookAt(this.followed);
  }

  /** @param {Point} point */
  robotAt([x, y]) {
    const away = this.places
      .map(middleOf)
      .map((centre) => Math.hypot(x - centre[0], y - centre[1]));
    const nearest = away.indexOf(Math.min(...away));
    return away[nearest] <= this.places[nearest].w / 2 + REACH ? nearest : null;
  }

  /** @param {Scene} scene @param {number} choices */
  draw(scene, choices) {
    const { view, pen } = this;
    const robots = scene.episode.robotsAt(scene.row);
    const next = scene.glide ? scene.episode.robotsAt(scene.row + 1) : robots;
    this.followed = robots[scene.robot].cell;
    if (this.choices.changed(choices)) view.following = true;
    view.project();
    view.keepUp(this.followed);
    this.canvas.classList.toggle("zoomed", view.zoom > 1);
    const size = Math.max(view.cell >= ROOMY ? NUMBERED : 7, Math.round(view.cell * 0.94));
    this.places = robots.map(({ cell }, robot) => {
      const [[x, y], [toX, toY]] = [view.centre(cell), view.centre(next[robot].cell)];
      const side = robot === scene.robot ? Math.max(16, size) : size;
      return around([x + (toX - x) * scene.glide, y + (toY - y) * scene.glide], side);
    });

    const shading = scene.shading();
    const legs = scene.eyes.legs.map((node) => scene.episode.cellsFrom(node));
    const centre = middleOf(this.places[scene.robot]);
    cleared(this.canvas, view.width, view.height);
    this.ground.draw(pen, view, shading, scene.layer.colour);
    const furniture = this.drawFurniture(scene);
    this.drawItems(scene);
    this.drawRoute(legs, centre);
    for (const [giver, taker] of scene.moment.handovers) this.drawHandover(giver, taker);
    // Both ends of each move are kept clear, so that a name never hops in the middle of one.
    // Robots that are mere dots pass over the names, which would otherwise never rest.
    const movers = size >= NUMBERED ? [...robots, ...next] : [];
    const cells = [...movers.map(({ cell }) => cell), ...legs.flatMap((leg) => leg.slice(-1))];
    const busy = [...new Set(cells)].map((cell) => around(view.centre(cell), size));
    const route = (legs[0] ?? []).map((cell) => around(view.centre(cell), 4));
    const labels = new Labels(
      pen,
      view,
      scene,
      [...busy, ...furniture, around(centre, size + 8)],
      route,
    );
    if (!view.shows(centre)) labels.drawSignpost(centre);
    const pins = labels.placePins();
    labels.drawZones(this.ground, shading);
    robots.forEach((looks, robot) => robot !== scene.robot && this.drawRobot(robot, looks, false));
    this.drawRobot(scene.robot, robots[scene.robot], true);
    for (const badge of scene.moment.badges) {
      const { x, y, w } = this.places[badge.robot];
      const side = Math.max(13, 0.8 * w);
      stamp(pen, "disc", [x, y - side / 6], side + 3, page.colours.wall);
      stamp(pen, badge.icon, [x, y - side / 6], side, badge.colour);
    }
    labels.drawPins(pins);
  }

  /** Returns the room that it takes. @param {Scene} scene */
  drawFurniture(scene) {
    const { view, pen } = this;
    const size = Math.max(7, view.cell - 2);
    const docks = view.cell >= DETAILED ? this.ground.docks : [];
    const things = [
      ...docks.map((cell) => ({ cell, icon: "dock", colour: page.colours.good })),
      ...scene.fixtures(),
    ];
    const seen = things.filter(({ cell }) => view.shows(view.centre(cell), size));
    for (const thing of seen) stamp(pen, thing.icon, view.centre(thing.cell), size, thing.colour);
    if (scene.eyes.dock !== NONE) {
      stamp(pen, "dock", view.centre(scene.eyes.dock), Math.max(9, size), page.colours.good);
      stamp(pen, "ring", view.centre(scene.eyes.dock), 1.8 * Math.max(9, size), page.colours.good);
    }
    return seen.map(({ cell }) => around(view.centre(cell), size));
  }

  /**
   * Every item, on the rack where the layer has it: hollow if it is not really there.
   * @param {Scene} scene
   */
  drawItems(scene) {
    const { view, pen } = this;
    if (view.cell < DETAILED) return;
    const colour = mix(page.colours.rack, scene.layer.colour, 0.7);
    scene.data.racks.forEach((racks, item) => {
      const { zone, mark } = scene.card(scene.layer, item);
      if (zone === NONE || !view.shows(view.centre(racks[zone]))) return;
      stamp(
        pen,
        mark === WRONG ? "hollow" : "square",
        view.centre(racks[zone]),
        Math.max(4, view.cell * 0.42),
        colour,
      );
    });
  }

  /**
   * A line to the next stop, and dots from there on.
   * @param {number[][]} legs
   * @param {Point} robot
   */
  drawRoute([first = [], ...later], robot) {
    const { view, pen } = this;
    const [width, ink] = [Math.max(2, Math.round(view.cell / 8)), page.colours.text];
    const stride = Math.max(1, Math.round(7 / view.cell));
    for (const leg of later) {
      for (let at = 0; at < leg.length; at += stride)
        stamp(pen, "disc", view.centre(leg[at]), width + 1, ink);
    }
    if (first.length < 2) return;
    trace(pen, [robot, ...first.slice(1).map((cell) => view.centre(cell))], ink, width);
    stamp(pen, "disc", view.centre(first[first.length - 1]), 3 * width, ink);
  }

  /** @param {number} giver @param {number} taker */
  drawHandover(giver, taker) {
    const { pen, places } = this;
    const [[x, y], [toX, toY]] = [middleOf(places[giver]), middleOf(places[taker])];
    const length = Math.hypot(toX - x, toY - y) - places[taker].w / 2 - 2;
    if (length < places[taker].w / 2) return;
    pen.save();
    pen.translate(x, y);
    pen.rotate(Math.atan2(toY - y, toX - x));
    trace(
      pen,
      [
        [0, 0],
        [length - 8, 0],
      ],
      page.colours.ledger,
      2,
    );
    trace(
      pen,
      [
        [length - 10, -4],
        [length, 0],
        [length - 10, 4],
      ],
      page.colours.ledger,
      1,
    );
    pen.fillStyle = pen.strokeStyle;
    pen.fill();
    pen.restore();
  }

  /**
   * @param {number} robot
   * @param {ReturnType<Episode["robotsAt"]>[0]} looks
   * @param {boolean} chosen
   */
  drawRobot(robot, looks, chosen) {
    const { pen } = this;
    const { colours } = page;
    const { x, y, w: size } = this.places[robot];
    const [centre, shape] = [middleOf(this.places[robot]), looks.strong ? "square" : "disc"];
    if (!this.view.shows(centre, size)) return;
    if (looks.scanning)
      stamp(pen, "ring", centre, 2 * size, mix(colours.floor, colours.belief, 0.7));
    if (chosen) stamp(pen, shape, centre, size + 8, colours.belief);
    stamp(pen, shape, centre, size + 2, colours.wall);
    stamp(pen, shape, centre, size > 9 ? size - 2 : size, chosen ? colours.text : colours.dim);
    if (looks.loaded) {
      stamp(pen, "square", [x + 0.95 * size, y + 0.05 * size], size / 2 + 3, colours.wall);
      stamp(pen, "square", [x + 0.95 * size, y + 0.05 * size], size / 2, colours.truth);
    }
    if (size < NUMBERED) return;
    setFont(pen, Math.round(size * [0.66, 0.54, 0.4, 0.3][Math.min(3, `${robot}`.length - 1)]));
    write(pen, `${robot}`, centre, colours.wall);
    const gauge = { x: x + 1, y: y + size, w: size - 2, h: Math.max(3, size / 8) };
    paintBox(pen, gauge, colours.wall);
    paintBox(
      pen,
      { ...gauge, w: (gauge.w * looks.charge) / 100 },
      looks.low ? colours.bad : colours.good,
    );
  }
}
