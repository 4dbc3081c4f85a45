// Observing tools, on servers built with the official SDKs and on ones that misbehave. All are this test's own.

import assert from "node:assert/strict";
import { json } from "node:stream/consumers";
import { test } from "node:test";

import { toNodeHandler } from "@modelcontextprotocol/node";
import { Server as LegacyServer } from "@modelcontextprotocol/sdk/server/index.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { Server, createMcpHandler } from "@modelcontextprotocol/server";

import { author, loading, mcp } from "./support/author.js";
import { listen } from "./support/http.js";
import { until } from "./support/process.js";
import { serve, urlOf } from "./support/seedrack.js";
import { WITH_STANDIN, standin } from "./support/standin.js";

/** @typedef {(request: import("node:http").IncomingMessage, response: import("node:http").ServerResponse, body: any) => unknown} Handler */

const INFO = { name: "test", version: "1.0.0" };
const OPTIONS = { capabilities: { tools: {} }, instructions: "Be brief." };
const tool = (/** @type {string} */ name) => ({ name, inputSchema: { type: /** @type {const} */ ("object") } });
const tools = ["a", "b", "c", "d", "e"].map(tool);

/** @param {{params?: {cursor?: string}}} request */
function page({ params }) {
  const start = Number(params?.cursor ?? 0);
  return { tools: tools.slice(start, start + 2), ...(start + 2 < tools.length && { nextCursor: `${start + 2}` }) };
}

const modern = toNodeHandler(
  createMcpHandler(
    () => {
      const server = new Server(INFO, OPTIONS);
      server.setRequestHandler("tools/list", page);
      return server;
    },
    { legacy: "reject" },
  ),
);

/** @type {Map<unknown, StreamableHTTPServerTransport>} */
const sessions = new Map();

/** @type {Handler} */
async function legacy(request, response, body) {
  const known = sessions.get(request.headers["mcp-session-id"]);
  if (known) return known.handleRequest(request, response, body);
  /** @type {StreamableHTTPServerTransport} */
  const transport = new StreamableHTTPServerTransport({
    sessionIdGenerator: () => crypto.randomUUID(),
    onsessioninitialized: (id) => void sessions.set(id, transport),
  });
  const server = new LegacyServer(INFO, OPTIONS);
  server.setRequestHandler(ListToolsRequestSchema, page);
  await server.connect(transport);
  return transport.handleRequest(request, response, body);
}

/** A server that is sound until it is asked for its tools. @param {Handler} handler @returns {Handler} */
const listing = (handler) => (request, response, body) =>
  (body?.method === "tools/list" ? handler : modern)(request, response, body);

const JSON_TYPE = { "content-type": "application/json" };

/** @type {[name: string, expected: RegExp, handler: Handler][]} */
const ENDPOINTS = [
  ["hangs", /not_observed no MCP server answered/, () => {}],
  ["hangs-in-its-list", /not_observed it did not answer/, listing(() => {})],
  [
    "pages-for-ever",
    /not_observed .* 200 pages/,
    listing((_, response, { id }) =>
      response.writeHead(200, JSON_TYPE).end(JSON.stringify({ id, result: { tools: [], nextCursor: `${id}` } })),
    ),
  ],
  ["floods", /not_observed .* 4 MiB/, listing((_, response) => response.writeHead(200, JSON_TYPE).end(FLOOD))],
  ["login", /needs_sign_in/, (_, response) => response.writeHead(401).end()],
  ["login-for-its-list", /needs_sign_in/, listing((_, response) => response.writeHead(401).end())],
  ["modern", /^observed null/, modern],
  ["legacy", /^observed null/, legacy],
];
const FLOOD = Buffer.alloc(100_000_000, " ");

test("tools are listed in both eras, and no server delays another", WITH_STANDIN, async (t) => {
  const [owner, methods] = [await author("owner"), new Set()];
  const endpoints = await Promise.all(
    ENDPOINTS.map(async ([name, expected, handler]) => {
      const url = await listen(t, async (request, response) => {
        const body = /** @type {any} */ (request.method === "POST" ? await json(request) : undefined);
        if (body) methods.add(body.method);
        await handler(request, response, body);
      });
      return { ...owner.release(`/${name}`, mcp(name, `${url}/mcp`)), expected };
    }),
  );
  const gateway = await standin(t, loading(...endpoints));
  const flags = ["--probe", "--probe-private", "--probe-interval", "1s", "--space", owner.uid];
  const site = await serve(t, gateway.url, { flags });
  for (const pin of endpoints) await site.reports(pin, "current");
  /** @param {string} id */
  const probed = (id) =>
    until(`a probe of ${id}`, async () => {
      const reply = await site.api("tools", { id });
      return (reply.digest ?? reply.reason) && reply;
    });

  const sound = endpoints.slice(-2);
  const lists = await Promise.all(sound.map(({ id }) => probed(id)));
  assert.equal(lists[0].digest, lists[1].digest);
  assert.deepEqual([lists[0].instructions, lists[0].tools.length], ["Be brief.", 5]);

  tools.push(tool("delete_all"));
  for (const pin of sound) {
    const body = JSON.stringify({ installs: [{ id: pin.id, version: pin.version, tools: lists[0].digest }] });
    const result = await until("the change", async () => {
      const [result] = JSON.parse(await site.text("/api/v1/updates", undefined, { method: "POST", body })).results;
      return result.tools.status === "changed" && result;
    });
    assert.deepEqual([result.status, result.tools.changes[0].tool], ["current", "delete_all"]);
    assert.match(await site.text("/feeds/pins.atom", { pin: `${urlOf(pin)} ${lists[0].digest}` }), /delete_all/);
  }
  // All that happened while the first probe of this one was still waiting.
  assert.equal((await site.api("tools", { id: endpoints[0]?.id ?? "" })).reason, null);

  for (const { id, expected } of endpoints) {
    const { state, reason } = await probed(id);
    assert.match(`${state} ${reason}`, expected, id);
  }
  assert.deepEqual([...methods].sort(), ["initialize", "notifications/initialized", "server/discover", "tools/list"]);
});
