// Loads a heap snapshot into the Memory panel of Chromium's own DevTools. Prints as JSON a
// class's row and the retainer of its first object as they are shown, and the exact figures behind
// every row. Fails on any error in the panel.
// usage: memory.mjs SNAPSHOT CLASS
import {chromium} from 'playwright-core';

const [file, name] = process.argv.slice(2);
const browser = await chromium.launch({executablePath: '/usr/bin/chromium'});
const page = await browser.newPage({viewport: {width: 1300, height: 700}});
const plain = text => text.trim().replace(/\s+/g, ' ');

page.on('pageerror', error => {
  console.error(error);
  process.exitCode = 1;
});
await page.goto('devtools://devtools/bundled/js_app.html?panel=heap-profiler');
await page.getByRole('button', {name: 'Load profile'}).first().waitFor();
await page.setInputFiles('input[type=file]', file);
// The snapshot gets its size in the sidebar once it is loaded.
await page.getByRole('treeitem').filter({hasText: /\d\s*.?B/}).click();

const rows = '.data-grid-data-grid-node';
const row = page.locator(rows, {hasText: name}).first();
await row.click();
const shown = plain(await row.innerText());
const classes = await page.evaluate(async () => {
  const {HeapProfilerPanel} = await import('./panels/profiler/profiler.js');
  const {dataGrid} = HeapProfilerPanel.HeapProfilerPanel.instance().visibleView;
  return dataGrid.topLevelNodes().map(node =>
    ({class: node.name, count: node.count, bytes: node.shallowSize, retained_bytes: node.retainedSize}));
});

await page.keyboard.press('ArrowRight');
await page.locator(rows, {hasText: name}).filter({hasText: '@'}).first().click({position: {x: 600, y: 5}});
const retainer = plain(await page.locator(`.retaining-paths-view ${rows} td`).first().innerText());
console.log(JSON.stringify({shown, retainer, classes}));
await browser.close();
