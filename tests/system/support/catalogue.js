// All that a server says about a network, in a form that two crawls must agree on.

import assert from "node:assert/strict";

import { crawl, serveStored } from "./seedrack.js";
import { scratch } from "./process.js";

/** @typedef {import("./standin.js").Listing} Listing */
/** @typedef {Awaited<ReturnType<typeof answersOf>>} Answers */

/** @param {Listing[]} templates */
export const pinsOf = (templates) =>
  templates.flatMap(({ id, versions }) => versions.map((version) => ({ id, version })));

/** @param {import("./seedrack.js").Site} site @param {Listing[]} templates */
export async function answersOf(site, templates) {
  /** `first_seen` is by the server's own clock. @param {string} route @param {string} id */
  const timeless = async (route, id) =>
    JSON.parse(await site.text(`/api/v1/${route}`, { id }), (key, value) => (key === "first_seen" ? undefined : value));
  const details = [];
  for (const { id } of templates) details.push(await Promise.all([timeless("template", id), timeless("versions", id)]));
  return {
    details,
    listed: await site.search({ sort: "name" }),
    found: await site.search({ q: "search", sort: "name" }),
    updates: await site.updates(pinsOf(templates)),
  };
}

/** @param {import("node:test").TestContext} t @param {string} gateway @param {string} data @param {Listing[]} templates */
export async function storedAnswers(t, gateway, data, templates) {
  const site = await serveStored(t, gateway, data);
  const answers = await answersOf(site, templates);
  await site.child.stop("SIGTERM");
  return answers;
}

/**
 * Crawls into a new folder, and checks the result against what was signed.
 * @param {import("node:test").TestContext} t @param {string} gateway @param {Listing[]} templates
 */
export async function cleanCrawl(t, gateway, templates) {
  const data = scratch();
  const { stdout } = await crawl(gateway, data);
  const answers = await storedAnswers(t, gateway, data, templates);
  const histories = answers.details.map(([, { items }]) => items.map((/** @type {any} */ item) => item.version));
  assert.deepEqual(
    histories,
    templates.map(({ versions }) => versions.toReversed()),
  );
  const listed = answers.details.filter(([{ status }]) => status === "listed").map(([{ id }]) => id);
  assert.deepEqual(answers.listed.map(({ id }) => id).sort(), listed.sort());
  assert.ok(listed.length > 0.95 * templates.length && answers.found.length > 0);
  return { data, answers, summary: stdout };
}

/** Item by item, so that a failure shows the first difference alone. @param {Answers} actual @param {Answers} expected */
export function assertSameAnswers(actual, expected) {
  for (const part of /** @type {(keyof Answers)[]} */ (Object.keys(expected))) {
    expected[part].forEach((item, at) => assert.deepEqual(actual[part][at], item));
    assert.equal(actual[part].length, expected[part].length, part);
  }
}

/** Each number once and in order, and each template announced once. @param {any[]} log @param {Listing[]} templates */
export function assertWholeLog(log, templates) {
  assert.deepEqual(
    log.map(({ seq }) => seq),
    log.map((_, at) => at + 1),
  );
  const announced = log.filter(({ event }) => event === "listed" || event === "invalid");
  assert.deepEqual(announced.map(({ id }) => id).sort(), templates.map(({ id }) => id).sort());
}
