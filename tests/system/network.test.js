// Whole networks, from sound gateways and from awkward ones.

import assert from "node:assert/strict";
import { readdirSync, rmSync, statSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { answersOf, assertSameAnswers, cleanCrawl, storedAnswers } from "./support/catalogue.js";
import { scratch } from "./support/process.js";
import { crawl, serve } from "./support/seedrack.js";
import { WITH_STANDIN, makeNetwork, standin } from "./support/standin.js";

test("1,030 templates are crawled whole", WITH_STANDIN, async (t) => {
  const { templates, load } = await makeNetwork(1030);
  const gateway = await standin(t, load);
  const { data, answers, summary } = await cleanCrawl(t, gateway.url, templates);
  t.diagnostic(summary.trim().replaceAll("\n", "; "));
  assert.match(summary, /^1030 templates .* with 3090 releases$/m);
  assert.equal(await gateway.blobRequests(), 6 * 1030, "each blob is fetched once");

  await t.test("a second crawl fetches no blob", async () => {
    assert.match((await crawl(gateway.url, data)).stdout, /\b0 blobs fetched/);
    assert.equal(await gateway.blobRequests(), 6 * 1030);
  });

  await gateway.stop();
  const index = join(data, "index");
  /** @param {(name: string) => boolean} isChosen */
  const truncate = (isChosen) => {
    const paths = readdirSync(index, { recursive: true, encoding: "utf8" })
      .filter(isChosen)
      .map((name) => join(index, name));
    const files = paths.filter((path) => statSync(path).isFile());
    assert.ok(files.length > 0);
    for (const file of files) truncateSync(file, statSync(file).size >> 1);
  };
  const damage = {
    "as it was": () => {},
    deleted: () => rmSync(index, { recursive: true }),
    truncated: () => truncate(() => true),
    "truncated but for its list of segments": () => truncate((name) => !name.endsWith(".json")),
  };
  for (const [state, apply] of Object.entries(damage)) {
    await t.test(`with the gateway off and the index ${state}, a restart gives the same answers`, async (t) => {
      apply();
      const site = await serve(t, gateway.url, { data });
      await site.child.prints("stderr", /Cannot crawl/);
      assertSameAnswers(await answersOf(site, templates), answers);
      await site.child.stop("SIGTERM");
    });
  }
});

test("an awkward gateway gives the same catalogue", { ...WITH_STANDIN, concurrency: true }, async (t) => {
  const { templates, load } = await makeNetwork(60);
  const { answers } = await cleanCrawl(t, (await standin(t, load)).url, templates);
  const switches = ["--fail-every 3", "--page-size 7", "--no-query-documents", "--old", "--envelope-queries"];
  // Side by side, since they spend their time waiting out Retry-After.
  const crawls = [...switches, switches.join(" ")].map((flags) =>
    t.test(flags, async (t) => {
      const [gateway, data] = [await standin(t, [...flags.split(" "), ...load]), scratch()];
      await crawl(gateway.url, data);
      assert.equal((await gateway.stats()).injectedFailures > 0, flags.includes("--fail-every"));
      assertSameAnswers(await storedAnswers(t, gateway.url, data, templates), answers);
    }),
  );
  await Promise.all(crawls);
});
