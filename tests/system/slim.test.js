// The build without the `server` feature, against the full build's demo.

import assert from "node:assert/strict";
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { needs, pathIn } from "./support/prerequisites.js";
import { run, scratch } from "./support/process.js";
import { demo } from "./support/seedrack.js";

const SLIM = "SEEDRACK_TEST_SLIM_BIN";
const MNEMONIC = `${"abandon ".repeat(11)}about`;

/** @param {string[]} args @param {Parameters<typeof run>[2]} [options] */
const slim = (args, options) => run(pathIn(SLIM), args, options);

test("it has every command that needs no database", needs(SLIM), async (t) => {
  const [{ site, gateway }, cwd] = [await demo(t), scratch()];
  const options = { cwd, env: { SEEDRACK_GATEWAY: gateway, SEED_CLI_MNEMONIC: MNEMONIC } };
  const remotes = [{ type: "streamable-http", url: "https://mcp.crm.example/mcp" }];
  writeFileSync(join(cwd, "server.json"), JSON.stringify({ name: "example/crm", remotes }));
  await slim(["import", "server.json", "--output", "crm.md"], options);
  await slim(["new", "code", "--output", "rates.md"], options);
  assert.match((await slim(["lint"], options)).stdout, /No findings in 2 templates/);

  const pin = (await slim(["publish", "crm.md", "--path", "/crm"], options)).stdout.trim();
  assert.match((await slim(["verify", pin], options)).stdout, /^Verified/);
  assert.match((await slim(["lint", "crm.md", "--against", pin], options)).stdout, /Nothing changes/);
  const [listed] = await site.search({ q: "helpdesk" });
  const proof = await site.fetch("/api/v1/proof", { id: listed.id });
  writeFileSync(join(cwd, "proof.car"), new Uint8Array(await proof.arrayBuffer()));
  await slim(["verify", "proof.car", "--expect", listed.id], options);

  assert.match((await slim(["explain", "open-host"])).stdout, /Public Suffix List/);
  assert.equal(JSON.parse((await slim(["schema"])).stdout).title, "Connector template");
  assert.match((await slim(["completions", "bash"])).stdout, /publish/);
});

test("a command that it leaves out says how to get it", needs(SLIM), async () => {
  for (const args of [["demo"], ["serve", "--listen", "127.0.0.1:0"], ["crawl", "--help"], ["block", "x"], ["unblock"]])
    assert.match((await slim(args, { exits: 2 })).stderr, /`server` feature.*cargo install/);
});

test("the pre-commit hook builds it once, and lints the folder that it runs in", needs(SLIM), async () => {
  const [clone, cwd] = [scratch(), scratch()];
  const [hook, built] = [join(clone, ".pre-commit-hook"), join(clone, "target/hook/bin")];
  writeFileSync(hook, readFileSync(new URL("../../.pre-commit-hook", import.meta.url)), { mode: 0o755 });
  writeFileSync(join(clone, "cargo"), '#!/bin/sh\necho "$@"; exit 7\n', { mode: 0o755 });
  const options = { cwd, env: { PATH: `${clone}:${process.env.PATH}` } };
  assert.match((await run(hook, [], { ...options, exits: 7 })).stdout, /--no-default-features .*--root target\/hook/);

  mkdirSync(built, { recursive: true });
  symlinkSync(pathIn(SLIM), join(built, "seedrack"));
  writeFileSync(join(cwd, "bad.yaml"), "name: Bad\nexecutor: mcp\n");
  assert.match((await run(hook, [], { ...options, exits: 1 })).stdout, /missing-key/);
});
