// The search box: what matches, how much that weighs, and the tour of the matches.

/**
 * A whole name in quotes, a /regular expression/, or else a part of a name in any letter case.
 * @param {string} query @returns {(name: string) => boolean}
 */
function matcher(query) {
  const [, pattern, flags] = /^\/(.+)\/(i?)$/.exec(query) ?? [];
  if (pattern) {
    const expression = new RegExp(pattern, flags);
    return name => expression.test(name);
  }
  if (/^".+"$/.test(query)) return name => name === query.slice(1, -1);

  const part = query.toLowerCase();
  return name => name.toLowerCase().includes(part);
}

/** Empty if no stack of this view matches. @param {Uint8Array} matches */
function matchedShare(matches) {
  const {root} = graph.tree;
  const {before, after} = graph.tree.weigh(name => matches[name]);

  if (!before && !after) return '';
  if (data.before)
    return `Matched ${percent(before, root.before)} before, ${percent(after, root.after)} after`;
  return `Matched ${percent(after, root.after)}: ${exact(after, data.unit)}`;
}

function search() {
  state.tour = graph.matches = null;
  ui.matched.textContent = '';
  try {
    const wanted = ui.search.value && matcher(ui.search.value);
    if (wanted) {
      const matches = Uint8Array.from(data.names, ([full]) => Number(wanted(full)));
      const share = matchedShare(matches);
      ui.matched.textContent = share || 'No match';
      graph.matches = share ? matches : null;
    }
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
    ui.matched.textContent = 'Not a regular expression';
  }
  graph.layOut();
  showStatus();
}

/** @param {string} query */
function searchFor(query) {
  ui.search.value = query;
  search();
}

/** @param {1 | -1} step */
function visitMatch(step) {
  const {matches} = graph;
  if (!matches) return;

  state.tour ??= {boxes: graph.tree.find(name => matches[name]), index: step > 0 ? -1 : 0};

  const {tour} = state;
  const count = tour.boxes.length;
  if (!count) return;
  tour.index = (tour.index + step + count) % count;
  ui.matched.textContent = `${matchedShare(matches)} · ${tour.index + 1} of ${grouped(count)}`;
  jumpTo(tour.boxes[tour.index]);
}
