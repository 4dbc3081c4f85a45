// However a process ends, what it leaves is sound.

import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { test } from "node:test";

import { assertSameAnswers, assertWholeLog, cleanCrawl, storedAnswers } from "./support/catalogue.js";
import { relay } from "./support/http.js";
import { scratch, start } from "./support/process.js";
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
