// An operator names and curates a marketplace, as the guide says to.

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { author, loading, mcp, send } from "./support/author.js";
import { postgres } from "./support/postgres.js";
import { needs } from "./support/prerequisites.js";
import { scratch, until } from "./support/process.js";
import { EAGER, pageOf, seedrack, serve, urlOf } from "./support/seedrack.js";
import { WITH_STANDIN, standin } from "./support/standin.js";

/** The guide's own file, with a real template in it. @param {string} id */
function siteFile(id) {
  const guide = readFileSync(new URL("../../docs/operators.md", import.meta.url), "utf8");
  const [folder, text] = [scratch(), /```toml\n(.*?)```/s.exec(guide)?.[1] ?? ""];
  writeFileSync(join(folder, "logo.svg"), readFileSync(new URL("../../static/logo.svg", import.meta.url)));
  const filled = text.replace(/hm:\/\/z6Mk…[^"]*/, id).replace("z6Mk…", spaceOf(id));
  writeFileSync(join(folder, "site.toml"), filled);
  return join(folder, "site.toml");
}

/** @param {string} id */
const spaceOf = (id) => id.split("/")[2] ?? "";

/** @param {import("node:test").TestContext} t @param {string[]} storage @param {number} replicas */
async function curate(t, storage, replicas) {
  const owner = await author("owner");
  const first = owner.release("/crm", mcp("CRM", "https://a.example/mcp"));
  const gateway = await standin(t, loading(first));
  const flags = ["--site", siteFile(first.id), "--curated", "--space", spaceOf(first.id), ...EAGER];
  const where = replicas > 1 ? { flags: [...flags, ...storage] } : { flags, data: storage[1] };
  const sites = await Promise.all(Array.from({ length: replicas }, () => serve(t, gateway.url, where)));
  const [site] = sites;
  assert.ok(site);
  /** @param {string[]} args */
  const approve = async (...args) => (await seedrack(["approve", ...args, ...storage])).stdout;
  /** @param {{id: string, version: string}} pin @param {string} status */
  const allReport = (pin, status) => Promise.all(sites.map((site) => site.reports(pin, status)));

  for (const { reason } of await allReport(first, "blocked")) assert.match(reason, /not approved/);
  assert.deepEqual(await site.ids(), []);
  assert.ok((await approve("--list")).includes(urlOf(first)));
  await approve(urlOf(first), "--reason", "Ticket SEC-12");
  await allReport(first, "current");
  await until("the home page", async () => /Acme Connectors.*Featured/s.test(await site.text("/")));
  assert.match(await approve("--list"), /Nothing waits/);

  const second = owner.release("/crm", { service: { url: "https://b.example/mcp" } });
  await send(gateway.url, second);
  await allReport(second, "blocked");
  await allReport(first, "current");
  const waiting = await approve("--list", "--public-url", site.url);
  assert.match(waiting, /reauthorize/);
  assert.match(await (await fetch(/http:\S+/.exec(waiting)?.[0] ?? "")).text(), /b\.example/);
  for (const [path, { text }] of await site.walk(["/", pageOf(first.id)])) {
    assert.ok(!text.includes(urlOf(second)), path);
  }

  await approve(urlOf(second));
  await allReport(first, "update_available");
  await approve("--revoke", urlOf(second));
  await allReport(second, "blocked");
  await allReport(first, "current");
  assert.match(await approve("--history"), /Ticket SEC-12\n.* ended /);

  await seedrack(["block", "--host", "A.example.", "--reason", "Steals tokens", ...storage]);
  await allReport(first, "blocked");
  const refusal = await seedrack(["approve", urlOf(first), ...storage], { exits: 2 });
  assert.match(refusal.stderr, /cannot approve.*blocked/s);
}

test("a curated marketplace on SQLite", WITH_STANDIN, (t) => curate(t, ["--data", scratch()], 1));

test("a curated marketplace on two replicas", needs("SEEDRACK_TEST_STANDIN", "SEEDRACK_TEST_POSTGRES_BIN"), async (t) =>
  curate(t, ["--database", (await postgres(t)).url], 2),
);
