// The binary, as its users run it. Each command that takes a gateway is given one on loopback.

import assert from "node:assert/strict";
import { once } from "node:events";
import { get } from "node:http";
import { json } from "node:stream/consumers";

import { pathIn } from "./prerequisites.js";
import { run, scratch, start, until } from "./process.js";

/** @typedef {import("node:test").TestContext} TestContext */
/** @typedef {{id: string, version: string}} Pin */
/** @typedef {Record<string, string>} Query */

export const binary = () => pathIn("SEEDRACK_BIN");

/** @param {string[]} args @param {Parameters<typeof run>[2]} [options] */
export const seedrack = (args, options) => run(binary(), args, options);

/** @param {string} gateway @param {string} data @param {{flags?: string[], exits?: number | number[]}} [options] */
export const crawl = (gateway, data, { flags = [], exits } = {}) =>
  seedrack(["crawl", "--gateway", gateway, "--data", data, ...flags], { exits });

export const ANY_PORT = ["--listen", "127.0.0.1:0"];
/** For a test that waits for deletions and moves, which only a sweep finds. */
export const EAGER = ["--poll-interval", "200ms", "--sweep-interval", "300ms"];

/** @param {TestContext} t @param {string} gateway @param {{data?: string, flags?: string[], env?: NodeJS.ProcessEnv}} [options] */
export function serve(t, gateway, { data = scratch(), flags = [], env } = {}) {
  const args = ["serve", "--gateway", gateway, "--data", data, "--rate-limit", "0", ...ANY_PORT, ...flags];
  return Site.of(start(t, binary(), args, { env }));
}

/** Serves what is stored. @param {TestContext} t @param {string} gateway @param {string} data */
export const serveStored = (t, gateway, data) => serve(t, gateway, { data, flags: ["--no-crawl"] });

/** The demo, and the address of its own gateway. @param {TestContext} t @param {string} [cwd] */
export async function demo(t, cwd) {
  const site = await Site.of(start(t, binary(), ["demo", ...ANY_PORT], { cwd, env: { TMPDIR: scratch() } }));
  return { site, gateway: await site.child.prints("stderr", /gateway is (http:\/\/127\.0\.0\.1:\d+)/) };
}

/** The demo's templates, served with no rate limit. @param {TestContext} t */
export async function demoCopy(t) {
  const [{ gateway }, data] = [await demo(t), scratch()];
  await crawl(gateway, data);
  return serveStored(t, gateway, data);
}

/** @param {string} id */
export const pageOf = (id) => id.replace("hm://", "/hm/");

/** @param {Pin} pin */
export const urlOf = ({ id, version }) => `${id}?v=${version}`;

/** A running server. */
export class Site {
  /** @param {import("./process.js").Child} child @param {string} url */
  constructor(child, url) {
    this.child = child;
    this.url = url;
  }

  /** @param {import("./process.js").Child} child */
  static async of(child) {
    return new Site(child, await child.prints("stdout", /^listening on (http:\S+)\n/));
  }

  /** @param {string} path @param {Query} [query] @param {RequestInit} [init] */
  fetch(path, query, init) {
    return fetch(`${this.url}${path}${query ? `?${new URLSearchParams(query)}` : ""}`, init);
  }

  /** @param {string} path @param {Query} [query] @param {RequestInit} [init] */
  async text(path, query, init) {
    const reply = await this.fetch(path, query, init);
    const text = await reply.text();
    assert.equal(reply.status, 200, `${reply.url}: ${text.slice(0, 500)}`);
    return text;
  }

  /** @param {string} path @param {Query} [query] */
  async status(path, query) {
    const reply = await this.fetch(path, query);
    await reply.arrayBuffer();
    return reply.status;
  }

  /** @param {string} route @param {Query} [query] */
  async api(route, query) {
    return JSON.parse(await this.text(`/api/v1/${route}`, query));
  }

  /** @param {Pin[]} pins @returns {Promise<any[]>} */
  async updates(pins) {
    const body = JSON.stringify({ installs: pins.map(({ id, version }) => ({ id, version })) });
    const init = { method: "POST", headers: { "content-type": "application/json" }, body };
    return JSON.parse(await this.text("/api/v1/updates", undefined, init)).results;
  }

  /** @param {Pin[]} pins */
  async statuses(pins) {
    return (await this.updates(pins)).map((result) => result.status);
  }

  /** Waits until the update check gives a pin this status. @param {Pin} pin @param {string} status */
  reports(pin, status) {
    const find = async () => (await this.updates([pin])).find((result) => result.status === status);
    return until(`${urlOf(pin)} to be ${status}`, find);
  }

  /** Every match, through all pages. @param {Query} [query] */
  async search(query) {
    /** @type {any[]} */
    const items = [];
    for (let cursor = ""; cursor !== null;) {
      const page = await this.api("templates", { ...query, limit: "100", cursor });
      items.push(...page.items);
      cursor = page.next;
    }
    return items;
  }

  /** @param {Query} [query] */
  async ids(query) {
    return (await this.search(query)).map((item) => item.id);
  }

  /** The log after a cursor. */
  async log(cursor = "") {
    /** @type {any[]} */
    const items = [];
    for (;;) {
      const page = await this.api("changes", { cursor });
      if (page.items.length === 0) return items;
      items.push(...page.items);
      cursor = page.cursor;
    }
  }

  /** Starts a long poll, and returns once the server has it. @param {string} cursor */
  async awaitChanges(cursor) {
    const request = get(`${this.url}/api/v1/changes?cursor=${cursor}&wait=60`);
    /** @type {Promise<any>} */
    const reply = once(request, "response").then(([response]) => json(response));
    await once(request, "finish");
    await this.text("/readyz");
    return { reply };
  }

  /** Follows every link on the site, but for combined filters. Gives each path's status and text. */
  async walk(starts = ["/"]) {
    const paths = new Set(starts);
    /** @type {Map<string, {status: number, text: string}>} */
    const replies = new Map();
    for (const path of paths) {
      const reply = await this.fetch(path);
      const text = await reply.text();
      replies.set(path, { status: reply.status, text });
      for (const [, link = ""] of text.replaceAll(this.url, "").matchAll(/ (?:href|src)="(\/[^"#]*)/g)) {
        const next = link.replace(/&(#38|amp);/g, "&");
        if (!/^\/(hm\/\w+)?\?.*&/.test(next)) paths.add(next);
      }
    }
    return replies;
  }
}
