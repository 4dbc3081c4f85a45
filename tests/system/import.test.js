// From a running MCP server, and from a whole registry, to listed pages.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

import { toNodeHandler } from "@modelcontextprotocol/node";
import { McpServer as LegacyServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { McpServer, createMcpHandler } from "@modelcontextprotocol/server";
import { parse } from "yaml";

import { listen } from "./support/http.js";
import { needs, pathIn } from "./support/prerequisites.js";
import { scratch, until } from "./support/process.js";
import { crawl, demo, pageOf, seedrack, serveStored } from "./support/seedrack.js";
import { standin } from "./support/standin.js";

/** @typedef {import("node:http").RequestListener} Handler */

const INFO = { name: "acme-orders-mcp", version: "1.0.0" };
const modern = toNodeHandler(createMcpHandler(() => new McpServer(INFO)));

/** @type {(...args: Parameters<Handler>) => Promise<void>} */
const legacy = async (request, response) => {
  const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined });
  await new LegacyServer({ ...INFO, title: "Orders" }).connect(transport);
  await transport.handleRequest(request, response);
};

/** @param {boolean} registers @returns {Handler} */
const oauth = (registers) => (request, response) => {
  const issuer = `http://${request.headers.host}`;
  const document = request.url?.includes("protected-resource")
    ? { authorization_servers: [issuer], resource_name: "Acme Cloud" }
    : { issuer, ...(registers && { registration_endpoint: issuer }) };
  if (request.url?.includes(".well-known")) response.end(JSON.stringify(document));
  else response.writeHead(401).end();
};

test("a server's answer settles the name, auth and clientId", async (t) => {
  /** @type {[Handler, string, string, boolean][]} */
  const cases = [
    [modern, "Acme Orders", "none", false],
    [legacy, "Orders", "none", false],
    [oauth(true), "Acme Cloud", "oauth", false],
    [oauth(false), "Acme Cloud", "oauth", true],
    [(_, response) => response.writeHead(401).end(), "Service at 127.0.0.1", "secret", false],
  ];
  for (const [handler, ...expected] of cases) {
    const { stdout } = await seedrack(["import", `${await listen(t, handler)}/mcp`]);
    const { name, auth, params } = parse(stdout.split("---\n")[1] ?? "");
    assert.deepEqual([name, auth, Boolean(params?.clientId)], expected);
  }
});

test("a new author gets from a URL to a listed page", async (t) => {
  const [{ site, gateway }, cwd] = [await demo(t), scratch()];
  await seedrack(["key", "new"], { cwd });
  await seedrack(["import", await listen(t, modern), "--output", "orders.md"], { cwd });
  const { stdout } = await seedrack(["publish", "orders.md", "--path", "/orders", "--gateway", gateway], { cwd });
  await until("the page", async () => (await site.fetch(pageOf(stdout.trim()))).ok);
});

test("a registry's servers are listed, and a second run signs nothing", needs("SEEDRACK_TEST_STANDIN", "SEEDRACK_TEST_CORPUS"), async (t) => {
  const [gateway, cwd, data, file] = [await standin(t), scratch(), scratch(), pathIn("SEEDRACK_TEST_CORPUS", "registry.json")];
  await seedrack(["key", "new"], { cwd });
  const both = async () => {
    await seedrack(["import", file, "--output-dir", "c"], { cwd });
    await seedrack(["publish", "c", "--path", "/c", "--gateway", gateway.url], { cwd });
    return (await gateway.stats()).endpoints["POST /api/PublishBlobs"];
  };
  assert.equal(await both(), await both());
  /** @type {any[]} */
  const items = JSON.parse(readFileSync(file, "utf8")).servers;
  const remote = items.filter(({ server, _meta }) => server.remotes && Object.values(_meta)[0].isLatest);
  await crawl(gateway.url, data);
  const { total } = await (await serveStored(t, gateway.url, data)).api("templates");
  assert.ok(total >= 0.95 * remote.length, `${total} of ${remote.length}`);
});
