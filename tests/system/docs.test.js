// Runs the commands in the integrator's guide against the demo, and compares what they print with the guide.

import assert from "node:assert/strict";
import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { run, scratch } from "./support/process.js";
import { binary, demo } from "./support/seedrack.js";

const GUIDE = readFileSync(new URL("../../docs/integrators.md", import.meta.url), "utf8");
/** An `sh` block, and the block right after it that shows its output. */
const EXCHANGE = /^```sh\n(.*?)^```\n(?:\n```(?:json|text)\n(.*?)^```\n)?/gms;
const DIVIDER = "=== next block ===\n";

/** In the guide, `…` stands for any text without spaces, and layout does not count. @param {string} shown */
function patternOf(shown) {
  const escaped = shown.replace(/\s+/g, "").replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  return new RegExp(`^${escaped.replaceAll("…", '[^"]*')}$`);
}

test("the integrator's guide works as written", async (t) => {
  const [{ site, gateway }, cwd] = [await demo(t), scratch()];
  symlinkSync(binary(), join(cwd, "seedrack"));
  const exchanges = [...GUIDE.replaceAll("http://127.0.0.1:8080", site.url).matchAll(EXCHANGE)];
  const script = exchanges.map(([, commands]) => commands).join(`printf '${DIVIDER}'\n`);
  const env = { PATH: `${cwd}:${process.env.PATH}`, SEEDRACK_GATEWAY: gateway };
  const outputs = (await run("bash", ["-euo", "pipefail", "-c", script], { cwd, env })).stdout.split(DIVIDER);

  assert.ok(exchanges.filter(([, , shown]) => shown).length >= 5);
  exchanges.forEach(([, commands, shown = ""], at) => {
    const printed = outputs[at] ?? "";
    assert.match(printed.replace(/\s+/g, ""), patternOf(shown), `${commands}printed:\n${printed}`);
  });
});
