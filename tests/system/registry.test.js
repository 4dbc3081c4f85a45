// `/v0.1` against the MCP Registry's own OpenAPI document.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

import { Ajv2020 } from "ajv/dist/2020.js";
import { parse } from "yaml";

import { author, loading, mcp } from "./support/author.js";
import { needs, pathIn } from "./support/prerequisites.js";
import { scratch } from "./support/process.js";
import { conformance } from "./support/schema.js";
import { crawl, demo, seedrack, serveStored } from "./support/seedrack.js";
import { makeNetwork, standin } from "./support/standin.js";

const LIST = "/v0.1/servers";
const VERSIONS = `${LIST}/{serverName}/versions`;
const ONE = `${VERSIONS}/{version}`;
const OFFICIAL = "io.modelcontextprotocol.registry/official";

test("the Registry API", needs("SEEDRACK_TEST_REFERENCES", "SEEDRACK_TEST_STANDIN"), async (t) => {
  const description = parse(readFileSync(pathIn("SEEDRACK_TEST_REFERENCES", "mcp-registry.openapi.yaml"), "utf8"));
  const assertConforms = conformance(new Ajv2020({ strict: false }), description);

  const [{ load }, owner, data] = [await makeNetwork(1030), await author("owner"), scratch()];
  const deprecated = owner.release("/größe 1", {
    ...mcp("🙂".repeat(120), "https://a.example/mcp"),
    deprecated: "Old. ".repeat(200),
  });
  const blocked = owner.release("/spam", mcp("Spam", "https://a.example/mcp"));
  const gateway = await standin(t, [...load, ...loading(deprecated, blocked)]);
  await crawl(gateway.url, data, { flags: ["--gateway", (await demo(t)).gateway] });
  await seedrack(["block", blocked.id, "--reason", "Spam", "--data", data]);
  const site = await serveStored(t, gateway.url, data);

  /** @param {string} route @param {Record<string, string>} parts @param {Record<string, string>} [query] */
  async function get(route, parts, query, status = 200) {
    const reply = await site.fetch(
      route.replace(/\{(\w+)\}/g, (_, name) => encodeURIComponent(parts[name] ?? "")),
      query,
    );
    assert.deepEqual([reply.status, reply.headers.get("access-control-allow-origin")], [status, "*"], reply.url);
    const [body, path] = [await reply.json(), encodeURIComponent(route.replaceAll("/", "~1"))];
    assertConforms(body, `/paths/${path}/get/responses/${status}/content/application~1json/schema`);
    return body;
  }
  /** @param {Record<string, string>} query */
  async function list(query) {
    /** @type {any[]} */
    const items = [];
    for (let cursor = ""; cursor !== undefined;) {
      const page = await get(LIST, {}, { ...query, limit: "100", cursor });
      items.push(...page.servers);
      cursor = page.metadata.nextCursor;
    }
    return items;
  }

  await t.test("every page conforms, and names each version once", async (t) => {
    const items = await list({ include_deleted: "true" });
    t.diagnostic(`${items.length} versions`);
    assert.equal(new Set(items.map(({ server }) => `${server.name} ${server.version}`)).size, items.length);
    assert.deepEqual(
      new Set(items.map(({ _meta }) => _meta[OFFICIAL].status)),
      new Set(["active", "deprecated", "deleted"]),
    );
  });

  const latest = await list({ version: "latest" });
  await t.test("the latest versions are the offered mcp templates", async () => {
    const offered = (await site.search({ executor: "mcp" })).map(({ id, version }) => `${id} ${version}`);
    const named = latest.map(({ server, _meta }) => `${_meta["hm.seedrack/template"].id} ${server.version}`);
    assert.deepEqual(named.sort(), offered.sort());
  });

  await t.test("each server's own routes conform", async () => {
    for (const item of latest) {
      const { name: serverName, version } = item.server;
      assert.deepEqual((await get(VERSIONS, { serverName })).servers[0], item);
      assert.deepEqual(await get(ONE, { serverName, version }), item);
    }
    assert.deepEqual(await get(ONE, { serverName: latest[0].server.name, version: "latest" }), latest[0]);
  });

  await t.test("a miss conforms", async () => {
    await get(VERSIONS, { serverName: "com.example/missing" }, undefined, 404);
    await get(ONE, { serverName: latest[0].server.name, version: "1.0.0" }, undefined, 404);
    assert.deepEqual(await list({ search: "no-such-server" }), []);
  });
});
