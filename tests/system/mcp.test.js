// `/mcp`, through the official TypeScript client.

import assert from "node:assert/strict";
import { test } from "node:test";

import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

import { scratch, until } from "./support/process.js";
import { crawl, demo, seedrack, serveStored } from "./support/seedrack.js";

test("an agent searches, reads and checks, and sees nothing that is blocked", async (t) => {
  const [{ gateway }, data] = [await demo(t), scratch()];
  await crawl(gateway, data);
  const site = await serveStored(t, gateway, data);
  const client = new Client({ name: "test", version: "1.0.0" });
  await client.connect(new StreamableHTTPClientTransport(new URL("/mcp", site.url)));
  t.after(() => client.close());
  /** @param {string} name @param {Record<string, unknown>} input @returns {Promise<any>} */
  const call = async (name, input) => (await client.callTool({ name, arguments: input })).structuredContent;

  const { tools } = await client.listTools();
  assert.deepEqual(
    tools.map(({ name, annotations }) => [name, annotations?.readOnlyHint]),
    ["search_connectors", "get_connector", "check_updates"].map((name) => [name, true]),
  );
  const found = await call("search_connectors", { query: "web search", limit: 1 });
  const [{ id, name }] = found.items;
  assert.deepEqual([name, found.items.length], ["Web search", 1]);
  const connector = await call("get_connector", { id });
  assert.equal(connector.install.credential_origin, "https://mcp.search.example");
  const installs = [{ id, version: (await site.api("versions", { id })).items.at(-1).version }];
  const checked = await call("check_updates", { installs });
  assert.equal(checked.results[0].update.risk, "reauthorize");
  for (const reply of [found, connector, checked]) assert.match(reply._untrusted, /untrusted/);
  assert.equal((await client.callTool({ name: "get_connector", arguments: { id: "nonsense" } })).isError, true);

  await seedrack(["block", id, "--reason", "Malware", "--data", data]);
  await site.reports(connector.install, "blocked");
  const replies = [await call("search_connectors", { query: "web search" }), await call("get_connector", { id })];
  assert.doesNotMatch(JSON.stringify(replies), /mcp\.search\.example/);
});

test("the newest protocol needs no handshake, and calls count against the rate limit", async (t) => {
  const { site } = await demo(t);
  const version = "2026-07-28";
  const _meta = { "io.modelcontextprotocol/protocolVersion": version, "io.modelcontextprotocol/clientCapabilities": {} };
  const list = () =>
    site.fetch("/mcp", undefined, {
      method: "POST",
      headers: {
        accept: "application/json, text/event-stream",
        "content-type": "application/json",
        "mcp-protocol-version": version,
        "mcp-method": "tools/list",
      },
      body: JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/list", params: { _meta } }),
    });
  assert.equal((await (await list()).json()).result.tools.length, 3);
  await until("a refusal", async () =>
    (await Promise.all(Array.from({ length: 400 }, list))).some(({ status }) => status === 429),
  );
});
