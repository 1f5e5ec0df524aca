// Drawing. The canvas is only as tall as the window, and stays put while the sheet scrolls.

const ROW = 20;
const PADDING = 4;
const FINEST = 0.3; // pixels; narrower boxes are merged into slivers, and their children left out
const ROUNDING = 1e-6; // pixels; no more than this is the edge of a box that is out of sight
const ZOOM_MS = 160;
const LOOKAHEAD = 128; // rows of a reversed tree that are worked out below the window

/**
 * A box in pixels. The box of a sliver stands for its neighbours too.
 * @typedef {object} Tile
 * @property {Box} box
 * @property {number} x
 * @property {number} width
 * @property {number} [matched] how much of that width the search has matched
 * @property {boolean} [sliver]
 */

class Palette {
  /** @param {Data} data */
  constructor(data) {
    const style = getComputedStyle(document.documentElement);
    const read = (/** @type {string} */ key) => style.getPropertyValue(`--${key}`).trim();

    this.data = data;
    this.kinds = data.kinds.map(([key]) => Palette.shades(read(key)));
    this.grown = Palette.shades(read('grown'));
    this.shrunk = Palette.shades(read('shrunk'));
    this.ink = read('ink');
    this.match = read('match');
  }

  /** 32 colours from one "#rrggbb" to another. @param {string} pair */
  static shades(pair) {
    const [from, to] = pair.split(/\s+/).map(hex => parseInt(hex.slice(1), 16));
    return Array.from({length: 32}, (_, step) => {
      const channels = [16, 8, 0].map(shift =>
        Math.round(((from >> shift & 255) * (31 - step) + (to >> shift & 255) * step) / 31));
      return `rgb(${channels})`;
    });
  }

  /** Full red for what is new, full blue for what is gone. @param {Sides} sides */
  ofChange({before, after}) {
    const kept = Math.min(before, after) / Math.max(before, after);
    const strength = 3 * (1 - kept) / (3 - 2 * kept);
    return (after > before ? this.grown : this.shrunk)[Math.round(31 * strength)];
  }

  /** @param {number} name */
  ofName(name) {
    if (name === NO_NAME) return this.grown[0];
    return this.kinds[this.data.names[name][2]][Math.imul(name, 0x9e3779b1) >>> 27];
  }

  /** @param {Box} box */
  of(box) {
    return this.data.before ? this.ofChange(box) : this.ofName(box.name);
  }
}

class Graph {
  /**
   * @param {Data} data @param {Tree} tree
   * @param {HTMLElement} scroller @param {HTMLElement} sheet @param {HTMLCanvasElement} canvas
   */
  constructor(data, tree, scroller, sheet, canvas) {
    this.data = data;
    this.tree = tree;
    this.scroller = scroller;
    this.sheet = sheet;
    this.canvas = canvas;
    this.context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext('2d'));
    this.palette = new Palette(data);
    this.zoomed = tree.root;
    /** The weight that is in sight: that of `zoomed`, once the zoom has come to rest. */
    this.span = {start: 0, width: tree.root.width};
    this.animation = 0;
    this.pixels = 0;
    /** @type {Tile[][]} by depth */
    this.rows = [[]];
    /** @type {Uint8Array?} by name, during a search */
    this.matches = null;
    this.onDraw = () => {};
  }

  /** @param {Tree} tree @param {Box} zoomed */
  show(tree, zoomed) {
    cancelAnimationFrame(this.animation);
    this.tree = tree;
    this.zoomed = zoomed;
    this.span = {start: zoomed.start, width: zoomed.width};
    this.layOut();
  }

  /** @param {Box} box */
  zoom(box) {
    const from = this.span;
    const began = performance.now();
    const still = matchMedia('(prefers-reduced-motion: reduce)').matches;
    const step = () => {
      const left = Math.max(0, 1 - (performance.now() - began) / ZOOM_MS) ** 3;
      if (still || !left) return this.show(this.tree, box);
      this.span = {
        start: box.start + (from.start - box.start) * left,
        width: box.width + (from.width - box.width) * left,
      };
      this.layOut();
      this.animation = requestAnimationFrame(step);
    };
    cancelAnimationFrame(this.animation);
    this.zoomed = box;
    step();
  }

  /**
   * The part of a box that is in sight; its width is not above 0 if there is none.
   * @param {Box} box @returns {Tile}
   */
  tileOf(box) {
    const scale = this.pixels / (this.span.width || 1);
    const x = Math.max(0, (box.start - this.span.start) * scale);
    const end = Math.min(this.pixels, (box.start + box.width - this.span.start) * scale);
    return {box, x, width: end - x};
  }

  /** @param {Tile[]} row */
  rowUnder(row) {
    const finest = FINEST * this.span.width / this.pixels;
    /** @type {Tile[]} */
    const tiles = [];

    for (const parent of row) {
      /** @type {Tile?} */
      let sliver = null;
      for (const box of parent.sliver ? [] : this.tree.children(parent.box)) {
        const tile = this.tileOf(box);
        if (tile.width < ROUNDING) continue;
        tile.matched = this.matches?.[box.name] ? tile.width : 0;
        if (box.width >= finest) {
          tiles.push(tile);
        } else if (sliver && sliver.width < 1) {
          sliver.width += tile.width;
          if (tile.matched && !sliver.matched) sliver.box = box;
          sliver.matched = (sliver.matched ?? 0) + tile.matched;
        } else {
          tiles.push(sliver = {...tile, sliver: true});
        }
      }
    }
    return tiles;
  }

  /** Starts anew, after a change of zoom, tree, search or size. */
  layOut() {
    this.pixels = this.sheet.clientWidth;
    this.rows = [[{box: this.tree.root, x: 0, width: this.pixels}]];
    this.draw();
  }

  /**
   * Works out the rows down to this depth at least. The last one is empty once all are there.
   * @param {number} depth
   */
  reach(depth) {
    const wanted = this.tree.view.reverse ? depth + LOOKAHEAD : Infinity;
    for (let row; this.rows.length < wanted && (row = this.rows[this.rows.length - 1]).length;)
      this.rows.push(this.rowUnder(row));
    this.sheet.style.height = `${this.rows.length * ROW}px`;
  }

  /** Scrolls until the box is in sight, with some rows under it. @param {Box} box */
  reveal(box) {
    const {scroller} = this;
    const y = box.depth * ROW;
    const room = Math.min(4 * ROW, scroller.clientHeight / 2);

    this.reach(box.depth);
    if (y < scroller.scrollTop || y + room > scroller.scrollTop + scroller.clientHeight)
      scroller.scrollTop = y - scroller.clientHeight / 3;
  }

  /** @param {number} x @param {number} y both in the window */
  boxAt(x, y) {
    const {left, top} = this.sheet.getBoundingClientRect();
    const row = this.rows[Math.floor((y - top) / ROW)];
    return row?.find(tile => x - left >= tile.x && x - left < tile.x + tile.width)?.box ?? null;
  }

  draw() {
    const {canvas, context, scroller} = this;
    const height = scroller.clientHeight;
    const ratio = devicePixelRatio;

    canvas.style.height = `${height}px`;
    canvas.width = Math.round(this.pixels * ratio);
    canvas.height = Math.round(height * ratio);
    this.reach((scroller.scrollTop + height) / ROW);

    const top = Math.round(scroller.scrollTop * ratio) / ratio;
    context.scale(ratio, ratio);
    context.font = '12px system-ui, sans-serif';
    for (let depth = Math.floor(top / ROW); depth * ROW < top + height; depth++)
      for (const tile of this.rows[depth] ?? []) this.drawTile(tile, depth * ROW - top);
    this.onDraw();
  }

  /** @param {Tile} tile @param {number} y */
  drawTile({box, x, width, matched}, y) {
    const {context, palette} = this;
    const snap = (/** @type {number} */ at) => Math.round(at * devicePixelRatio) / devicePixelRatio;
    const faded = !matched && (this.matches || box.depth < this.zoomed.depth);
    const drawn = width > 4 ? snap(x + width) - snap(x) - 1 : snap(x + width) - snap(x);

    context.globalAlpha = matched ? 0.3 + 0.7 * matched / width : faded ? 0.4 : 1;
    // In a comparison the colour is the message, so there a match only stays bright.
    context.fillStyle = matched && !this.data.before ? palette.match : palette.of(box);
    context.fillRect(snap(x), snap(y), matched ? Math.max(drawn, 1) : drawn, snap(ROW - 1));
    if (width < 26) return;
    context.globalAlpha = faded ? 0.75 : 1;
    context.fillStyle = palette.ink;
    context.fillText(this.label(box, width - 2 * PADDING), snap(x) + PADDING, snap(y + ROW - 6));
  }

  /**
   * What does not fit loses its namespace and signature, then its class, and last its own end.
   * @param {Box} box @param {number} room
   */
  label(box, room) {
    if (box.name === NO_NAME) return 'all';

    const [full, brief] = this.data.names[box.name];
    if (this.fits(full, room)) return full;
    if (this.fits(brief, room)) return brief;

    const colon = brief.indexOf(':');
    const member = brief.slice(colon + 1) || brief;
    if (colon > 3 && this.fits(`${brief.slice(0, 3)}…:${member}`, room))
      return this.cut(brief.slice(0, colon), `…:${member}`, room);
    return this.fits(member, room) ? member : this.cut(member, '…', room);
  }

  /**
   * No character is under 2 pixels wide, which spares measuring a very long name.
   * @param {string} text @param {number} room
   */
  fits(text, room) {
    return text.length * 2 <= room && this.context.measureText(text).width <= room;
  }

  /** @param {string} text @param {string} ending @param {number} room */
  cut(text, ending, room) {
    const characters = [...text.slice(0, room)];
    const first = (/** @type {number} */ count) => characters.slice(0, count).join('') + ending;
    let fitting = 0;
    for (let limit = characters.length; fitting < limit;) {
      const count = Math.ceil((fitting + limit) / 2);
      if (this.fits(first(count), room)) fitting = count;
      else limit = count - 1;
    }
    return fitting > 1 ? first(fitting) : '';
  }
}
