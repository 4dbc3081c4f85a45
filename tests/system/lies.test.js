// Nothing that a gateway says, and no forged blob, is shown as a template's content.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { fileURLToPath } from "node:url";

import { scratch } from "./support/process.js";
import { crawl, pageOf, serveStored, urlOf } from "./support/seedrack.js";
import { WITH_STANDIN, makeNetwork, standin } from "./support/standin.js";

const LIE = /evil\.example/;

/** Asks for each pin by every route, and follows all links. @param {import("./support/seedrack.js").Site} site @param {import("./support/seedrack.js").Pin[]} pins */
async function assertNoLie(site, pins) {
  const starts = pins.flatMap(({ id, version }) => {
    const [address, pin] = [new URLSearchParams({ id }), new URLSearchParams({ id, version })];
    return [
      ...["template", "install", "proof"].flatMap((route) => [
        `/api/v1/${route}?${address}`,
        `/api/v1/${route}?${pin}`,
      ]),
      ...["", "/:source", "/:setup"].flatMap((view) => [`${pageOf(id)}${view}`, `${pageOf(id)}${view}?v=${version}`]),
      `/api/v1/versions?${address}`,
      `/api/v1/diff?${address}&from=${version}`,
      `${pageOf(id)}/:diff?from=${version}`,
      `/feeds/template.atom?${address}`,
      `/feeds/pins.atom?pin=${encodeURIComponent(urlOf({ id, version }))}`,
    ];
  });
  const lists = [
    "/",
    "/status",
    "/feeds/new.atom",
    "/api/v1/templates?limit=100",
    "/v0.1/servers?limit=100&include_deleted=true",
  ];
  const replies = await site.walk([...lists, ...starts]);
  const paths = (/** @type {(reply: {status: number, text: string}) => boolean} */ is) =>
    [...replies].filter(([path, reply]) => !path.startsWith("/rules") && is(reply)).map(([path]) => path);
  assert.deepEqual(
    paths(({ status }) => status >= 500),
    [],
  );
  assert.deepEqual(
    paths(({ text }) => LIE.test(text)),
    [],
  );
  assert.doesNotMatch(JSON.stringify(await site.updates(pins)), LIE);
  return replies.size;
}

for (const flags of [["--lie"], ["--lie", "--no-query-documents"]]) {
  test(`a gateway's false rendering is never shown (${flags.join(" ")})`, WITH_STANDIN, async (t) => {
    const [{ templates, load }, data] = [await makeNetwork(10), scratch()];
    const gateway = await standin(t, [...flags, ...load]);
    assert.match(await (await fetch(`${gateway.url}/api/Resource?id=${templates[0]?.id}`)).text(), LIE);
    await crawl(gateway.url, data);
    const site = await serveStored(t, gateway.url, data);
    assert.equal((await site.search()).length, templates.length);
    const count = await assertNoLie(
      site,
      templates.map(({ id, versions: [version = ""] }) => ({ id, version })),
    );
    t.diagnostic(`${count} replies read`);
  });
}

test("forged Refs that a gateway serves are never shown", WITH_STANDIN, async (t) => {
  const file = fileURLToPath(new URL("../data/authority.json", import.meta.url));
  /** @type {any[]} */
  const cases = JSON.parse(readFileSync(file, "utf8")).cases;
  const [gateway, data] = [await standin(t, ["--load", file]), scratch()];
  // One case withholds a Change on purpose.
  const { stderr } = await crawl(gateway.url, data, { exits: [0, 1] });
  assert.match(stderr, /Refused blob/);
  const site = await serveStored(t, gateway.url, data);
  const forged = cases.map(({ id, forged }) => ({ id, version: forged.version }));
  t.diagnostic(`${await assertNoLie(site, forged)} replies read`);
  assert.ok(!(await site.statuses(forged)).includes("current"));

  await t.test("and each true document is", async () => {
    for (const { name, id, expect } of cases.filter((it) => it.expect.outcome === "document" && !it.advisory)) {
      const reply = await site.fetch("/api/v1/template", { id, version: expect.version });
      assert.deepEqual((await reply.json()).document?.metadata, expect.metadata, name);
    }
  });
});
