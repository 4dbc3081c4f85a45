// `seedrack publish DIR`, `key` and `profile`, with Seed's own client and a faulty gateway.

import assert from "node:assert/strict";
import { readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { pathIn } from "./support/prerequisites.js";
import { run, scratch, start, until } from "./support/process.js";
import { ANY_PORT, Site, binary, crawl, seedrack, serveStored } from "./support/seedrack.js";
import { WITH_STANDIN, standin } from "./support/standin.js";

/** @param {string} name @param {string} [more] */
const template = (name, more = "") =>
  `---\nname: ${name}\nexecutor: mcp\nservice:\n  url: https://a.example/mcp\nauth: oauth\n${more}---\nFinds orders.\n`;

/** A new key, and both tools set up to sign with it. @param {string} gateway */
async function desk(gateway) {
  const [cwd, folder] = [scratch(), scratch()];
  const uid = (await seedrack(["key", "new", "own.hmkey.json"], { cwd })).stdout.trim();
  const env = { SEED_CLI_KEYFILE: readFileSync(join(cwd, "own.hmkey.json"), "utf8"), SEEDRACK_GATEWAY: gateway };
  const cli = pathIn("SEEDRACK_TEST_STANDIN", "node_modules/.bin/seed-cli");
  /** @param {string[]} args */
  const seed = async (...args) => (await run(cli, ["--server", gateway, ...args], { cwd, env })).stdout;
  return { uid, folder, seed, options: { cwd, env }, publish: ["publish", folder, "--path", "/c", "--prune"] };
}

test("seed-cli reads each state of a folder, and signs with Seedrack's key", WITH_STANDIN, async (t) => {
  const gateway = await standin(t, ["--verify"]);
  const { uid, folder, seed, options, publish } = await desk(gateway.url);
  const read = async (/** @type {string} */ path) => JSON.parse(await seed("--json", "document", "get", `hm://${uid}${path}`));
  const resource = async (/** @type {string} */ path) =>
    (await (await fetch(`${gateway.url}/api/Resource?id=hm://${uid}${path}`)).json()).json;

  writeFileSync(join(folder, "logo.svg"), "<svg/>");
  writeFileSync(join(folder, "crm.md"), template("CRM", "icon: logo.svg\n"));
  writeFileSync(join(folder, "wiki.md"), template("Wiki"));
  await seedrack(publish, options);
  const { icon } = (await read("/c/crm")).document.metadata;
  assert.equal(await (await fetch(icon.replace("ipfs://", `${gateway.url}/ipfs/`))).text(), "<svg/>");

  renameSync(join(folder, "crm.md"), join(folder, "sales.md"));
  rmSync(join(folder, "wiki.md"));
  await seedrack(publish, options);
  assert.equal((await read("/c/sales")).document.metadata.name, "CRM");
  assert.deepEqual([(await resource("/c/crm")).type, (await resource("/c/wiki")).type], ["redirect", "tombstone"]);

  await seedrack(["profile", "--name", "Acme Inc."], options);
  assert.equal((await read("")).document.metadata.name, "Acme Inc.");
  await seed("document", "update", `hm://${uid}/c/sales`, "--name", "Renamed");
  assert.match((await seedrack(["verify", `hm://${uid}/c/sales`], options)).stdout, /Renamed/);
});

test("killed midway through a failing gateway, a second run doubles no release", WITH_STANDIN, async (t) => {
  const gateway = await standin(t, ["--verify", "--fail-every", "3"]);
  const { folder, options, publish } = await desk(gateway.url);
  for (let number = 0; number < 24; number++) writeFileSync(join(folder, `${number}.md`), template(`No. ${number}`));
  const first = start(t, binary(), publish, options);
  await first.prints("stderr", /\[2\/24\]/);
  await first.stop();
  const pins = (await seedrack(publish, options)).stdout.trim().split("\n");

  const data = scratch();
  await crawl(gateway.url, data);
  const site = await serveStored(t, gateway.url, data);
  assert.equal(pins.length, 24);
  for (const pin of pins) {
    const [id = "", version] = pin.split("?v=");
    const { items } = await (await site.fetch("/api/v1/versions", { id })).json();
    assert.deepEqual([items.length, items[0].version], [1, version]);
  }
});

test("the demo shows an author's folder and follows each save", async (t) => {
  const folder = scratch();
  writeFileSync(join(folder, "crm.md"), template("CRM"));
  const site = await Site.of(start(t, binary(), ["demo", folder, ...ANY_PORT], { env: { TMPDIR: scratch() } }));
  /** @param {string} expected */
  const lists = (expected) =>
    until(expected, async () => (await site.api("templates")).items.map((/** @type {any} */ { name }) => name).join() === expected);
  await lists("CRM");
  writeFileSync(join(folder, "crm.md"), template("Broken: yes"));
  await site.child.prints("stderr", /invalid-yaml/);
  writeFileSync(join(folder, "crm.md"), template("Sales"));
  await lists("Sales");
  renameSync(join(folder, "crm.md"), join(folder, "crm.txt"));
  await lists("");
  writeFileSync(join(folder, "crm.md"), template("Back"));
  await lists("Back");
});
