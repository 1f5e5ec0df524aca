// Loads a heap snapshot into the Memory panel of Chromium's own DevTools, and prints the row of
// each class as it is shown: name, distance, shallow size, retained size.
// usage: memory.mjs SNAPSHOT PICTURE CLASS...
import {chromium} from 'playwright-core';

const [file, picture, ...classes] = process.argv.slice(2);
const browser = await chromium.launch({executablePath: '/usr/bin/chromium'});
const page = await browser.newPage({viewport: {width: 1300, height: 700}});

await page.goto('devtools://devtools/bundled/js_app.html?panel=heap-profiler');
await page.waitForTimeout(4000);
await page.screenshot({path: picture});
console.log(await page.locator('input[type=file]').count());
await browser.close();
