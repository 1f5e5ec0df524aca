// Loads Trace Event JSON into the trace engine of Chrome's DevTools and prints what it understood:
// a JSON line for each slice and instant. Fails if the engine warns or can place one nowhere.
// usage: devtools.mjs INPUT
import {analyzeTrace} from '@paulirish/trace_engine/analyze-trace.mjs';

function complain(...words) {
  process.stderr.write(words.join(' ') + '\n');
  process.exitCode = 1;
}

console.warn = console.error = complain;
const renderer = (await analyzeTrace(process.argv[2])).parsedTrace.data.Renderer;
for (const {threads} of renderer.processes.values()) {
  for (const thread of threads.values()) {
    for (const entry of thread.entries) {
      const path = [];
      for (let node = renderer.entryToNode.get(entry); node; node = node.parent)
        path.unshift(node.entry.name);
      if (!path.length)
        complain('not in the tree:', entry.name, entry.ts);
      console.log(JSON.stringify({track: thread.name, instant: entry.ph === 'I', path}));
    }
  }
}
