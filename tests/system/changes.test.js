// The change stream.

import assert from "node:assert/strict";
import { test } from "node:test";

import { author, loading, mcp, send } from "./support/author.js";
import { scratch } from "./support/process.js";
import { serve } from "./support/seedrack.js";
import { WITH_STANDIN, standin } from "./support/standin.js";

const POLL_MS = 500;

test("the change stream", WITH_STANDIN, async (t) => {
  const owner = await author("owner");
  const first = owner.release("/crm", mcp("CRM", "https://a.example/mcp"));
  const gateway = await standin(t, loading(first));
  // No second sweep comes, so only a poll can find a release.
  const options = { data: scratch(), flags: ["--poll-interval", `${POLL_MS}ms`, "--sweep-interval", "1h"] };
  const site = await serve(t, gateway.url, options);
  await site.reports(first, "current");
  let { cursor } = await site.api("changes");
  const brief = (/** @type {any} */ { id, event, version }) => ({ id, event, version });

  await t.test("a publish wakes a waiting client, and the other routes already agree", async (t) => {
    const delays = [];
    for (const round of [1, 2, 3, 4, 5]) {
      const release = owner.release(round % 2 ? "/crm" : `/new-${round}`, mcp(`CRM ${round}`, "https://a.example/mcp"));
      const { reply } = await site.awaitChanges(cursor);
      await send(gateway.url, release);
      const [sent, page] = [performance.now(), await reply];
      delays.push(Math.round(performance.now() - sent));
      assert.deepEqual(page.items.map(brief), [brief({ ...release, event: round % 2 ? "updated" : "listed" })]);
      assert.deepEqual(await site.statuses([release]), ["current"]);
      cursor = page.cursor;
    }
    t.diagnostic(`woken after ${delays.join(", ")} ms, with a poll every ${POLL_MS} ms`);
  });

  await t.test("a wait with no news ends with the same cursor", async () => {
    assert.deepEqual(await site.api("changes", { cursor, wait: "1" }), { items: [], cursor });
  });

  await t.test("across a crash, a cursor misses nothing and repeats nothing", async (t) => {
    const before = await site.log();
    await site.child.stop();
    const missed = owner.release("/crm", {}, "Published while the server was down.");
    await send(gateway.url, missed);
    const restarted = await serve(t, gateway.url, options);
    const { items } = await restarted.api("changes", { cursor, wait: "60" });
    assert.deepEqual(items.map(brief), [brief({ ...missed, event: "updated" })]);
    assert.deepEqual(await restarted.log(), [...before, ...items]);
  });
});
