// Search by meaning: its relevance with the real model, and what happens when the model cannot be had.

import assert from "node:assert/strict";
import { cpSync, existsSync, readFileSync, statSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { author, loading, mcp } from "./support/author.js";
import { closedUrl, listen } from "./support/http.js";
import { needs, pathIn } from "./support/prerequisites.js";
import { scratch, until } from "./support/process.js";
import { crawl, serve } from "./support/seedrack.js";
import { WITH_STANDIN, makeNetwork, standin } from "./support/standin.js";

/** @typedef {import("./support/seedrack.js").Site} Site */

const WITH_MODEL = needs("SEEDRACK_TEST_STANDIN", "SEEDRACK_TEST_MODEL");
const WITH_CORPUS = needs("SEEDRACK_TEST_STANDIN", "SEEDRACK_TEST_MODEL", "SEEDRACK_TEST_CORPUS");
const WEIGHTS = "onnx/model_quantized.onnx";

const corpus = (/** @type {string} */ file) => JSON.parse(readFileSync(pathIn("SEEDRACK_TEST_CORPUS", file), "utf8"));
const mean = (/** @type {number[]} */ values) => values.reduce((sum, value) => sum + value) / values.length;

/** @param {Site} site @param {string} model */
const reaches = (site, model) =>
  until(`the model to be ${model}`, async () => {
    const { search } = await site.api("status");
    return search.model === model && (model !== "ready" || search.pending === 0);
  });

/** @param {Site} site @param {string} q @returns {Promise<string[]>} */
const names = async (site, q) =>
  (await site.api("templates", { q, limit: "10" })).items.map((/** @type {any} */ item) => item.name);

/** @param {import("node:test").TestContext} t @param {string[]} load */
async function crawled(t, load) {
  const [gateway, data] = [await standin(t, load), scratch()];
  await crawl(gateway.url, data);
  /** @param {NodeJS.ProcessEnv} env */
  const start = (env) => serve(t, gateway.url, { data, flags: ["--no-crawl"], env });
  return { start, data };
}

/** @param {import("node:test").TestContext} t @param {string[]} load */
async function withModel(t, load) {
  const site = await (await crawled(t, load)).start({ SEEDRACK_MODEL: pathIn("SEEDRACK_TEST_MODEL") });
  const started = Date.now();
  await reaches(site, "ready");
  t.diagnostic(`embedded in ${Date.now() - started} ms`);
  return site;
}

/** @param {import("node:test").TestContext} t */
async function twoTemplates(t) {
  const owner = await author("owner");
  const release = (/** @type {string} */ name, /** @type {string} */ summary) =>
    owner.release(`/${name}`, { ...mcp(name, `https://${name}.example/mcp`), summary });
  return crawled(t, loading(release("skyway", "Airline tickets"), release("ledger", "Invoices and accounting")));
}

test("with no hub, a slow one or a bad one, search goes by words", WITH_STANDIN, async (t) => {
  const { start } = await twoTemplates(t);
  for (const [hub, state] of [
    [await closedUrl(), "failed"],
    [await listen(t, () => {}), "loading"],
    [await listen(t, (_, response) => response.end("{}")), "failed"],
  ]) {
    const cache = join(scratch(), "cache");
    const site = await start({ SEEDRACK_MODEL: "", HF_ENDPOINT: hub, HF_HUB_CACHE: cache });
    assert.deepEqual(await names(site, "airline tickets"), ["skyway"]);
    await reaches(site, state ?? "");
    assert.match(await site.text("/status"), /by words alone/);
    assert.ok(!existsSync(cache));
    await site.child.stop("SIGTERM");
  }
});

test("the model is fetched once, its vectors are kept, and a short file is never used", WITH_MODEL, async (t) => {
  const [{ start, data }, cache] = [await twoTemplates(t), scratch()];
  let downloads = 0;
  const hub = await listen(t, ({ url = "" }, response) => {
    downloads += 1;
    response.end(readFileSync(pathIn("SEEDRACK_TEST_MODEL", url.replace(/.*\/resolve\/\w+\//, ""))));
  });
  const sizes = [];
  for (let run = 0; run < 2; run++) {
    const site = await start({ SEEDRACK_MODEL: "", HF_ENDPOINT: hub, HF_HUB_CACHE: cache });
    await reaches(site, "ready");
    assert.equal((await names(site, "catch a plane"))[0], "skyway");
    await site.child.stop("SIGTERM");
    sizes.push(statSync(join(data, "index/vectors")).size);
  }
  assert.deepEqual([downloads, sizes[1]], [2, sizes[0]]);

  const folder = scratch();
  cpSync(pathIn("SEEDRACK_TEST_MODEL"), folder, { recursive: true, dereference: true });
  truncateSync(join(folder, WEIGHTS), 20_000_000);
  const site = await start({ SEEDRACK_MODEL: folder });
  await reaches(site, "failed");
  await site.child.prints("stderr", /is cut short/);
  assert.deepEqual(await names(site, "airline tickets"), ["skyway"]);
  assert.deepEqual(await names(site, "catch a plane"), []);
});

test("a hub that is down at the start is asked again", WITH_MODEL, async (t) => {
  const { start } = await twoTemplates(t);
  let isUp = false;
  const hub = await listen(t, ({ url = "" }, response) => {
    if (!isUp) return void response.writeHead(503).end();
    response.end(readFileSync(pathIn("SEEDRACK_TEST_MODEL", url.replace(/.*\/resolve\/\w+\//, ""))));
  });
  const site = await start({ SEEDRACK_MODEL: "", HF_ENDPOINT: hub, HF_HUB_CACHE: scratch() });
  await reaches(site, "failed");
  isUp = true;
  await reaches(site, "ready");
  assert.equal((await names(site, "catch a plane"))[0], "skyway");
});

test("ToolE's requests find their tools", WITH_CORPUS, async (t) => {
  const [{ tools, queries }, owner] = [corpus("toole.json"), await author("owner")];
  /** @param {{name: string, description: string}} tool @param {number} at */
  const release = ({ name, description }, at) =>
    owner.release(`/t${at}`, { ...mcp(name, `https://t${at}.example/mcp`), summary: description }, description);
  const site = await withModel(t, loading(...tools.map(release)));
  /** @type {number[]} */
  const gains = [];
  for (const { query, tool } of queries) {
    const place = (await names(site, query)).slice(0, 5).indexOf(tool);
    gains.push(place < 0 ? 0 : 1 / Math.log2(place + 2));
  }
  const [tuned = 0, untuned = 0] = [0, 1].map((half) => mean(gains.filter((_, at) => at % 2 === half)));
  t.diagnostic(`nDCG@5 ${tuned.toFixed(4)} on the even requests, ${untuned.toFixed(4)} on the odd, held-out ones`);
  assert.ok(untuned >= 0.7);
});

test("real services are found by name and by task", WITH_CORPUS, async (t) => {
  const site = await withModel(t, (await makeNetwork(1030)).load);
  /** From 1, or Infinity. @param {string} query @param {string[]} fitting */
  async function rank(query, fitting) {
    const found = await names(site, query);
    const place = found.findIndex((name) => fitting.includes(name));
    if (place !== 0) t.diagnostic(`${query}: ${place + 1} in ${found.slice(0, 3)}`);
    return place + 1 || Infinity;
  }
  await t.test("names", async (t) => {
    const ranks = [];
    for (const { query, relevant } of corpus("queries.json")) ranks.push(1 / (await rank(query, relevant)));
    t.diagnostic(`MRR@10 ${mean(ranks).toFixed(3)}`);
    assert.ok(mean(ranks) >= 0.99);
  });
  await t.test("tasks", async (t) => {
    const lines = readFileSync(new URL("../data/tasks.tsv", import.meta.url), "utf8").trim().split("\n").slice(1);
    const hits = [];
    for (const [task = "", fitting = ""] of lines.map((line) => line.split("\t"))) {
      hits.push(Number((await rank(task, fitting.split("|"))) <= 3));
    }
    t.diagnostic(`${hits.filter(Boolean).length} of ${hits.length} in the first three`);
    assert.ok(mean(hits) >= 0.9);
  });
  await t.test("nonsense finds nothing", async () => {
    for (const query of ["zzzqqq", "asdf qwer zxcv", "xyzzy plugh", "flibbertigibbet", "?!"]) {
      assert.deepEqual(await names(site, query), [], query);
    }
  });
  await t.test("totals, facets and pages agree", async () => {
    const q = "send an email campaign to our customers";
    const [first, all] = [await site.api("templates", { q, limit: "3" }), await site.search({ q })];
    const second = await site.api("templates", { q, limit: "3", cursor: first.next });
    assert.deepEqual([first.total, [...first.items, ...second.items]], [all.length, all.slice(0, 6)]);
    for (const [category, count] of Object.entries(first.facets.category)) {
      assert.equal((await site.search({ q, category })).length, count);
    }
  });
});
