// Two servers on one PostgreSQL database.

import assert from "node:assert/strict";
import { test } from "node:test";

import { author, mcp, send } from "./support/author.js";
import { answersOf, assertSameAnswers, assertWholeLog, cleanCrawl } from "./support/catalogue.js";
import { relay } from "./support/http.js";
import { postgres } from "./support/postgres.js";
import { needs } from "./support/prerequisites.js";
import { until } from "./support/process.js";
import { seedrack, serve } from "./support/seedrack.js";
import { makeNetwork, standin } from "./support/standin.js";

const CRAWLS = /now the one that crawls/;
const TEMPLATES = 200;

test("two replicas", needs("SEEDRACK_TEST_STANDIN", "SEEDRACK_TEST_POSTGRES_BIN"), async (t) => {
  const [{ templates, load }, database] = await Promise.all([makeNetwork(TEMPLATES), postgres(t)]);
  const gateway = await standin(t, load);
  const { answers } = await cleanCrawl(t, gateway.url, templates);
  // The gateway stalls halfway through the crawl.
  let requestsLeft = 4 * TEMPLATES;
  const url = await relay(t, gateway.url, () => requestsLeft-- <= 0 && new Promise(() => {}));
  const flags = ["--database", database.url, "--poll-interval", "200ms", "--connections", "2"];
  const replica = () => serve(t, url, { flags });

  // Both make the schema at once.
  const pair = await Promise.all([replica(), replica()]);
  const crawler = await until("a crawler", () => pair.find(({ child }) => CRAWLS.test(child.stderr)));
  const survivor = pair[0] === crawler ? pair[1] : pair[0];

  await t.test("one crawls, and the other finishes when it is killed", async () => {
    await until("the stall", async () => requestsLeft < 0 && (await survivor.ids()).length > 0);
    assert.doesNotMatch(survivor.child.stderr, CRAWLS);
    assert.ok((await survivor.ids()).length < answers.listed.length);
    await crawler.child.stop();
    requestsLeft = Infinity;
    await survivor.child.prints("stderr", CRAWLS);
    await until("the whole crawl", async () => (await survivor.log()).length >= TEMPLATES);
    assertWholeLog(await survivor.log(), templates);
  });

  const sites = [survivor, await replica()];
  await t.test("both give the answers of a clean crawl on SQLite", async () => {
    for (const site of sites) {
      assertSameAnswers(await answersOf(site, templates), answers);
      assert.deepEqual(await site.log(), await survivor.log());
    }
  });

  const owner = await author("owner");
  const first = owner.release("/crm", mcp("Zeppelin", "https://a.example/mcp"));
  const second = owner.release("/crm", {}, "Ask first.");
  await t.test("both answer while the database is down, and recover by themselves", async () => {
    await send(gateway.url, first);
    for (const site of sites) await site.reports(first, "current");
    await database.stop();
    await send(gateway.url, second);
    for (const site of sites) {
      assert.deepEqual([await site.status("/healthz"), await site.status("/readyz")], [200, 503]);
      assert.deepEqual([await site.statuses([first]), await site.ids({ q: "zeppelin" })], [["current"], [first.id]]);
    }
    await database.start();
    for (const site of sites) {
      await site.reports(second, "current");
      assert.equal(await site.status("/readyz"), 200);
      assert.deepEqual(
        (await site.log(`${TEMPLATES}`)).map(({ event }) => event),
        ["listed", "updated"],
      );
    }
  });

  await t.test("a block reaches both", async () => {
    await seedrack(["block", first.id, "--reason", "Spam", "--database", database.url]);
    for (const site of sites) await site.reports(second, "blocked");
  });
});
