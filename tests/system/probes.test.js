// `--probe`, against real MCP servers. Every address in these documents is a server of this test's own.

import assert from "node:assert/strict";
import { test } from "node:test";

import { toNodeHandler } from "@modelcontextprotocol/node";
import { McpServer as LegacyServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { McpServer, createMcpHandler } from "@modelcontextprotocol/server";

import { author, loading, mcp, send } from "./support/author.js";
import { closedUrl, listen } from "./support/http.js";
import { scratch, until } from "./support/process.js";
import { EAGER, pageOf, serve } from "./support/seedrack.js";
import { WITH_STANDIN, standin } from "./support/standin.js";

/** @typedef {import("node:http").RequestListener} Handler */

const INFO = { name: "test", version: "1.0.0" };

/** @param {{legacy?: "reject"}} options @returns {Handler} */
const modern = (options) => toNodeHandler(createMcpHandler(() => new McpServer(INFO), options));

/** @type {(...args: Parameters<Handler>) => Promise<void>} */
const legacy = async (request, response) => {
  const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined });
  await new LegacyServer(INFO).connect(transport);
  await transport.handleRequest(request, response);
};

/** @param {{registers: boolean}} options @returns {Handler} */
const login =
  ({ registers }) =>
  (request, response) => {
    const origin = `http://${request.headers.host}`;
    /** @type {Record<string, object>} */
    const documents = {
      "/.well-known/oauth-protected-resource/mcp": { resource: `${origin}/mcp`, authorization_servers: [origin] },
      "/.well-known/oauth-authorization-server": {
        issuer: origin,
        authorization_endpoint: `${origin}/authorize`,
        token_endpoint: `${origin}/token`,
        code_challenge_methods_supported: ["S256"],
        ...(registers && { registration_endpoint: `${origin}/register` }),
      },
    };
    const document = documents[request.url ?? ""];
    const challenge = `Bearer resource_metadata="${origin}/.well-known/oauth-protected-resource/mcp"`;
    if (document) response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify(document));
    else response.writeHead(401, { "www-authenticate": challenge }).end();
  };

/** @type {[name: string, outcome: string, handler?: Handler][]} */
const ENDPOINTS = [
  ["both-eras", "reachable", modern({})],
  ["modern", "reachable", modern({ legacy: "reject" })],
  ["legacy", "reachable", legacy],
  ["login", "needs_sign_in", login({ registers: true })],
  ["login-without-registration", "needs_client_id", login({ registers: false })],
  ["api-key", "needs_sign_in", (_, response) => response.writeHead(401).end()],
  [
    "page",
    "not_mcp",
    (_, response) => response.writeHead(200, { "content-type": "text/html" }).end("<h1>Welcome</h1>"),
  ],
  ["closed", "unreachable"],
];

/** @param {import("./support/seedrack.js").Site} site @param {string} id */
async function probeOf(site, id) {
  const probed = async () => (await site.search()).find((item) => item.id === id)?.probe;
  return (await until(`a probe of ${id}`, probed)).outcome;
}

test("probes", WITH_STANDIN, async (t) => {
  const owner = await author("owner");
  /** @type {import("node:http").IncomingMessage[]} */
  const requests = [];
  const releases = await Promise.all(
    ENDPOINTS.map(async ([name, outcome, handler]) => {
      const url = handler
        ? await listen(t, (request, response) => (requests.push(request), handler(request, response)))
        : await closedUrl();
      return { ...owner.release(`/${name}`, mcp(name, `${url}/mcp`)), url, outcome };
    }),
  );
  // A name meets the guard in the resolver, and a number before it.
  const named = owner.release("/named", mcp("Named", `${releases[0]?.url.replace("127.0.0.1", "localhost")}/mcp`));
  const all = [...releases, { ...named, outcome: "reachable" }];
  const gateway = await standin(t, loading(...all, owner.home({ name: "Owner", siteUrl: releases[0]?.url })));

  await t.test("by default, nothing that a document names is contacted", async (t) => {
    const site = await serve(t, gateway.url);
    for (const release of all) await site.reports(release, "current");
    await site.walk();
    assert.deepEqual(
      (await site.search()).filter((item) => item.probe),
      [],
    );
    assert.equal(requests.length, 0);
  });

  await t.test("without --probe-private, no loopback server is contacted", async (t) => {
    const site = await serve(t, gateway.url, { flags: ["--probe"] });
    for (const { id } of all) assert.equal(await probeOf(site, id), "unreachable");
    assert.equal(requests.length, 0);
  });

  const options = { data: scratch(), flags: [...EAGER, "--probe", "--probe-private", "--space", owner.uid] };
  await t.test("each kind of endpoint is told apart, and can be filtered by", async (t) => {
    const site = await serve(t, gateway.url, options);
    for (const { id, outcome } of all) assert.equal(await probeOf(site, id), outcome, id);
    for (const probe of new Set(all.map(({ outcome }) => outcome))) {
      const expected = all.filter(({ outcome }) => outcome === probe).map(({ id }) => id);
      assert.deepEqual((await site.ids({ probe })).sort(), expected.sort());
    }
    const last = (await site.search()).slice(-2).map(({ probe }) => probe.outcome);
    assert.deepEqual(last.sort(), ["not_mcp", "unreachable"]);
    assert.deepEqual(
      requests.filter(({ url, headers }) => url === "/register" || headers.authorization || headers.cookie),
      [],
    );
  });

  await t.test("a restart probes only what is new", async (t) => {
    const probesSoFar = () => requests.filter(({ method }) => method === "POST").length;
    const [before, site] = [probesSoFar(), await serve(t, gateway.url, options)];
    const fresh = owner.release("/fresh", mcp("Fresh", `${await closedUrl()}/mcp`));
    await send(gateway.url, fresh);
    await probeOf(site, fresh.id);
    assert.equal(probesSoFar(), before);
  });
});

test("a domain is verified only if the site and the home document name each other", WITH_STANDIN, async (t) => {
  const [owner, impostor, closed] = [await author("owner"), await author("impostor"), await closedUrl()];
  const ownersSite = await standin(t, ["--site", owner.uid]);
  const [real, copy] = [
    owner.release("/crm", mcp("CRM", `${closed}/mcp`)),
    impostor.release("/crm", mcp("CRM", `${closed}/mcp`)),
  ];
  const homes = [owner, impostor].map((publisher) => publisher.home({ name: "Acme", siteUrl: ownersSite.url }));
  const gateway = await standin(t, loading(real, copy, ...homes));
  const flags = [...EAGER, "--probe", "--probe-private", "--space", owner.uid, "--space", impostor.uid];
  const site = await serve(t, gateway.url, { flags });

  await until(
    "both claims to be checked",
    async () => (await ownersSite.stats()).endpoints["GET /hm/api/config"] === 2,
  );
  await until("a verified domain", async () => (await site.ids({ verified: "true" })).length > 0);
  const ranked = (await site.search({ q: "crm" })).map(({ id, publisher }) => [id, publisher.verified_domain]);
  assert.deepEqual(ranked, [
    [real.id, "127.0.0.1"],
    [copy.id, null],
  ]);
  assert.match(await site.text(pageOf(`hm://${owner.uid}`)), /verified/i);

  await send(gateway.url, owner.home({ siteUrl: closed }));
  await until("the domain to go with its claim", async () => (await site.ids({ verified: "true" })).length === 0);
});
