// The operator's guide's backup and restore on both databases, with text that databases find awkward.

import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";

import { author, loading, mcp, send } from "./support/author.js";
import { answersOf, assertSameAnswers } from "./support/catalogue.js";
import { postgres } from "./support/postgres.js";
import { needs, pathIn } from "./support/prerequisites.js";
import { run, scratch } from "./support/process.js";
import { seedrack, serve } from "./support/seedrack.js";
import { standin } from "./support/standin.js";

/** @typedef {{data: string, flags: string[]}} Storage */
/** @typedef {import("node:test").TestContext} TestContext */

const AWKWARD = "search \u0000 '; -- $1 \\u0000 % _ \uffff 🙂";

/**
 * @param {TestContext} t @param {Storage} storage
 * @param {() => Promise<() => Promise<Storage>>} backUp gives the way to restore
 */
async function checkRestore(t, storage, backUp) {
  const owner = await author("owner");
  const first = (/** @type {string} */ path) => owner.release(path, mcp(AWKWARD, "https://a.example/mcp"), AWKWARD);
  const [kept, spam] = [first("/crm"), first("/spam")];
  const releases = [kept, spam, ...["/CRM", "/c_m", "/東京", `/${"long".repeat(250)}`].map(first)];
  const templates = releases.map(({ id, version }) => ({ id, name: AWKWARD, versions: [version] }));
  const gateway = await standin(t, loading(...releases, owner.home({ name: AWKWARD })));
  const site = await serve(t, gateway.url, { ...storage, flags: [...storage.flags, "--poll-interval", "200ms"] });
  for (const release of releases) await site.reports(release, "current");
  await site.child.prints("stderr", /Swept/);
  await seedrack(["block", spam.id, "--reason", "It's 100% spam", "--data", storage.data, ...storage.flags]);
  await site.reports(spam, "blocked");
  assert.equal((await site.api("template", { id: kept.id })).document.metadata.name, AWKWARD);

  const [answers, log, restore] = [await answersOf(site, templates), await site.log(), await backUp()];
  const later = owner.release("/crm", {}, "Published after the backup.");
  await send(gateway.url, later);
  await site.reports(later, "current");
  assert.equal(await site.child.stop("SIGTERM"), 0);
  assert.doesNotMatch(site.child.stderr, /WARN|ERROR/);

  const restored = await restore();
  const stored = await serve(t, gateway.url, { ...restored, flags: [...restored.flags, "--no-crawl"] });
  assertSameAnswers(await answersOf(stored, templates), answers);
  assert.deepEqual(await stored.log(), log);
  assert.deepEqual(await stored.ids({ q: "backup" }), []);
  await stored.child.stop("SIGTERM");
  await (await serve(t, gateway.url, restored)).reports(later, "current");
}

test("a backup of a running server's SQLite file", needs("SEEDRACK_TEST_STANDIN", "SEEDRACK_TEST_SQLITE3"), (t) => {
  const [data, copy] = [scratch(), scratch()];
  return checkRestore(t, { data, flags: [] }, async () => {
    await run(pathIn("SEEDRACK_TEST_SQLITE3"), [join(data, "seedrack.db"), ".backup seedrack.db"], { cwd: copy });
    return async () => ({ data: copy, flags: [] });
  });
});

test(
  "a dump of PostgreSQL, restored under an index that is ahead of it",
  needs("SEEDRACK_TEST_STANDIN", "SEEDRACK_TEST_POSTGRES_BIN"),
  async (t) => {
    const [{ url }, data, cwd] = [await postgres(t), scratch(), scratch()];
    /** @param {string} name @param {string[]} args */
    const tool = (name, ...args) => run(pathIn("SEEDRACK_TEST_POSTGRES_BIN", name), args, { cwd });
    await checkRestore(t, { data, flags: ["--database", url] }, async () => {
      await tool("pg_dump", "--format=custom", "--file=seedrack.dump", url);
      return async () => {
        const restored = url.replace(/postgres$/, "restored");
        await tool("createdb", `--maintenance-db=${url}`, "restored");
        await tool("pg_restore", `--dbname=${restored}`, "seedrack.dump");
        return { data, flags: ["--database", restored] };
      };
    });
  },
);
