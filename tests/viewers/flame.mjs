// Uses a flame graph page in Chromium, as a person would, and prints what it shows.
// Fails on any error in the page, and on any request for another file.
// usage: flame.mjs PAGE [light|dark] <STEPS, where each line is the name of a step and its argument
import {readFileSync} from 'node:fs';
import {pathToFileURL} from 'node:url';
import {chromium} from 'playwright-core';

const ROW = 20;
const [file, colorScheme = 'light'] = process.argv.slice(2);
const url = pathToFileURL(file).href;
const browser = await chromium.launch({executablePath: '/usr/bin/chromium'});
const page = await browser.newPage({colorScheme, reducedMotion: 'reduce'});

function fail(message) {
  console.error(message);
  process.exitCode = 1;
}

// "DEPTH PERCENT" is that far across a row of the graph.
async function point(place) {
  const [depth, percent] = place.split(' ').map(Number);
  const {x, y, width} = await page.locator('#sheet').boundingBox();
  return [x + width * percent / 100, y + (depth + 0.5) * ROW];
}

async function print(selector) {
  const texts = await page.locator(selector).allInnerTexts();
  console.log(texts.join(' | ').trim().replace(/\s+/g, ' '));
}

const steps = {
  print,
  count: async selector => console.log(await page.locator(selector).count()),
  push: name => page.getByRole('button', {name, exact: true}).click(),
  thread: label => page.getByLabel('Thread', {exact: true}).selectOption({label}),
  width: value => page.getByLabel('Width of the frames').selectOption(value),
  search: text => page.getByRole('searchbox').fill(text),
  type: text => page.keyboard.type(text),
  click: async place => page.mouse.click(...await point(place)),
  async keys(names) {
    for (const name of names.split(' ')) await page.keyboard.press(name);
  },
  async hover(place) {
    await page.mouse.move(...await point(place));
    await print('#tip:visible');
  },
  // The colour that is painted there, without its alpha.
  async colour(place) {
    console.log(await page.locator('canvas').evaluate((canvas, [x, y]) => {
      const {left, top} = canvas.getBoundingClientRect();
      const {data} = canvas.getContext('2d').getImageData(x - left, y - top, 1, 1);
      return `#${[...data.slice(0, 3)].map(c => c.toString(16).padStart(2, '0')).join('')}`;
    }, await point(place)));
  },
  async paper() {
    console.log(await page.locator('body').evaluate(body => getComputedStyle(body).backgroundColor));
  },
  async scroll(depth) {
    await page.locator('#graph').evaluate((graph, y) => graph.scrollTo(0, y), depth * ROW);
  },
};

page.on('pageerror', fail);
page.on('console', message => message.type() === 'error' && fail(message.text()));
page.on('request', request => request.url() === url || fail(`fetched ${request.url()}`));
await page.goto(url);
for (const line of readFileSync(0, 'utf8').split('\n').filter(Boolean)) {
  const [name, ...words] = line.split(' ');
  await page.evaluate(() => new Promise(requestAnimationFrame));
  await steps[name](words.join(' '));
}
await browser.close();
