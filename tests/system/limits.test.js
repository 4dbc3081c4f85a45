// The limits that the integrator's guide states, at the limit and just past it.

import assert from "node:assert/strict";
import { once } from "node:events";
import { connect } from "node:net";
import { text } from "node:stream/consumers";
import { test } from "node:test";

import { until } from "./support/process.js";
import { demo, demoCopy, urlOf } from "./support/seedrack.js";

test("sizes", async (t) => {
  const site = await demoCopy(t);
  const [{ id, version }] = await site.search();
  const pins = (/** @type {number} */ count) =>
    Array.from({ length: count }, (_, at) => ({ id: `${id}-${at}`, version }));
  const post = async (/** @type {string} */ body) =>
    (await site.fetch("/api/v1/updates", undefined, { method: "POST", body })).status;

  assert.equal((await site.updates(pins(10_000))).length, 10_000);
  assert.equal(await post(JSON.stringify({ installs: pins(10_001) })), 413);

  assert.equal(await post('{"installs": []}'.padEnd(8 << 20)), 200);
  assert.equal(await post('{"installs": []}'.padEnd((8 << 20) + 1)), 413);

  const feed = (/** @type {number} */ count) =>
    site.status(`/feeds/pins.atom?${new URLSearchParams(pins(count).map((pin) => ["pin", urlOf(pin)]))}`);
  assert.deepEqual([await feed(50), await feed(51)], [200, 400]);
});

test("by default, a client that keeps posting is told to wait, and can still search", async (t) => {
  const { site } = await demo(t);
  const post = () => site.fetch("/api/v1/updates", undefined, { method: "POST", body: '{"installs": []}' });
  const burst = () => Promise.all(Array.from({ length: 200 }, post));
  assert.deepEqual(new Set((await burst()).map(({ status }) => status)), new Set([200]));
  const refusal = await until("a refusal", async () => (await burst()).find(({ status }) => status === 429));
  assert.ok(Number(refusal.headers.get("retry-after")) >= 1);
  assert.ok((await site.search()).length > 0);
});

test("a connection that stalls is closed: in its headers, in its body, or between requests", async (t) => {
  const { site } = await demo(t);
  /** All that the server says before it closes. @param {string} sent */
  async function stall(sent) {
    const socket = connect(Number(new URL(site.url).port), "127.0.0.1");
    await once(socket, "connect");
    socket.write(sent);
    return text(socket);
  }
  const [headers, body, idle] = await Promise.all([
    stall("GET / HTTP/1.1\r\nHo"),
    stall("POST /api/v1/lint HTTP/1.1\r\nHost: a\r\nContent-Length: 9\r\n\r\n-"),
    stall("GET /healthz HTTP/1.1\r\nHost: a\r\n\r\n"),
  ]);
  assert.doesNotMatch(headers, /200 OK/);
  assert.match(body, /408 .*no pause of 20 seconds/s);
  assert.match(idle, /200 OK/);
});
