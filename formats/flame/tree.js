// The stacks, and the tree of boxes that one view makes of them. Nothing here recurses, since a
// stack can be 65,536 frames deep.

/**
 * What flame_html.c writes. The last four are the columns of a table in which each row is followed
 * by its callees. Row 0 is the root, and the rows of depth 1 are threads.
 * @typedef {object} Data
 * @property {string} title
 * @property {string} unit
 * @property {boolean} reverse
 * @property {boolean} byThread
 * @property {boolean} [ofHeap] frames are objects, and the one thread is a stand-in
 * @property {number} idleSamples
 * @property {number} [scaledFrom] the total of the base before it was normalized
 * @property {[key: string, words: string][]} kinds
 * @property {[full: string, brief: string, kind: number][]} names
 * @property {number[]} name
 * @property {number[]} depth
 * @property {number[]} after each row's own weight
 * @property {number[]} [before] the same in the base, if there is one
 */

/** @typedef {{before: number, after: number}} Sides */

/**
 * @typedef {object} View
 * @property {number} thread a row; 0 for all threads
 * @property {boolean} reverse
 * @property {boolean} byThread
 * @property {string} width the side that gives boxes their width: "before", "after" or "both"
 */

const NO_NAME = -1;

class Stacks {
  /** @param {Data} data */
  constructor(data) {
    const count = data.depth.length;
    const path = [0];

    this.name = data.name;
    this.depth = data.depth;
    this.after = data.after;
    this.before = data.before ?? new Float64Array(count);
    this.totalAfter = Float64Array.from(this.after);
    this.totalBefore = Float64Array.from(this.before);
    this.parent = new Uint32Array(count);
    /** The first row that is not under each. */
    this.end = new Uint32Array(count).map((_, row) => row + 1);
    for (let row = 1; row < count; row++) {
      this.parent[row] = path[this.depth[row] - 1];
      path[this.depth[row]] = row;
    }
    for (let row = count - 1; row; row--) {
      const parent = this.parent[row];
      this.totalAfter[parent] += this.totalAfter[row];
      this.totalBefore[parent] += this.totalBefore[row];
      this.end[parent] = Math.max(this.end[parent], this.end[row]);
    }
  }

  /** @param {number} row @param {number[]} [rows] gets the row's callees added */
  callees(row, rows = []) {
    for (let next = row + 1; next < this.end[row]; next = this.end[next]) rows.push(next);
    return rows;
  }

  /** @param {number} row @returns {Sides} */
  total(row) {
    return {before: this.totalBefore[row], after: this.totalAfter[row]};
  }
}

class Box {
  /** @param {number} name @param {Box?} parent */
  constructor(name, parent) {
    this.name = name;
    this.parent = parent;
    /** @type {number} */
    this.depth = parent ? parent.depth + 1 : 0;
    this.before = 0;
    this.after = 0;
    /** In units of weight, like the width. */
    this.start = 0;
    this.width = 0;
    /** @type {Box[]?} null until they are asked for */
    this.children = null;
    /** @type {number[]} until then, the rows of the frames that come next */
    this.next = [];
    /** @type {number[]} and in a reversed tree, the leaf that each of those was reached from */
    this.leaves = [];
  }
}

/** Boxes are made as they are needed: in full, a reversed tree can have many millions. */
class Tree {
  /** @param {Stacks} stacks @param {View} view */
  constructor(stacks, view) {
    const threads = view.thread ? [view.thread] : stacks.callees(0);
    const root = Object.assign(new Box(NO_NAME, null), stacks.total(view.thread));

    this.stacks = stacks;
    this.view = view;
    this.root = root;
    /** The least depth of a row that is shown as a frame. */
    this.topDepth = view.byThread ? 1 : 2;
    root.width = this.widthOf(root);
    if (view.reverse) {
      for (let row = view.thread; row < stacks.end[view.thread]; row++) {
        const weighs = stacks.after[row] || stacks.before[row];
        if (weighs && stacks.depth[row] >= this.topDepth) root.next.push(row);
      }
      root.leaves = root.next;
    } else if (view.byThread) {
      root.next = threads;
    } else {
      for (const thread of threads) stacks.callees(thread, root.next);
    }
  }

  /** @param {Sides} sides */
  widthOf({before, after}) {
    return (this.view.width === 'after' ? 0 : before) + (this.view.width === 'before' ? 0 : after);
  }

  /** @param {Box} box @param {number} row */
  addCallees(box, row) {
    box.before += this.stacks.totalBefore[row];
    box.after += this.stacks.totalAfter[row];
    this.stacks.callees(row, box.next);
  }

  /** @param {Box} box @param {number} row @param {number} leaf */
  addCaller(box, row, leaf) {
    box.before += this.stacks.before[leaf];
    box.after += this.stacks.after[leaf];
    if (this.stacks.depth[row] > this.topDepth) {
      box.next.push(this.stacks.parent[row]);
      box.leaves.push(leaf);
    }
  }

  /** The widest first, and then by name. Some may have no width. @param {Box} box */
  children(box) {
    if (box.children) return box.children;

    /** @type {Map<number, Box>} */
    const byName = new Map();
    for (let i = 0; i < box.next.length; i++) {
      const name = this.stacks.name[box.next[i]];
      let child = byName.get(name);
      if (!child) byName.set(name, child = new Box(name, box));
      if (this.view.reverse) this.addCaller(child, box.next[i], box.leaves[i]);
      else this.addCallees(child, box.next[i]);
    }
    box.next = box.leaves = [];
    box.children = [...byName.values()];
    for (const child of box.children) child.width = this.widthOf(child);
    box.children.sort((a, b) => b.width - a.width || a.name - b.name);

    let start = box.start;
    for (const child of box.children) {
      child.start = start;
      start += child.width;
    }
    return box.children;
  }

  /** The weight of the stacks that end in this box. @param {Box} box @returns {Sides} */
  self(box) {
    let {before, after} = box;
    for (const child of this.children(box)) {
      before -= child.before;
      after -= child.after;
    }
    return {before, after};
  }

  /**
   * The weight of the stacks that hold a wanted name, each counted once however often it does.
   * @param {(name: number) => unknown} wanted
   * @returns {Sides}
   */
  weigh(wanted) {
    const {stacks, view} = this;
    const sum = {before: 0, after: 0};
    for (let row = view.thread; row < stacks.end[view.thread];) {
      if (stacks.depth[row] >= this.topDepth && wanted(stacks.name[row])) {
        sum.before += stacks.totalBefore[row];
        sum.after += stacks.totalAfter[row];
        row = stacks.end[row];
      } else {
        row++;
      }
    }
    return sum;
  }

  /**
   * The outermost boxes with a wanted name, the widest first. Wide boxes are searched before
   * narrow ones, so that in a reversed tree it is slivers that are given up on.
   * @param {(name: number) => unknown} wanted
   */
  find(wanted) {
    /** @type {Box[]} */
    const found = [];
    let budget = this.view.reverse ? 200000 : Infinity;
    let waiting = [this.root];

    for (let least = this.root.width; waiting.length && budget > 0; least /= 4) {
      const open = waiting;
      waiting = [];
      for (let box; (box = open.pop());) {
        if (box.parent && wanted(box.name)) {
          found.push(box);
        } else if (box.width < least) {
          waiting.push(box);
        } else if (budget-- > 0) {
          for (const child of this.children(box)) if (child.width) open.push(child);
        }
      }
    }
    return found.sort((a, b) => b.width - a.width || a.start - b.start);
  }

  /**
   * The box with the same names above it as one of another tree, or else the nearest to that.
   * @param {Box} other
   */
  counterpart(other) {
    const names = [];
    for (let box = other; box.parent; box = box.parent) names.push(box.name);

    let box = this.root;
    for (const name of names.reverse()) {
      const child = this.children(box).find(child => child.name === name && child.width);
      if (!child) break;
      box = child;
    }
    return box;
  }
}
