// However a process ends, what it leaves is sound.

import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { statSync, watch } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { toNodeHandler } from "@modelcontextprotocol/node";
import { Server, createMcpHandler } from "@modelcontextprotocol/server";

import { author, mcp, send } from "./support/author.js";
import { answersOf, assertSameAnswers, assertWholeLog, cleanCrawl, storedAnswers } from "./support/catalogue.js";
import { listen, relay } from "./support/http.js";
import { needs, pathIn } from "./support/prerequisites.js";
import { scratch, start, until } from "./support/process.js";
import { ANY_PORT, binary, crawl, serve, serveStored } from "./support/seedrack.js";
import { WITH_STANDIN, makeNetwork, standin } from "./support/standin.js";

const KILLS = 50;
const TEMPLATES = 600;
const BLOBS = 6 * TEMPLATES;
/** The first kills come by the clock, while the database and the index are being made. */
const EARLY_KILLS = 8;

/** The same in every run. @param {string} label @param {number} limit */
const randomBelow = (label, limit) => createHash("sha256").update(label).digest().readUInt32BE() % limit;

test("fifty kills and one full crawl give the answers of a clean run", WITH_STANDIN, async (t) => {
  const [{ templates, load }, data] = [await makeNetwork(TEMPLATES), scratch()];
  const gateway = await standin(t, load);
  const { answers } = await cleanCrawl(t, gateway.url, templates);
  let onRequest = () => {};
  const url = await relay(t, gateway.url, () => onRequest());

  for (let round = 0; round < KILLS; round++) {
    const command = round % 2 ? ["crawl"] : ["serve", ...ANY_PORT];
    const child = start(t, binary(), [...command, "--gateway", url, "--data", data, "--connections", "2"]);
    // All rounds together get fewer requests than there are blobs, so each kill lands in the crawl.
    let requestsLeft = round < EARLY_KILLS ? 1 : 1 + randomBelow(`requests ${round}`, (2 * BLOBS) / KILLS);
    onRequest = () => void (--requestsLeft === 0 && child.stop());
    if (round < EARLY_KILLS) setTimeout(() => child.stop(), randomBelow(`time ${round}`, 40));
    assert.equal(await child.ended, "SIGKILL", child.stderr);
    assert.doesNotMatch(child.stderr, /ERROR|panicked/);
  }

  onRequest = () => {};
  const fetched = Number(/(\d+) blobs fetched/.exec((await crawl(url, data)).stdout)?.[1]);
  t.diagnostic(`the last crawl fetched ${fetched} of ${BLOBS} blobs`);
  assert.ok(fetched > 0 && fetched < BLOBS, "the killed crawls kept a part of their work");
  assertSameAnswers(await storedAnswers(t, url, data, templates), answers);
  assertWholeLog(await (await serveStored(t, url, data)).log(), templates);
});

const WITH_MODEL = needs("SEEDRACK_TEST_STANDIN", "SEEDRACK_TEST_MODEL");
/** Fewer rounds embed, since each of those waits for the model to load. */
const PHASES = /** @type {const} */ (["crawling", "probing", "crawling", "embedding", "probing"]);
/** Published before each start, so that every phase has work left, however fast the machine is. */
const NEW_PER_ROUND = 5;
/** A summary, and a request for it that has none of its words. */
const TOPICS = [
  ["Airline tickets", "catch a plane"],
  ["Invoices and accounting", "bill my clients"],
  ["Recipes and ingredients", "cook dinner"],
  ["Rain forecasts", "weather tomorrow"],
];

const mcpServer = toNodeHandler(
  createMcpHandler(({ requestInfo }) => {
    const server = new Server({ name: "test", version: "1.0.0" }, { capabilities: { tools: {} } });
    const name = `tool_${requestInfo?.url.split("/").at(-1)}`;
    server.setRequestHandler("tools/list", () => ({ tools: [{ name, inputSchema: { type: "object" } }] }));
    return server;
  }),
);

/** Most paths are MCP servers, each with a tool of its own. @type {import("node:http").RequestListener} */
function endpoint(request, response) {
  if (request.url?.endsWith("0")) response.writeHead(401).end();
  else if (request.url?.endsWith("1")) response.end("A web page.");
  else void mcpServer(request, response);
}

/** @param {string} data */
const vectorBytes = (data) => statSync(join(data, "index/vectors"), { throwIfNoEntry: false })?.size ?? 0;

/**
 * What a server says once it has crawled, probed and embedded everything, less the times of its own clock.
 * @param {import("./support/seedrack.js").Site} site @param {import("./support/standin.js").Listing[]} templates
 */
async function settledAnswers(site, templates) {
  const tools = [];
  for (const { id } of templates) {
    const { state, digest, reason, history } = await until(`a probe of ${id}`, async () => {
      const reply = await (await site.fetch("/api/v1/tools", { id })).json();
      return (reply.digest ?? reply.reason) && reply;
    });
    tools.push({ state, digest, reason, history: history.map((/** @type {any} */ list) => list.digest) });
  }
  await until("the last vector", async () => {
    const { search } = await site.api("status");
    return search.model === "ready" && search.pending === 0;
  });
  const log = await site.log();
  assertWholeLog(log, templates);
  const meant = await Promise.all(TOPICS.map(([, q = ""]) => site.search({ q })));
  // Templates are crawled and probed side by side, so only each one's own events have an order.
  const events = log.map(({ id, event, version }) => ({ id, event, version })).sort((a, b) => a.id.localeCompare(b.id));
  const answers = { ...(await answersOf(site, templates)), tools, meant, events };
  assert.equal(await site.child.stop("SIGTERM"), 0);
  assert.doesNotMatch(site.child.stderr, /ERROR|panicked/);
  /** @type {typeof answers} */
  const timeless = JSON.parse(JSON.stringify(answers), (key, value) => (key === "time" ? undefined : value));
  return timeless;
}

test("fifty kills while crawling, probing and embedding give the answers of a clean run", WITH_MODEL, async (t) => {
  const [owner, gateway, data, cleanData] = [await author("owner"), await standin(t), scratch(), scratch()];
  /** @type {(phase: (typeof PHASES)[number]) => void} */
  let onRequest = () => {};
  const url = await relay(t, gateway.url, () => onRequest("crawling"));
  const endpoints = await listen(t, (request, response) => {
    onRequest("probing");
    endpoint(request, response);
  });
  const flags = ["--probe", "--probe-private", "--space", owner.uid, "--model", pathIn("SEEDRACK_TEST_MODEL")];
  /** @type {import("./support/standin.js").Listing[]} */
  const templates = [];
  /** @param {number} at */
  function sign(at) {
    const [name, [summary] = []] = [`Service ${at}`, TOPICS[at % TOPICS.length]];
    const first = owner.release(`/t${at}`, mcp(name, `${endpoints}/${at}`));
    const second = owner.release(`/t${at}`, { summary });
    templates.push({ id: first.id, name, versions: [first.version, second.version] });
    return [first, second];
  }

  const embedded = [];
  for (let round = 0; round < KILLS; round++) {
    const [phase, bytesBefore] = [PHASES[round % PHASES.length], vectorBytes(data)];
    await send(gateway.url, ...Array.from({ length: NEW_PER_ROUND }, () => sign(templates.length)).flat());
    const child = start(t, binary(), ["serve", ...ANY_PORT, "--gateway", url, "--data", data, ...flags]);
    // A new template takes four requests for blobs, and at least one to its endpoint.
    let requestsLeft = 1 + randomBelow(`requests ${round}`, (phase === "crawling" ? 4 : 1) * NEW_PER_ROUND);
    onRequest = (kind) => void (kind === phase && --requestsLeft === 0 && child.stop());
    if (phase === "embedding") {
      // Polling alone is too slow: by then, every template has its vector.
      const hasGrown = () => vectorBytes(data) > bytesBefore;
      const watcher = watch(join(data, "index"), () => void (hasGrown() && child.stop()));
      await until("a new vector", hasGrown).finally(() => watcher.close());
      await child.stop();
      embedded.push(vectorBytes(data) / templates.length);
    }
    assert.equal(await child.ended, "SIGKILL", child.stderr);
    assert.doesNotMatch(child.stderr, /ERROR|panicked/);
  }

  onRequest = () => {};
  const answers = await settledAnswers(await serve(t, url, { data, flags }), templates);
  const clean = await settledAnswers(await serve(t, url, { data: cleanData, flags }), templates);
  assertSameAnswers(answers, clean);

  const cutShort = embedded.filter((bytes) => bytes < vectorBytes(cleanData) / templates.length).length;
  const lists = new Set(clean.tools.flatMap(({ history }) => history)).size;
  t.diagnostic(`${templates.length} templates, ${clean.events.length} events, ${lists} lists of tools`);
  t.diagnostic(`${cutShort} of ${embedded.length} kills while embedding left templates with no vector`);
  assert.ok(cutShort >= embedded.length / 2);
  assert.equal(lists, 0.8 * templates.length);
  assert.deepEqual(
    clean.meant.map(([best]) => best.summary),
    TOPICS.map(([summary]) => summary),
  );
});

for (const signal of /** @type {const} */ (["SIGTERM", "SIGINT"])) {
  test(`${signal} in mid-crawl answers a waiting client and exits 0`, WITH_STANDIN, async (t) => {
    const [{ templates, load }, data] = [await makeNetwork(10), scratch()];
    const gateway = await standin(t, load);
    let isStalled = true;
    const url = await relay(t, gateway.url, () => isStalled && new Promise(() => {}));
    const site = await serve(t, url, { data });
    const { reply } = await site.awaitChanges("0");
    assert.equal(await site.child.stop(signal), 0, site.child.stderr);
    assert.deepEqual(await reply, { items: [], cursor: "0" });
    assert.doesNotMatch(site.child.stderr, /ERROR|panicked/);

    isStalled = false;
    await crawl(url, data);
    assertWholeLog(await (await serveStored(t, url, data)).log(), templates);
  });
}
