// `seedrack outdated --watch`: from a change of tools to a signed webhook, across a restart of the marketplace.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { test } from "node:test";

import { toNodeHandler } from "@modelcontextprotocol/node";
import { Server, createMcpHandler } from "@modelcontextprotocol/server";
import { Webhook } from "standardwebhooks";

import { author, loading, mcp } from "./support/author.js";
import { freePort, listen } from "./support/http.js";
import { scratch, start, until } from "./support/process.js";
import { Site, binary, seedrack, urlOf } from "./support/seedrack.js";
import { WITH_STANDIN, standin } from "./support/standin.js";

test("a change of tools reaches outdated and its webhook", WITH_STANDIN, async (t) => {
  const names = ["search"];
  const handler = createMcpHandler(() => {
    const server = new Server({ name: "test", version: "1.0.0" }, { capabilities: { tools: {} } });
    server.setRequestHandler("tools/list", () => ({
      tools: names.map((name) => ({ name, inputSchema: { type: /** @type {const} */ ("object") } })),
    }));
    return server;
  });
  const owner = await author("owner");
  const pin = await owner.release("/crm", mcp("CRM", await listen(t, toNodeHandler(handler))));
  const [gateway, data, port] = [await standin(t, loading(pin)), scratch(), await freePort()];
  const probing = ["--probe", "--probe-private", "--probe-interval", "1s", "--space", owner.uid];
  const args = ["serve", "--gateway", gateway.url, "--data", data, "--listen", `127.0.0.1:${port}`, ...probing];
  const site = await Site.of(start(t, binary(), args));
  const { digest } = await until("the first list", async () => {
    const reply = await site.fetch("/api/v1/tools", { id: pin.id });
    const tools = await reply.json();
    return tools.digest && tools;
  });

  const secret = `whsec_${Buffer.from("a secret of twenty-four b").toString("base64")}`;
  /** @type {any[]} */
  const posts = [];
  const hook = await listen(t, async (request, response) => {
    posts.push(new Webhook(secret).verify(await text(request), /** @type {any} */ (request.headers)));
    response.end();
  });
  const file = join(scratch(), "pins");
  writeFileSync(file, `${urlOf(pin)} ${digest}\n`);
  const check = ["outdated", file, "--server", site.url];
  const watcher = start(t, binary(), [...check, "--watch", "--webhook", hook], { env: { SEEDRACK_WEBHOOK_SECRET: secret } });
  await watcher.prints("stdout", /1 current/);

  await site.child.stop();
  await watcher.prints("stderr", /trying again/);
  await Site.of(start(t, binary(), args));
  names.push("delete_all");
  await until("the webhook", () => posts.length);
  assert.match(posts[0].text, /CRM.*\n.*delete_all/);
  assert.deepEqual([posts.length, posts[0].results[0].status], [1, "current"]);
  assert.match((await seedrack(check, { exits: 1 })).stdout, /current +review +CRM.*\n +Adds delete_all/);
  await seedrack([...check, "--update", "--fail-on", "reauthorize"]);
  assert.match((await seedrack(check)).stdout, /^1 pin: 1 current/);
});
