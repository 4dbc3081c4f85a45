// Servers of the tests' own, on loopback.

import { once } from "node:events";
import { createServer, request } from "node:http";

/** @param {import("node:http").Server} server */
async function bind(server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  return /** @type {import("node:net").AddressInfo} */ (server.address()).port;
}

/** @param {import("node:test").TestContext} t @param {import("node:http").RequestListener} handler */
export async function listen(t, handler) {
  const server = createServer(handler);
  t.after(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${await bind(server)}`;
}

/** A port that was free a moment ago. */
export async function freePort() {
  const server = createServer();
  const port = await bind(server);
  await once(server.close(), "close");
  return port;
}

export const closedUrl = async () => `http://127.0.0.1:${await freePort()}`;

/**
 * Passes each request on once `before` has settled, so that a test can act at an exact point of a crawl.
 * @param {import("node:test").TestContext} t @param {string} upstream @param {() => unknown} before
 */
export function relay(t, upstream, before) {
  return listen(t, async (incoming, outgoing) => {
    await before();
    const onward = request(upstream + incoming.url, { method: incoming.method, headers: incoming.headers });
    onward.on("response", (reply) => reply.pipe(outgoing.writeHead(reply.statusCode ?? 502, reply.headers)));
    onward.on("error", () => outgoing.destroy());
    incoming.pipe(onward);
  });
}
