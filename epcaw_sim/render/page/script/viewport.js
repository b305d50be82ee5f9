// Which part of the map is in sight, and how large.

const LARGEST_CELL = 56; // pixels

/** @param {Point} centre @param {number} w @param {number} h @returns {Box} */
function around([x, y], w, h = w) {
  return { x: x - w / 2, y: y - h / 2, w, h };
}

/** @param {Box} box @returns {Point} */
function middleOf({ x, y, w, h }) {
  return [x + w / 2, y + h / 2];
}

/** @param {Box} a @param {Box} b */
function overlap(a, b) {
  return a.x < b.x + b.w && b.x < a.x + a.w && a.y < b.y + b.h && b.y < a.y + a.h;
}

class Viewport {
  zoom = 1; // 1 fits the whole map
  x = 0.5; // the middle of the view, as shares of the map's width and height
  y = 0.5;
  following = true; // until the reader moves the view off the robot
  width = 1; // pixels, as are the rest
  height = 1;
  cell = 1;
  left = 0; // where the map's corner falls
  top = 0;

  /** @param {number} columns @param {number} rows */
  constructor(columns, rows) {
    this.columns = columns;
    this.rows = rows;
  }

  /** Also pulls the view back within the map. */
  project() {
    const fit = Math.min(LARGEST_CELL, this.width / this.columns, this.height / this.rows);
    this.zoom = clamp(this.zoom, 1, LARGEST_CELL / fit);
    this.cell = fit * this.zoom;
    const [wide, high] = [this.cell * this.columns, this.cell * this.rows];
    /** @param {number} middle @param {number} seen */
    const keptIn = (middle, seen) => (seen >= 1 ? 0.5 : clamp(middle, seen / 2, 1 - seen / 2));
    this.x = keptIn(this.x, this.width / wide);
    this.y = keptIn(this.y, this.height / high);
    this.left = Math.round(this.width / 2 - this.x * wide);
    this.top = Math.round(this.height / 2 - this.y * high);
  }

  /** @param {number} cell @returns {Point} */
  centre(cell) {
    const [x, y] = [cell % this.columns, Math.floor(cell / this.columns)];
    return [this.left + (x + 0.5) * this.cell, this.top + (y + 0.5) * this.cell];
  }

  /** @param {Point} point */
  shows([x, y], margin = 0) {
    return x >= -margin && y >= -margin && x < this.width + margin && y < this.height + margin;
  }

  /** @param {number} cell */
  lookAt(cell) {
    this.x = ((cell % this.columns) + 0.5) / this.columns;
    this.y = (Math.floor(cell / this.columns) + 0.5) / this.rows;
    this.following = true;
    this.project();
  }

  /** With the robot that is on this cell. @param {number} cell */
  keepUp(cell) {
    if (this.shows(this.centre(cell))) this.following = true;
    else if (this.following) this.lookAt(cell);
  }

  /** Drag the map by so many pixels. @param {number} dx @param {number} dy */
  pan(dx, dy) {
    this.x -= dx / (this.cell * this.columns);
    this.y -= dy / (this.cell * this.rows);
    this.following = false;
    this.project();
  }

  /** The cell under the point stays under it. @param {Point} point @param {number} factor */
  zoomAt([x, y], factor) {
    const [across, down] = [(x - this.left) / this.cell, (y - this.top) / this.cell];
    this.zoom *= factor;
    this.project();
    this.pan(x - this.left - across * this.cell, y - this.top - down * this.cell);
  }
}
