// Loads a file into speedscope and saves what it understood, in its own format.
// Fails if the import warns. usage: speedscope.mjs INPUT OUTPUT
import {chromium} from 'playwright-core';

const [input, output] = process.argv.slice(2);
const browser = await chromium.launch({
  executablePath: '/usr/bin/chromium',
  args: ['--enable-unsafe-swiftshader'],
});
const page = await browser.newPage();
page.on('console', message => {
  if (/Tried to|still open|Failed/.test(message.text())) {
    console.error(message.text());
    process.exitCode = 1;
  }
});
await page.goto(new URL('node_modules/speedscope/dist/release/index.html', import.meta.url).href);
await page.setInputFiles('input[type=file]', input);
await page.waitForFunction(() => document.title !== 'speedscope', null, {timeout: 120000});
const download = page.waitForEvent('download');
await page.keyboard.press('Control+s');
await (await download).saveAs(output);
await browser.close();
