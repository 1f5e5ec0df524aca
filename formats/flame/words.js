// Figures as text. They are written the same in every locale.

/** @param {number} value */
function grouped(value) {
  return value.toLocaleString('en-US');
}

/** @param {number} part @param {number} whole */
function percent(part, whole) {
  const share = whole ? 100 * part / whole : 0;
  return share && share < 0.005 ? '<0.01%' : `${share.toFixed(2)}%`;
}

/** "1,234 samples". @param {number} value @param {string} unit */
function exact(value, unit) {
  return `${grouped(value)} ${value === 1 && unit !== 'ns' ? unit.slice(0, -1) : unit}`;
}

/** "1.23 ms" or "1.20 KiB", or else empty. @param {number} value @param {string} unit */
function rounded(value, unit) {
  const step = unit === 'ns' ? 1000 : 1024;
  const larger = {ns: ['µs', 'ms', 's'], bytes: ['KiB', 'MiB', 'GiB', 'TiB']}[unit] ?? [];
  let text = '';
  for (const name of larger) {
    if (value < step) break;
    value /= step;
    text = `${value.toFixed(value < 10 ? 2 : value < 100 ? 1 : 0)} ${name}`;
  }
  return text;
}

/** "1,234,567 ns (1.23 ms)". @param {number} value @param {string} unit */
function exactAndRounded(value, unit) {
  const rough = rounded(value, unit);
  return exact(value, unit) + (rough && ` (${rough})`);
}

/** ["+5", "+50.00%"]. @param {Sides} sides */
function change({before, after}) {
  if (before === after) return ['0', 'same'];

  const sign = after > before ? '+' : '−';
  const size = Math.abs(after - before);
  return [sign + grouped(size), !before ? 'new' : !after ? 'gone' : sign + percent(size, before)];
}

/** @param {Sides} sides @param {string} unit */
function comparison(sides, unit) {
  const both = `${exact(sides.before, unit)} before, ${grouped(sides.after)} after`;
  return `${both}: ${sides.before === sides.after ? 'no change' : change(sides).join(', ')}`;
}
