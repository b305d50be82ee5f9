// Elements, colours, icons and canvases. Words reach the document only as text nodes.

/** @typedef {Node | string | false | null} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} classes
 * @param {Child[]} children
 */
function make(tag, classes = "", ...children) {
  const element = document.createElement(tag);
  if (classes) element.className = classes;
  fill(element, children);
  return element;
}

/** @param {Element} element @param {Child[]} children */
function fill(element, children) {
  element.replaceChildren(...children.filter((child) => child !== false && child !== null));
}

/**
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} kind
 */
function byId(id, kind) {
  const element = document.getElementById(id);
  if (!(element instanceof kind)) throw new Error(`The page has no ${id}.`);
  return element;
}

/** @param {string} words @param {string} label @param {() => void} act */
function button(words, label, act) {
  const element = make("button", "", words);
  element.title = label;
  element.setAttribute("aria-label", label);
  element.addEventListener("click", act);
  return element;
}

/** @param {Colour} colour */
function css(colour) {
  return `rgb(${colour.join(" ")})`;
}

/** @param {Colour} under @param {Colour} over @param {number} share */
function mix(under, over, share) {
  return under.map((part, at) => Math.round(part + (over[at] - part) * clamp(share, 0, 1)));
}

/** @param {number} value @param {number} least @param {number} most */
function clamp(value, least, most) {
  return Math.min(most, Math.max(least, value));
}

/** @template {HTMLElement} T @param {T} element @param {Colour} colour */
function tinted(element, colour) {
  element.style.color = css(colour);
  return element;
}

/** Tells whether the things that a drawing is made from are those of the last time. */
class Memo {
  /** @type {unknown[] | null} */
  last = null;

  /** @param {unknown[]} inputs */
  changed(...inputs) {
    const last = this.last;
    this.last = inputs;
    return last?.length !== inputs.length || inputs.some((input, at) => input !== last[at]);
  }
}

/** @param {HTMLCanvasElement} canvas */
function penOf(canvas) {
  const pen = canvas.getContext("2d");
  if (!pen) throw new Error("This browser has no canvas.");
  return pen;
}

/**
 * A blank canvas, as sharp as the screen, on which one unit is a pixel of the layout.
 * @param {HTMLCanvasElement} canvas @param {number} width @param {number} height
 */
function cleared(canvas, width, height) {
  const [across, down] = [width, height].map((side) =>
    Math.max(1, Math.round(side * devicePixelRatio)),
  );
  if (canvas.width !== across || canvas.height !== down)
    [canvas.width, canvas.height] = [across, down];
  const pen = penOf(canvas);
  pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  pen.clearRect(0, 0, width, height);
  return pen;
}

/** @type {Map<string, HTMLCanvasElement>} */
const sprites = new Map();
/** @type {Map<string, string>} */
const spriteAddresses = new Map();

/** @param {string} name @param {number} side in the screen's pixels @param {Colour} colour */
function sprite(name, side, colour) {
  const key = `${name} ${side} ${colour}`;
  let canvas = sprites.get(key);
  if (canvas) return canvas;
  sprites.set(key, (canvas = make("canvas")));
  canvas.width = canvas.height = side;
  const pen = penOf(canvas);
  pen.scale(side, side);
  for (const { form, numbers, ink } of Object.hasOwn(page.icons, name)
    ? page.icons[name]
    : page.icons.hollow) {
    pen.globalCompositeOperation = ink[3] === 0 ? "destination-out" : "source-over";
    pen.fillStyle = css(ink.length ? ink.slice(0, 3) : colour);
    pen.beginPath();
    if (form === "box") pen.roundRect(numbers[0], numbers[1], numbers[2], numbers[3], numbers[4]);
    else if (form === "disc") {
      pen.arc(0.5, 0.5, numbers[0], 0, 2 * Math.PI);
      if (numbers[1]) pen.arc(0.5, 0.5, numbers[0] - numbers[1], 2 * Math.PI, 0, true);
    } else for (let at = 0; at < numbers.length; at += 2) pen.lineTo(numbers[at], numbers[at + 1]);
    pen.fill();
  }
  return canvas;
}

/**
 * @param {CanvasRenderingContext2D} pen @param {string} name @param {Point} centre
 * @param {number} size @param {Colour} colour
 */
function stamp(pen, name, [x, y], size, colour) {
  const side = Math.max(1, Math.round(size * devicePixelRatio));
  const [left, top] = [x, y].map(
    (at) => Math.round(at * devicePixelRatio - side / 2) / devicePixelRatio,
  );
  pen.drawImage(
    sprite(name, side, colour),
    left,
    top,
    side / devicePixelRatio,
    side / devicePixelRatio,
  );
}

/** An icon among words. @param {string} name @param {Colour} colour */
function icon(name, colour, size = 12, meaning = "") {
  const key = `${name} ${colour}`;
  const address = spriteAddresses.get(key) ?? sprite(name, 48, colour).toDataURL();
  spriteAddresses.set(key, address);
  return Object.assign(new Image(size, size), { src: address, alt: meaning });
}

/** A tick or a cross. @param {boolean} good */
function verdict(good, size = 12) {
  const { colours } = page;
  return good
    ? icon("tick", colours.good, size, "right")
    : icon("cross", colours.bad, size, "wrong");
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {Point[]} points
 * @param {Colour} colour
 * @param {number} width
 */
function trace(pen, points, colour, width) {
  pen.beginPath();
  for (const [x, y] of points) pen.lineTo(x, y);
  Object.assign(pen, { strokeStyle: css(colour), lineWidth: width, lineJoin: "round" });
  pen.stroke();
}

/** @param {CanvasRenderingContext2D} pen @param {Box} box @param {Colour} colour */
function paintBox(pen, { x, y, w, h }, colour, radius = 0) {
  pen.beginPath();
  pen.roundRect(x, y, w, h, radius);
  pen.fillStyle = css(colour);
  pen.fill();
}

/** @param {CanvasRenderingContext2D} pen @param {number} size */
function setFont(pen, size, weight = "bold ") {
  const font = `${weight}${size}px system-ui, sans-serif`;
  if (pen.font !== font) pen.font = font; // which is slow to set
}

/**
 * @param {CanvasRenderingContext2D} pen @param {string} words @param {Point} at
 * @param {Colour} colour @param {CanvasTextAlign} align
 */
function write(pen, words, [x, y], colour, align = "center") {
  Object.assign(pen, { fillStyle: css(colour), textAlign: align, textBaseline: "middle" });
  pen.fillText(words, x, y + 0.5);
}
