// An operator's mistakes get a clear message, and cost nothing.

import assert from "node:assert/strict";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { closedUrl, listen } from "./support/http.js";
import { scratch, start } from "./support/process.js";
import { ANY_PORT, binary, demo, seedrack, serveStored } from "./support/seedrack.js";

test("a second process that wants the same index is told so", async (t) => {
  const [gateway, data] = [await closedUrl(), scratch()];
  const first = await serveStored(t, gateway, data);
  const { stderr } = await seedrack(["serve", "--gateway", gateway, "--data", data, ...ANY_PORT], { exits: 2 });
  assert.match(stderr, /another Seedrack process is using the search index in .*--data/);
  assert.deepEqual(await first.search(), []);
  await first.child.stop();
  assert.deepEqual(await (await serveStored(t, gateway, data)).search(), []);
});

test("a start that is refused leaves an earlier release's database as it is", async (t) => {
  const [gateway, data] = [await closedUrl(), scratch()];
  const released = readFileSync(new URL("../data/release-0.1.db", import.meta.url));
  writeFileSync(join(data, "seedrack.db"), released);
  const taken = new URL(await listen(t, () => {})).host;
  const { stderr } = await seedrack(["serve", "--gateway", gateway, "--data", data, "--listen", taken], { exits: 2 });
  assert.match(stderr, /cannot listen/);
  assert.ok(readFileSync(join(data, "seedrack.db")).equals(released));
});

test("a database with approvals is served uncurated only on request", async (t) => {
  const data = scratch();
  writeFileSync(join(data, "seedrack.db"), readFileSync(new URL("../data/release-0.2.db", import.meta.url)));
  const serve = ["serve", "--no-crawl", "--gateway", await closedUrl(), "--data", data, ...ANY_PORT];
  assert.match((await seedrack(serve, { exits: 2 })).stderr, /holds approvals; pass --curated/);
  await start(t, binary(), [...serve, "--curated=false"]).prints("stdout", /^listening/);
});

test("an index folder that holds someone's own files keeps them", async (t) => {
  const data = scratch();
  mkdirSync(join(data, "index"));
  writeFileSync(join(data, "index/notes.txt"), "Mine");
  const child = start(t, binary(), ["serve", "--gateway", await closedUrl(), "--data", data, ...ANY_PORT]);
  await Promise.any([child.prints("stdout", /^listening/), child.prints("stderr", /^error: .*index/m)]);
  assert.equal(readFileSync(join(data, "index/notes.txt"), "utf8"), "Mine");
});

test("a damaged database is named once, with the cause, and left as it is", async () => {
  const [data, text] = [scratch(), "Something else was saved over it.\n"];
  writeFileSync(join(data, "seedrack.db"), text);
  const { stderr } = await seedrack(["crawl", "--gateway", await closedUrl(), "--data", data], { exits: 2 });
  assert.match(stderr, /^error: .*seedrack\.db.*not a database.*\n$/);
  assert.equal(readFileSync(join(data, "seedrack.db"), "utf8"), text);
});

test("a database that does not answer is named without its password", async () => {
  const closed = await closedUrl();
  const database = `postgres://seedrack:hunter2@${new URL(closed).host}/seedrack`;
  const { stderr } = await seedrack(["crawl", "--gateway", closed, "--database", database], { exits: 2 });
  assert.match(stderr, /--database.*refused/);
  assert.doesNotMatch(stderr, /hunter2/);
});

test("an empty SEEDRACK_TYPE does not empty the catalogue unnoticed", async (t) => {
  const args = ["crawl", "--gateway", (await demo(t)).gateway, "--data", scratch()];
  const { stdout, stderr } = await seedrack(args, { env: { SEEDRACK_TYPE: "" }, exits: [0, 2] });
  assert.match(stdout + stderr, /^[1-9]\d* templates|^error: .*--type/m);
});
