// The binary alone, in an empty folder: every page, asset, starter and migration is inside it.

import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";
import { test } from "node:test";

import { closedUrl } from "./support/http.js";
import { scratch, start, until } from "./support/process.js";
import { ANY_PORT, Site, binary, demo, seedrack } from "./support/seedrack.js";

const STATIC = new URL("../../static/", import.meta.url);
const STARTERS = readdirSync(new URL("../../examples/", import.meta.url)).filter((name) => name.endsWith(".md"));

const UNLINKED = [
  "/healthz",
  "/readyz",
  "/metrics",
  "/openapi.json",
  "/schema/template.json",
  "/v0.1/servers",
  "/sitemap.xml",
  "/robots.txt",
];
const LINKED = [
  /^\/hm\/\w+$/,
  /^\/hm\/\w+\/[^:?]+$/,
  /:versions/,
  /:diff/,
  /:reviews/,
  /:source/,
  /^\/lint/,
  /^\/rules\//,
  /^\/submit/,
  /^\/updates/,
  /^\/status/,
  /^\/static\//,
  /^\/feeds\//,
];

/** @param {Site} site */
async function assertWhole(site) {
  const replies = [...(await site.walk(["/", ...UNLINKED]))];
  assert.deepEqual(
    replies.filter(([, { status }]) => status !== 200).map(([path, { status }]) => `${status} ${path}`),
    [],
  );
  for (const kind of LINKED)
    assert.ok(
      replies.some(([path]) => kind.test(path)),
      `no link leads to ${kind}`,
    );
  for (const name of readdirSync(STATIC)) {
    const served = Buffer.from(await (await site.fetch(`/static/${name}`)).arrayBuffer());
    assert.ok(served.equals(readFileSync(new URL(name, STATIC))), `${name} differs from the source's`);
  }
}

test("demo serves every starter, page and asset, and leaves no file", async (t) => {
  const cwd = scratch();
  const { site } = await demo(t, cwd);
  const ids = await site.ids();
  for (const name of STARTERS)
    assert.ok(
      ids.some((id) => id.endsWith(`/${name.slice(0, -3)}`)),
      name,
    );
  await assertWhole(site);
  assert.equal(await site.child.stop("SIGINT"), 0);
  assert.deepEqual(readdirSync(cwd), []);
});

test("serve makes its database, crawls and serves", async (t) => {
  const [cwd, source] = [scratch(), await demo(t)];
  const site = await Site.of(start(t, binary(), ["serve", "--gateway", source.gateway, ...ANY_PORT], { cwd }));
  const expected = await source.site.ids({ sort: "name" });
  await until("the crawl", async () => (await site.ids()).length === expected.length);
  assert.deepEqual(await site.ids({ sort: "name" }), expected);
  await assertWhole(site);
  assert.deepEqual(readdirSync(cwd), ["seedrack-data"]);
});

test("new, lint, explain and completions work", async () => {
  const [cwd, gateway] = [scratch(), await closedUrl()];
  await seedrack(["lint", ".", "--gateway", gateway], { cwd, exits: 2 });
  for (const executor of ["mcp", "sql", "code"])
    await seedrack(["new", executor, "--output", `${executor}.md`], { cwd });
  const { errors, warnings, files } = JSON.parse(
    (await seedrack(["lint", ".", "--format", "json", "--gateway", gateway], { cwd })).stdout,
  );
  assert.deepEqual([errors, warnings, files.length], [0, 0, 3]);
  assert.match((await seedrack(["explain", "undeclared-param"])).stdout, /params/);
  assert.match((await seedrack(["completions", "bash"])).stdout, /publish/);
});
