// Unpacks what render/page/storage.py has packed, and looks things up in it.

const NONE = -1;
const RIGHT = 1;
const WRONG = 2;

/** @type {PageData} */
let page;

/** @param {string} text base 64 of a zlib stream */
async function inflate(text) {
  const binary = atob(text);
  const bytes = new Uint8Array(binary.length);
  for (let at = 0; at < bytes.length; at++) bytes[at] = binary.charCodeAt(at);
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new Uint8Array(await new Response(stream).arrayBuffer());
}

/**
 * Numbers that are stored as all their lowest bytes, then all their second bytes, and so on.
 * @param {Uint8Array} bytes
 * @param {number} size of each, in bytes
 */
function fromPlanes(bytes, size) {
  if (size === 1) return bytes.slice();
  const numbers = new Int32Array(bytes.length / size);
  for (let plane = 0, from = 0; plane < size; plane++) {
    for (let at = 0; at < numbers.length; at++) numbers[at] |= bytes[from++] << (8 * plane);
  }
  return numbers;
}

/** @param {number[]} differences */
function runningSums(differences) {
  let sum = 0;
  return differences.map((difference) => (sum += difference));
}

/**
 * How many of a list, which is in order of step, have happened by a step.
 * @param {{step: number}[]} list
 * @param {number} step
 */
function countUpTo(list, step) {
  let [low, high] = [0, list.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (list[middle].step <= step) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** An array that changes from step to step. It is moved in time by making or undoing changes. */
class Track {
  /** @param {PackedTrack} packed */
  constructor(packed) {
    this.packed = packed;
    this.values = new (packed.bytes === 1 ? Uint8Array : Int32Array)(packed.width);
    /** @type {{places: ArrayLike<number>, changes: ArrayLike<number>}[]} */
    this.rows = [];
    this.row = -1;
  }

  async load() {
    const { width, bytes, blocks } = this.packed;
    for (const [rows, text] of blocks.splice(0)) {
      const data = await inflate(text);
      const count = data.length / (4 + bytes);
      const places = fromPlanes(data.subarray(0, 4 * count), 4);
      const changes = fromPlanes(data.subarray(4 * count), bytes);
      for (let row = 0, end = 0, place = 0; row < rows; row++) {
        const start = end;
        for (; end < count && place + places[end] < (row + 1) * width; end++) {
          place += places[end];
          places[end] = place - row * width;
        }
        this.rows.push({
          places: places.subarray(start, end),
          changes: changes.subarray(start, end),
        });
      }
    }
  }

  /** @param {number} row the result holds until the next call */
  at(row) {
    while (this.row < row) this.change(++this.row, 1);
    while (this.row > row) this.change(this.row--, -1);
    return this.values;
  }

  /** @param {number} row @param {number} sign */
  change(row, sign) {
    const { places, changes } = this.rows[row];
    for (let at = 0; at < places.length; at++) this.values[places[at]] += sign * changes[at];
  }
}

/** @template T */
class Records {
  /** @param {PackedRecords} packed */
  constructor(packed) {
    this.fields = packed.fields;
    this.track = new Track(packed.track);
  }

  /** @param {number} row @param {number} index */
  at(row, index) {
    const numbers = this.track.at(row).subarray(index * this.fields.length);
    const entries = this.fields.map(([name, values], field) => [name, values[numbers[field]]]);
    return /** @type {T} */ (Object.fromEntries(entries));
  }
}

class Episode {
  /** @param {EpisodeData} data */
  constructor(data) {
    this.data = data;
    this.height = data.terrain.length / data.width;
    /** @type {Records<Moment>} */
    this.moments = new Records(data.moments);
    /** @type {Records<Eyes>} */
    this.eyes = new Records(data.eyes);
    this.robots = new Track(data.robots);
    this.chances = new Track(data.chances);
    this.accounts = new Track(data.accounts);
    this.fixtures = new Track(data.fixtureValues);
    this.nodeCells = runningSums(data.routes.cells);
    this.nextNodes = runningSums(data.routes.next);
  }

  async load() {
    const tracks = [this.robots, this.chances, this.accounts, this.fixtures];
    await Promise.all([this.moments.track, this.eyes.track, ...tracks].map((each) => each.load()));
    return this;
  }

  /** @param {number} row */
  robotsAt(row) {
    const numbers = this.robots.at(row);
    return this.data.strong.map((strong, robot) => {
      const [cell, charge, low, loaded, scanning] = numbers.subarray(5 * robot, 5 * robot + 5);
      return { strong, cell, charge, low, loaded, scanning };
    });
  }

  /** The cells of a route, from one of its nodes. @param {number} node */
  cellsFrom(node) {
    const cells = [];
    for (; node !== NONE; node = this.nextNodes[node]) cells.push(this.nodeCells[node]);
    return cells;
  }
}

/** One step of an episode, as the reader has chosen to see it. */
class Scene {
  /** @param {Episode} episode @param {Player} player */
  constructor(episode, player) {
    const data = (this.data = episode.data);
    this.episode = episode;
    this.step = Math.min(player.step, data.last);
    this.glide = this.step < data.last ? player.position - this.step : 0;
    this.row = this.step - data.first;
    this.moment = episode.moments.at(this.row, 0);
    this.chosen = player.robot !== null;
    this.robot = Math.min(player.robot ?? this.moment.followed, data.strong.length - 1);
    this.eyes = episode.eyes.at(this.row, this.robot);
    const asked = player.item !== null && player.item < data.items.length ? player.item : null;
    this.item = asked ?? this.eyes.item;
    this.headline = asked === null ? this.eyes.headline : data.questions[asked];
    this.layer = data.layers.find((layer) => layer.name === player.layer) ?? data.layers[0];
    const jumped = data.failures.find((failure) => failure === player.failure);
    const { diagnosis, explained } = jumped ?? (this.chosen ? this.eyes : this.moment);
    this.diagnosis = diagnosis;
    /** @type {Failure | undefined} the one that the diagnosis is of */
    this.explained = data.failures[explained ?? NONE];
  }

  /** Which of the tracks' accounts is a layer's. @param {Layer} layer */
  accountOf(layer) {
    const earlier = this.data.layers.slice(0, this.data.layers.indexOf(layer));
    return earlier.reduce(
      (sum, each) => sum + each.titles.length,
      this.robot % layer.titles.length,
    );
  }

  /** @param {Layer} layer @param {number} item */
  card(layer, item = this.item) {
    const at = 3 * (this.accountOf(layer) * this.data.items.length + item);
    const [place, mark, code] = this.episode.accounts.at(this.row).subarray(at, at + 3);
    const [detail, pin] = layer.details[code];
    const zone = place >= 0 && place < this.data.zones.length ? place : NONE;
    const title = layer.titles[this.robot % layer.titles.length];
    return { title, place: this.data.places[place], detail, mark, zone, pin };
  }

  /** The percent chance that the item is in each zone, by the layer on the map. */
  shading() {
    const { zones, items } = this.data;
    const chances = this.episode.chances.at(this.row);
    const first = this.accountOf(this.layer) * zones.length;
    return zones.map((_, zone) => chances[(first + zone) * items.length + this.item]);
  }

  /** Gates and chargers, as the layer on the map has them. */
  fixtures() {
    const first = this.accountOf(this.layer) * this.data.fixtures.length;
    const values = this.episode.fixtures.at(this.row);
    return this.data.fixtures.map(({ cell, looks }, at) => ({
      cell,
      ...looks[values[first + at]],
    }));
  }
}
