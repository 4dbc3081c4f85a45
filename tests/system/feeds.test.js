// Every feed, as Python's feedparser reads it.

import assert from "node:assert/strict";
import { test } from "node:test";

import { author, loading, mcp } from "./support/author.js";
import { needs, pathIn } from "./support/prerequisites.js";
import { run, scratch } from "./support/process.js";
import { crawl, demoCopy, seedrack, serveStored, urlOf } from "./support/seedrack.js";
import { standin } from "./support/standin.js";

const PARSE =
  "import feedparser, json, sys; json.dump([feedparser.parse(url) for url in sys.argv[1:]], sys.stdout, default=str)";

/** @param {import("./support/seedrack.js").Pin[]} pins */
const pinsFeed = (pins) => `/feeds/pins.atom?${new URLSearchParams(pins.map((pin) => ["pin", urlOf(pin)]))}`;

/** @param {string[]} ids */
const feedsOf = (ids) => [
  "/feeds/new.atom",
  ...ids.map((id) => `/feeds/template.atom?${new URLSearchParams({ id })}`),
  ...new Set(ids.map((id) => `/feeds/publisher/${id.split("/")[2]}.atom`)),
];

/** Gives each feed's entries. @param {import("./support/seedrack.js").Site} site @param {string[]} paths @returns {Promise<any[][]>} */
async function read(site, paths) {
  const { stdout } = await run(pathIn("SEEDRACK_TEST_VENV", "bin/python"), [
    "-c",
    PARSE,
    ...paths.map((path) => site.url + path),
  ]);
  return JSON.parse(stdout).map((/** @type {any} */ { href, status, version, bozo_exception, feed, entries }) => {
    assert.deepEqual([status, version, bozo_exception], [200, "atom10", undefined], href);
    for (const part of [feed, ...entries]) assert.ok(part.id && part.title && part.updated_parsed && part.author, href);
    assert.equal(new Set(entries.map((/** @type {any} */ entry) => entry.id)).size, entries.length, href);
    return entries;
  });
}

test("the demo's feeds", needs("SEEDRACK_TEST_VENV"), async (t) => {
  const site = await demoCopy(t);
  const listed = await site.search();
  const paths = feedsOf(listed.map(({ id }) => id));
  for (const entries of await read(site, paths)) assert.ok(entries.length > 0);
  assert.deepEqual(await read(site, [pinsFeed(listed)]), [[]], "current pins need no attention");

  for (const path of paths) {
    const etag = (await site.fetch(path)).headers.get("etag") ?? "";
    assert.equal((await site.fetch(path, undefined, { headers: { "if-none-match": etag } })).status, 304, path);
  }
});

test(
  "feeds with awkward text and every kind of news",
  needs("SEEDRACK_TEST_VENV", "SEEDRACK_TEST_STANDIN"),
  async (t) => {
    const [owner, data, name] = [await author("owner"), scratch(), 'R&D <b>]]> "東京" 🙂'];
    const first = (/** @type {string} */ path) => owner.release(path, mcp(name, "https://a.example/mcp"));
    const [moving, deprecated, withdrawn, blocked, invalid] = [
      first("/größe"),
      first("/old"),
      first("/gone"),
      first("/spam"),
      first("/bad"),
    ];
    const later = [
      owner.release("/größe", { service: { url: "https://b.example/mcp" } }),
      owner.release("/old", { deprecated: "Use <v2> \u0001\uffff instead" }),
      owner.release("/gone", { executor: null }),
      owner.home({ name: `${name}\u0008` }),
    ];
    const broken = owner.release("/bad", { auth: "magic" });
    const pins = [moving, deprecated, withdrawn, blocked, broken];
    const earlier = await standin(t, loading(moving, deprecated, withdrawn, blocked, invalid));
    await crawl(earlier.url, data);
    const gateway = await standin(t, loading(invalid, ...pins, ...later));
    await crawl(gateway.url, data);
    await seedrack(["block", blocked.id, "--reason", "<Spam> & eggs", "--data", data]);

    const site = await serveStored(t, gateway.url, data);
    const paths = [pinsFeed(pins), ...feedsOf(pins.map(({ id }) => id))];
    const feeds = await read(site, paths);
    const titles = feeds[0]?.map(({ title }) => title) ?? [];
    assert.equal(titles.length, pins.length, titles.join("\n"));
    assert.ok(
      titles.includes(`Moves from a.example to b.example. You will have to sign in again. (${name})`),
      titles.join("\n"),
    );
    for (const news of [/deprecated/, /^Withdrawn/, /<Spam> & eggs/, /has errors/])
      assert.ok(
        titles.some((title) => news.test(title)),
        `${news}`,
      );
    assert.ok(
      feeds[0]?.some(({ author }) => author.includes("東京")),
      "the publisher is named",
    );

    await site.child.stop("SIGTERM");
    assert.ok(!site.child.stderr.includes(moving.version), "pins stay out of the log");
    const ids = (/** @type {any[][]} */ all) => all.map((entries) => entries.map(({ id }) => id));
    assert.deepEqual(
      ids(await read(await serveStored(t, gateway.url, data), paths)),
      ids(feeds),
      "a restart keeps the ids",
    );
  },
);
