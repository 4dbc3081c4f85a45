// One fault is logged in plain words, stops no other template and loses nothing.

import assert from "node:assert/strict";
import { test } from "node:test";

import { author, loading, mcp } from "./support/author.js";
import { closedUrl, listen } from "./support/http.js";
import { scratch } from "./support/process.js";
import { EAGER, crawl, pageOf, serve, serveStored } from "./support/seedrack.js";
import { WITH_STANDIN, standin } from "./support/standin.js";

async function network() {
  const owner = await author("owner");
  const old = owner.release("/crm", mcp("CRM", "https://a.example/mcp"));
  const newest = owner.release("/crm", { service: { url: "https://b.example/mcp" } });
  const other = owner.release("/wiki", mcp("Wiki", "https://wiki.example/mcp"));
  const cids = { Change: newest.version, Ref: String(newest.blobs[1].cid) };
  return { owner, old, newest, other, cids, load: loading(old, newest, other) };
}

/** @param {string} log @param {string[]} parts */
function assertLine(log, ...parts) {
  assert.ok(
    log.split("\n").some((line) => parts.every((part) => line.includes(part))),
    `no line has ${parts}:\n${log}`,
  );
}

test("an unreachable gateway fails the crawl, and holds no other back", WITH_STANDIN, async (t) => {
  const [{ newest, other, load }, dead, data] = [await network(), await closedUrl(), scratch()];
  const gateway = await standin(t, load);
  const { stdout, stderr } = await crawl(dead, data, { flags: ["--gateway", gateway.url], exits: 1 });
  assertLine(stderr, dead, "unreachable");
  assertLine(stdout, "Incomplete");
  await crawl(dead, data, { exits: 1 });
  assert.deepEqual(await (await serveStored(t, dead, data)).statuses([newest, other]), ["current", "current"]);
});

test("a server catches up once its gateway answers", WITH_STANDIN, async (t) => {
  const [{ newest, load }, url] = [await network(), await closedUrl()];
  const site = await serve(t, url, { flags: EAGER });
  await site.child.prints("stderr", /Cannot crawl .*unreachable/);
  assert.equal(await site.status("/readyz"), 200);
  await standin(t, load, url);
  await site.reports(newest, "current");
  await site.child.prints("stderr", /is crawled again/);
});

for (const kind of /** @type {const} */ (["Change", "Ref"])) {
  test(`a corrupt ${kind} leaves the last good version on offer until it is mended`, WITH_STANDIN, async (t) => {
    const [{ old, newest, other, cids, load }, data] = [await network(), scratch()];
    const gateway = await standin(t, ["--corrupt", cids[kind], ...load]);
    assertLine((await crawl(gateway.url, data, { exits: 1 })).stderr, cids[kind], old.id, "do not hash to its CID");
    const site = await serveStored(t, gateway.url, data);
    assert.deepEqual(await site.statuses([old, newest, other]), ["current", "unknown_version", "current"]);
    if (kind === "Change") assert.match(await site.text(pageOf(old.id)), /could not be verified/);

    await gateway.stop();
    await crawl((await standin(t, load, gateway.url)).url, data);
    await site.reports(newest, "current");
    assert.doesNotMatch(await site.text(pageOf(old.id)), /could not be verified/);
  });

  for (const flag of ["--hide", "--corrupt"]) {
    test(`${flag} of the newest ${kind} rolls nothing back`, WITH_STANDIN, async (t) => {
      const [{ old, newest, cids, load }, data] = [await network(), scratch()];
      const gateway = await standin(t, load);
      await crawl(gateway.url, data);
      await gateway.stop();
      await crawl((await standin(t, [flag, cids[kind], ...load], gateway.url)).url, data);
      const site = await serveStored(t, gateway.url, data);
      assert.deepEqual(await site.statuses([old, newest]), ["update_available", "current"]);
      assert.deepEqual(
        (await site.log()).filter(({ id }) => id === old.id).map(({ event }) => event),
        ["listed"],
      );
    });

    test(`a second gateway fills in after ${flag} of the newest ${kind}`, WITH_STANDIN, async (t) => {
      const [{ old, newest, cids, load }, data] = [await network(), scratch()];
      const [faulty, honest] = await Promise.all([standin(t, [flag, cids[kind], ...load]), standin(t, load)]);
      await crawl(faulty.url, data, { exits: flag === "--hide" ? 0 : 1 });
      const site = await serveStored(t, faulty.url, data);
      assert.deepEqual(await site.statuses([old]), ["current"]);
      await crawl(faulty.url, data, { flags: ["--gateway", honest.url] });
      await site.reports(newest, "current");
    });
  }
}

for (const flags of [[], ["--no-query-documents"]]) {
  test(`broken documents stop no other ${flags}`.trim(), WITH_STANDIN, async (t) => {
    const [{ owner, old, newest, other, load }, data] = [await network(), scratch()];
    // A gateway cannot render this one, nor list its space.
    const unrenderable = owner.release("/grid", { ...mcp("Grid", "https://grid.example/mcp"), layout: "grid" });
    const invalid = owner.release("/plain", mcp("Plain", "http://plain.example/mcp"));
    const [genesis, head] = [old.blobs[0].cid, newest.blobs[0].cid];
    const change = owner.sign({
      type: "Change",
      genesis,
      deps: [head],
      depth: 2,
      body: { ops: [{ type: "Unheard" }], opCount: 1 },
    });
    const ref = owner.sign({
      type: "Ref",
      path: "/crm",
      genesisBlob: genesis,
      heads: [change.cid],
      generation: Date.UTC(2026, 5),
    });
    const gateway = await standin(t, [...flags, ...load, ...loading(unrenderable, invalid, { blobs: [change, ref] })]);

    assertLine((await crawl(gateway.url, data, { exits: [0, 1] })).stderr, old.id, "could not be verified");
    const site = await serveStored(t, gateway.url, data);
    assert.deepEqual(await site.statuses([newest, other, invalid]), ["current", "current", "invalid"]);
    assert.notEqual((await site.api("template", { id: unrenderable.id })).status, "withdrawn");
    assert.match(await site.text(pageOf(invalid.id)), /insecure-url/);
  });
}

test("a submission whose gateway hangs gets a page that says so", WITH_STANDIN, async (t) => {
  const [{ newest, load }, data] = [await network(), scratch()];
  await crawl((await standin(t, load)).url, data);
  const site = await serveStored(t, await listen(t, () => {}), data);
  const reply = await site.fetch("/submit", undefined, { method: "POST", body: new URLSearchParams({ url: newest.id }) });
  assert.deepEqual([reply.status, reply.headers.get("content-type")], [502, "text/html; charset=utf-8"]);
  assert.match(await reply.text(), /the gateway did not answer in time/);
});
