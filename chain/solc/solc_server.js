// Keeps npm's solc loaded: a line of standard JSON in, a line out, until the input ends.
// Its argument is a file beside the node_modules that holds the compiler.
"use strict";

const solc = require("module").createRequire(process.argv[1])("solc");

require("readline")
  .createInterface({ input: process.stdin })
  .on("line", (line) => {
    const request = JSON.parse(line);
    // solc-js puts its input on a stack of about 1 MB, and the answers of its callback on the heap.
    const texts = new Map();
    for (const source of Object.values(request.sources)) {
      source.urls = [`memory:${texts.size}`];
      texts.set(source.urls[0], source.content);
      delete source.content;
    }
    const read = (name) =>
      texts.has(name) ? { contents: texts.get(name) } : { error: "File not found." };
    process.stdout.write(`${solc.compile(JSON.stringify(request), { import: read })}\n`);
  });
