// The keyboard. The help in page.html and the manual list these keys.

/**
 * Selects a neighbour of the selected box, and zooms if that is out of sight or too narrow.
 * @param {(from: Box) => Box | null | undefined} pick
 */
function move(pick) {
  const box = pick(state.selected ?? graph.zoomed);
  if (!box?.width) return;
  state.pointer = null;
  if (box.depth < graph.zoomed.depth || graph.tileOf(box).width < FINEST) jumpTo(box);
  select(box);
  graph.reveal(box);
  showHover();
}

/** @param {Box} box @param {1 | -1} step */
function beside(box, step) {
  const row = box.parent && box.depth <= graph.zoomed.depth
    ? graph.tree.children(box.parent)
    : graph.rows[box.depth]?.map(tile => tile.box) ?? [];
  return row[row.indexOf(box) + step];
}

/** @param {(name: string) => unknown} act gets the name under the mouse, else the selected one */
function withName(act) {
  const box = state.hovered ?? state.selected;
  if (box?.parent) act(nameOf(box));
}

/** @param {string} name */
async function copyName(name) {
  try {
    await navigator.clipboard.writeText(name);
    ui.status.textContent = `Copied ${name}`;
  } catch {
    ui.status.textContent = `The browser refused to copy ${name}`;
  }
}

/** @type {Record<string, ((event: KeyboardEvent) => unknown) | undefined>} */
const keys = {
  'arrowup': () => move(box => box.parent),
  'arrowdown': () => move(box => graph.tree.children(box)[0]),
  'arrowleft': () => move(box => beside(box, -1)),
  'arrowright': () => move(box => beside(box, 1)),
  'enter': () => state.selected && zoomTo(state.selected),
  'backspace': () => jumpTo(state.earlierZooms.pop() ?? graph.tree.root, false),
  'escape': () => graph.zoomed.parent || state.selected ? resetZoom() : searchFor(''),
  '/': () => (ui.search.focus(), ui.search.select()),
  'n': event => visitMatch(event.shiftKey ? -1 : 1),
  's': () => withName(name => searchFor(`"${name}"`)),
  'c': () => withName(copyName),
  'r': () => ui.reverse.click(),
  't': () => ui.byThread.click(),
  'd': () => ui.theme.click(),
  '?': () => ui.showHelp.click(),
};

/** @param {KeyboardEvent} event */
function onKey(event) {
  const {target} = event;
  let key = event.key.toLowerCase();

  if (ui.help.open || event.isComposing) return;
  if (event.ctrlKey || event.metaKey || event.altKey) {
    // The browser's own search cannot see into a canvas.
    if (key !== 'f' || event.altKey) return;
    key = '/';
  } else if (target === ui.search) {
    if (key === 'escape') ui.graph.focus();
    else if (key === 'enter') key = 'n';
    else return;
  } else if (target instanceof HTMLSelectElement && key !== '/' && key !== 'escape') {
    return;
  } else if (target instanceof HTMLButtonElement && key === 'enter') {
    return;
  }
  if (!keys[key]) return;
  event.preventDefault();
  if (key.startsWith('arrow')) ui.graph.focus();
  if (target === ui.search && key === 'escape') searchFor('');
  else keys[key]?.(event);
}
