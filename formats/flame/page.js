// The controls and the tooltip. Names reach the page only as text nodes.

/** @template {HTMLElement} T @param {string} id @param {new () => T} type @returns {T} */
function element(id, type) {
  const found = document.getElementById(id);
  if (found instanceof type) return found;
  throw new Error(`the page has no ${id}`);
}

/** @param {string} tag @param {(string | Node)[]} content */
function make(tag, ...content) {
  const made = document.createElement(tag);
  made.append(...content);
  return made;
}

const ui = {
  title: element('title', HTMLElement),
  summary: element('summary', HTMLElement),
  search: element('search', HTMLInputElement),
  matched: element('matched', HTMLElement),
  thread: element('thread', HTMLSelectElement),
  width: element('width', HTMLSelectElement),
  byThread: element('by-thread', HTMLButtonElement),
  reverse: element('reverse', HTMLButtonElement),
  reset: element('reset', HTMLButtonElement),
  legend: element('legend', HTMLElement),
  theme: element('theme', HTMLButtonElement),
  showHelp: element('show-help', HTMLButtonElement),
  help: element('help', HTMLDialogElement),
  graph: element('graph', HTMLElement),
  sheet: element('sheet', HTMLElement),
  canvas: element('canvas', HTMLCanvasElement),
  hovered: element('hovered', HTMLElement),
  selected: element('selected', HTMLElement),
  status: element('status', HTMLElement),
  tip: element('tip', HTMLElement),
};

/** @type {Data} */
const data = JSON.parse(element('data', HTMLElement).textContent ?? '');
const stacks = new Stacks(data);
const firstView = {thread: 0, reverse: data.reverse, byThread: data.byThread, width: 'both'};
const graph = new Graph(data, new Tree(stacks, firstView), ui.graph, ui.sheet, ui.canvas);

const state = {
  /** @type {{x: number, y: number}?} while the mouse is over the graph */
  pointer: null,
  /** @type {Box?} */
  hovered: null,
  /** @type {Box?} */
  selected: null,
  /** @type {Box[]} */
  earlierZooms: [],
  /** @type {{boxes: Box[], index: number}?} once the matches are being stepped through */
  tour: null,
};

/** @param {Box} box */
function nameOf(box) {
  return box.name === NO_NAME ? 'all' : data.names[box.name][0];
}

/** @param {string} colour */
function swatch(colour) {
  const square = make('span');
  square.className = 'swatch';
  square.style.background = colour;
  return square;
}

/** The tooltip's table. @param {Box} box @returns {string[][]} */
function figuresOf(box) {
  const {tree, zoomed} = graph;
  /** @type {(words: string, sides: Sides) => string[]} */
  const row = (words, sides) => data.before
    ? [words, grouped(sides.before), grouped(sides.after), ...change(sides)]
    : [words, exact(sides.after, data.unit), rounded(sides.after, data.unit),
       percent(sides.after, tree.root.after)];
  const rows = data.before ? [[data.unit, 'Before', 'After', 'Change', '']] : [];

  if (tree.view.reverse && box.parent) rows.push(row(box.depth > 1 ? 'From here' : 'Self', box));
  else rows.push(row('Total', box));
  if (!box.parent) return rows;
  if (!tree.view.reverse) rows.push(row('Self', tree.self(box)));

  const everywhere = tree.weigh(name => name === box.name);
  if (everywhere.after !== box.after || everywhere.before !== box.before)
    rows.push(row('In all stacks', everywhere));
  if (zoomed.parent && box.depth > zoomed.depth && !data.before)
    rows.push(['Of the zoom', '', '', percent(box.after, zoomed.after)]);
  return rows;
}

/** @param {Box} box */
function fillTip(box) {
  const kind = box.parent ? data.kinds[data.names[box.name][2]][1] : 'Every stack in this view';
  const rows = figuresOf(box).map(([words, ...cells]) =>
    make('tr', make('th', words), ...cells.map(cell => make('td', cell))));

  ui.tip.replaceChildren(make('b', nameOf(box)), make('p', swatch(graph.palette.of(box)), kind),
                         make('table', ...rows));
}

/** @param {Sides} sides */
function describe(sides) {
  return data.before ? comparison(sides, data.unit) : exactAndRounded(sides.after, data.unit);
}

function hint() {
  if (graph.matches) return 'Enter in the search box, or N, zooms to each match in turn.';

  const [inward, outward] = data.ofHeap ?
    ['those that it alone keeps alive', 'those that retain it'] :
    ['those that it calls', 'its callers'];
  const under = graph.tree.view.reverse ? outward : inward;
  return `Under each frame are ${under}. Click one to zoom, or press ? for the keys.`;
}

function showStatus() {
  const box = state.selected;
  const share = box && !data.before ? `, ${percent(box.after, graph.tree.root.after)}` : '';
  ui.status.textContent = box ? `${describe(box)}${share} · ${nameOf(box)}` : hint();
}

/** @param {HTMLElement} outline @param {Box?} box */
function placeOutline(outline, box) {
  const tile = box && graph.tileOf(box);
  outline.hidden = !tile || tile.width <= 0;
  if (!box || !tile) return;
  Object.assign(outline.style, {
    left: `${Math.round(tile.x)}px`,
    top: `${box.depth * ROW}px`,
    width: `${Math.max(2, Math.round(tile.x + tile.width) - Math.round(tile.x) - 1)}px`,
    height: `${ROW - 1}px`,
  });
}

/** Also after a zoom or a scroll, which bring another box under the mouse. */
function showHover() {
  const {pointer} = state;
  const box = pointer && graph.boxAt(pointer.x, pointer.y);

  if (box && box !== state.hovered) fillTip(box);
  state.hovered = box;
  ui.tip.hidden = !box;
  ui.canvas.style.cursor = box ? 'pointer' : '';
  placeOutline(ui.hovered, box);
  if (!pointer || !box) return;

  const {offsetWidth: width, offsetHeight: height} = ui.tip;
  const x = Math.max(8, Math.min(pointer.x + 14, innerWidth - width - 8));
  const y = pointer.y + 20 + height < innerHeight ? pointer.y + 20 : pointer.y - 14 - height;
  ui.tip.style.transform = `translate(${Math.round(x)}px, ${Math.round(Math.max(0, y))}px)`;
}

/** @param {Box?} box */
function select(box) {
  state.selected = box;
  placeOutline(ui.selected, box);
  showStatus();
}

/** @param {Box} box @param {boolean} [remember] whether Backspace should come back */
function zoomTo(box, remember = true) {
  if (remember && box !== graph.zoomed) state.earlierZooms.push(graph.zoomed);
  state.hovered = null;
  graph.zoom(box);
  select(box.parent && box);
}

/** For a box that may be anywhere. @param {Box} box @param {boolean} [remember] */
function jumpTo(box, remember = true) {
  zoomTo(box, remember);
  graph.show(graph.tree, box);
  graph.reveal(box);
}

function resetZoom() {
  state.earlierZooms = [];
  zoomTo(graph.tree.root, false);
  ui.graph.scrollTop = 0;
}

/** The kinds in this view, each with its share of the leaves unless one has them all. */
function keysOfKinds() {
  const {view, root, topDepth} = graph.tree;
  /** @type {number[]} with holes for the kinds that are not there */
  const self = [];

  for (let row = view.thread; row < stacks.end[view.thread]; row++) {
    if (stacks.depth[row] < topDepth) continue;
    const kind = data.names[stacks.name[row]][2];
    self[kind] = (self[kind] ?? 0) + stacks.after[row];
  }
  return self.flatMap((weight, kind) => {
    const share = weight && weight < root.after ? ` ${percent(weight, root.after)}` : '';
    const key = make('li', swatch(graph.palette.kinds[kind][16]), data.kinds[kind][1] + share);
    key.title = `${exact(weight, data.unit)} in stacks that end in such a frame`;
    return key;
  });
}

function keysOfChanges() {
  const changes = {Gone: [1, 0], Halved: [2, 1], Same: [1, 1], Doubled: [1, 2], New: [0, 1]};
  return Object.entries(changes).map(([words, [before, after]]) =>
    make('li', swatch(graph.palette.ofChange({before, after})), words));
}

function showLegend() {
  ui.legend.replaceChildren(...data.before ? keysOfChanges() : keysOfKinds());
}

/** A program that embeds Mono can spend most of its time outside it, which looks like a fault. */
function remarkOnNative() {
  const {root, view} = graph.tree;
  let bare = 0;

  for (let row = view.thread; row < stacks.end[view.thread]; row++) {
    if (stacks.depth[row] === 2 && data.kinds[data.names[stacks.name[row]][2]][0] === 'native')
      bare += stacks.after[row];
  }
  return bare > root.after / 10 ? `; ${percent(bare, root.after)} have no managed frame` : '';
}

function showSummary() {
  const {root, view} = graph.tree;
  let text = describe(root);

  if (data.scaledFrom && !view.thread)
    text = `${exact(root.after, data.unit)}, and a base scaled from ${grouped(data.scaledFrom)}`;
  if (data.idleSamples && !view.thread && !data.before)
    text += `, leaving out ${grouped(data.idleSamples)} idle`;
  if (!data.before) text += remarkOnNative();
  ui.summary.textContent = ui.summary.title = text;
}

/** The zoom is kept as far as the new tree has it. @param {Partial<View>} changes */
function changeView(changes) {
  const view = {...graph.tree.view, ...changes};
  const tree = new Tree(stacks, view);
  const zoomed = 'reverse' in changes ? tree.root : tree.counterpart(graph.zoomed);

  state.earlierZooms = [];
  ui.reverse.setAttribute('aria-pressed', String(view.reverse));
  ui.byThread.setAttribute('aria-pressed', String(view.byThread));
  ui.graph.scrollTop = 0;
  graph.show(tree, zoomed);
  graph.reveal(zoomed);
  select(zoomed.parent && zoomed);
  showSummary();
  showLegend();
  search();
}

/** @param {boolean} dark */
function setTheme(dark) {
  document.documentElement.classList.toggle('dark', dark);
  ui.theme.setAttribute('aria-pressed', String(dark));
  graph.palette = new Palette(data);
  state.hovered = null;
  showLegend();
  graph.draw();
}

function listThreads() {
  const weight = (/** @type {number} */ row) => graph.tree.widthOf(stacks.total(row));
  const threads = stacks.callees(0).sort((a, b) => weight(b) - weight(a));

  ui.thread.hidden = ui.byThread.hidden = ui.byThread.disabled = Boolean(data.ofHeap);
  ui.thread.add(new Option(`All threads (${grouped(threads.length)})`, '0'));
  for (const row of threads) {
    const name = data.names[stacks.name[row]][0].replace(/^\[(.+)\]$/, '$1');
    const total = stacks.total(row);
    const share = data.before ? change(total)[1] : percent(total.after, stacks.totalAfter[0]);
    ui.thread.add(new Option(`${name} (${share})`, String(row)));
  }
}

function listen() {
  const systemDark = matchMedia('(prefers-color-scheme: dark)');

  ui.canvas.onpointermove = event => {
    state.pointer = {x: event.clientX, y: event.clientY};
    showHover();
  };
  ui.canvas.onpointerleave = () => {
    state.pointer = null;
    showHover();
  };
  ui.canvas.onclick = event => {
    const box = graph.boxAt(event.clientX, event.clientY);
    if (box) zoomTo(box);
  };
  ui.graph.onscroll = () => graph.draw();
  ui.search.oninput = search;
  ui.thread.onchange = () => changeView({thread: Number(ui.thread.value)});
  ui.width.onchange = () => changeView({width: ui.width.value});
  ui.reverse.onclick = () => changeView({reverse: !graph.tree.view.reverse});
  ui.byThread.onclick = () => changeView({byThread: !graph.tree.view.byThread});
  ui.reset.onclick = resetZoom;
  ui.theme.onclick = () => setTheme(!document.documentElement.classList.contains('dark'));
  ui.showHelp.onclick = () => ui.help.showModal();
  document.onkeydown = onKey;
  systemDark.onchange = () => setTheme(systemDark.matches);
  new ResizeObserver(() => graph.layOut()).observe(ui.graph);
  graph.onDraw = () => {
    ui.reset.disabled = !graph.zoomed.parent;
    placeOutline(ui.selected, state.selected);
    showHover();
  };
  setTheme(systemDark.matches);
}

ui.title.textContent = data.title;
document.title = `${data.title} · flame graph`;
ui.width.hidden = !data.before;
listThreads();
listen();
changeView({});
ui.graph.focus();
