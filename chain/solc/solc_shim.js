#!/usr/bin/env node
// Gives npm's solc the part of native solc's command line that build tools use.
// It is copied beside the node_modules that holds the compiler, and run from there.
"use strict";

const fs = require("fs");
const path = require("path");

function fail(message) {
  fs.writeSync(2, `solc: ${message}\n`);
  process.exit(1);
}

function parseArguments(argv) {
  const options = { basePath: ".", includePaths: [], allowPaths: [] };
  const queue = [...argv];
  while (queue.length > 0) {
    const argument = queue.shift();
    const [, flag, attached] = /^(--[^=]+)=(.*)$/s.exec(argument) ?? [null, argument];
    const value = () => attached ?? queue.shift() ?? fail(`${flag} needs a value`);
    if (flag === "--version") options.version = true;
    else if (flag === "--standard-json") options.standardJson = true;
    else if (flag === "--base-path") options.basePath = value() || ".";
    else if (flag === "--include-path") options.includePaths.push(value());
    else if (flag === "--allow-paths") options.allowPaths.push(value());
    else if (!flag.startsWith("-") && !options.inputFile) options.inputFile = flag;
    else fail(`${argument} is not supported; use --standard-json`);
  }
  return options;
}

function isInside(folder, file) {
  const relative = path.relative(fs.realpathSync(folder), fs.realpathSync(file));
  return relative.split(path.sep)[0] !== ".." && !path.isAbsolute(relative);
}

// Serves both imports and sources given by `urls`.
function sourceReader({ basePath, includePaths, allowPaths }) {
  const roots = [basePath, ...includePaths];
  // Commas separate allowed paths, but a folder's own name may hold one too.
  const listed = allowPaths.flatMap((list) => [list, ...list.split(",")]);
  const allowed = [...roots, ...listed].filter((folder) => fs.existsSync(folder));
  return (name) => {
    const file = roots
      .map((root) => path.resolve(root, name.replace(/^file:\/\//, "")))
      .find((candidate) => fs.existsSync(candidate) && fs.statSync(candidate).isFile());
    if (file === undefined) return { error: "File not found." };
    if (!allowed.some((folder) => isInside(folder, file))) {
      return { error: "File outside of allowed directories." };
    }
    return { contents: fs.readFileSync(file, "utf8") };
  };
}

async function readInput(inputFile) {
  if (inputFile) return fs.readFileSync(inputFile, "utf8");
  // A synchronous read of a pipe can fail with EAGAIN.
  const chunks = [];
  for await (const chunk of process.stdin) chunks.push(chunk);
  return Buffer.concat(chunks).toString("utf8");
}

// solc-js puts its input on a stack of about 1 MB, and the answers of its callback on the heap.
function withoutLongTexts(input, readFile) {
  if (input.length < 256 * 1024) return [input, readFile];
  const request = JSON.parse(input);
  const texts = new Map();
  for (const source of Object.values(request.sources ?? {})) {
    if (typeof source.content !== "string") continue;
    source.urls = [`memory:${texts.size}`];
    texts.set(source.urls[0], source.content);
    delete source.content;
  }
  const read = (name) => (texts.has(name) ? { contents: texts.get(name) } : readFile(name));
  return [JSON.stringify(request), read];
}

async function main() {
  const options = parseArguments(process.argv.slice(2));
  if (options.version) {
    // Recorded at install time, because tools ask often and the compiler is slow to load.
    const version = fs.readFileSync(path.join(__dirname, "version.txt"), "utf8").trim();
    process.stdout.write(`solc, the solidity compiler commandline interface\nVersion: ${version}\n`);
  } else if (options.standardJson) {
    const given = await readInput(options.inputFile);
    const [input, read] = withoutLongTexts(given, sourceReader(options));
    process.stdout.write(`${require("solc").compile(input, { import: read })}\n`);
  } else {
    fail("only --version and --standard-json are supported");
  }
}

main().catch((error) => fail(error.message ?? String(error)));
