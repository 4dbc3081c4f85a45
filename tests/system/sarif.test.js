// The SARIF report against the format's schema, of which Microsoft's package holds a copy.

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { test } from "node:test";

import Ajv from "ajv-draft-04";

import { closedUrl } from "./support/http.js";
import { scratch } from "./support/process.js";
import { conformance } from "./support/schema.js";
import { seedrack } from "./support/seedrack.js";

const schema = createRequire(import.meta.url)("@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json");
const assertConforms = conformance(new Ajv.default({ strict: false, unicodeRegExp: false }), schema);

/** @param {Record<string, string | Buffer>} files @param {number} exits @returns {Promise<any[]>} */
async function resultsOf(files, exits) {
  const cwd = scratch();
  for (const [name, content] of Object.entries(files)) writeFileSync(join(cwd, name), content);
  const args = ["lint", "--format", "sarif", "--gateway", await closedUrl(), ...Object.keys(files)];
  const log = JSON.parse((await seedrack(args, { cwd, exits })).stdout);
  assertConforms(log);
  return log.runs[0].results;
}

const GOOD = readFileSync(new URL("../../examples/github.md", import.meta.url), "utf8");

test("a clean report conforms", async () => {
  assert.deepEqual(await resultsOf({ "good.md": GOOD }, 0), []);
});

test("a report of errors, warnings and unreadable files conforms", async () => {
  const files = {
    "é 100%.md": GOOD.replace("https://api", "http://{org}.api"),
    "fixable.md": GOOD.replace("executor: mcp", "executor: MCP\ncolour: red"),
    "no-keys.yaml": "executor: mcp\n",
    "syntax.md": "---\nexecutor: [\n---\n",
    "binary.md": Buffer.from([0, 0xff, 0xfe, 0]),
  };
  const results = await resultsOf(files, 1);
  const named = results.map((result) => decodeURIComponent(result.locations[0].physicalLocation.artifactLocation.uri));
  assert.deepEqual(new Set(named), new Set(Object.keys(files)));
  assert.deepEqual(new Set(results.map((result) => result.level)), new Set(["error", "warning"]));
});
