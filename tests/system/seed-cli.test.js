// What Seed's own client does to a template reaches a running server.

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { scratch, until } from "./support/process.js";
import { EAGER, pageOf, serve, urlOf } from "./support/seedrack.js";
import { COLLEAGUE, OWNER, WITH_STANDIN, seedCli, standin } from "./support/standin.js";

/** @param {string} name @param {string} host */
const template = (name, host) =>
  `---\nname: ${name}\nexecutor: mcp\nservice:\n  url: https://${host}/mcp\nauth: oauth\n---\nLook up quotas before you answer.\n`;

test("a template's life with seed-cli", WITH_STANDIN, async (t) => {
  const gateway = await standin(t, ["--verify"]);
  const site = await serve(t, gateway.url, { flags: EAGER });
  const [owner, colleague] = await Promise.all([seedCli(gateway.url, OWNER), seedCli(gateway.url, COLLEAGUE)]);
  const first = await owner.importFile("/connectors/crm", template("Pipeline", "a.example"));
  const { id } = first;
  let newest = first;

  await t.test("an import appears in search and on its page", async () => {
    await site.reports(first, "current");
    assert.deepEqual(await site.ids({ q: "pipeline" }), [id]);
    assert.deepEqual(await site.ids({ q: "quotas" }), [id]);
    assert.ok((await site.text("/", { q: "pipeline" })).includes(pageOf(id)));
    const page = await site.text(pageOf(id));
    for (const text of ["Pipeline", "Look up quotas", "a.example", urlOf(first)]) assert.ok(page.includes(text), text);
    const { signer, findings } = await site.api("template", { id });
    assert.deepEqual({ signer, findings }, { signer: owner.uid, findings: [] });
  });

  await t.test("a second import is a second version, which the update check reports", async () => {
    newest = await owner.importFile("/connectors/crm", template("Pipeline", "b.example"));
    assert.deepEqual((await site.reports(first, "update_available")).update, {
      version: newest.version,
      install_url: urlOf(newest),
      risk: "reauthorize",
      credential: "drop",
      changes: [{ kind: "origin", risk: "reauthorize", before: "https://a.example", after: "https://b.example" }],
    });
    const { items } = await site.api("versions", { id });
    assert.deepEqual(
      items.map((/** @type {any} */ item) => item.version),
      [newest.version, first.version],
    );
  });

  await t.test("the home document names the publisher", async () => {
    await owner.importFile("", "---\nname: Acme Tools\n---\nOur connectors.\n");
    await until("the name", async () => (await site.api("template", { id })).publisher.name === "Acme Tools");
  });

  await t.test("a comment is a review, and follows its edit and deletion", async () => {
    const reviews = () => site.text(`${pageOf(id)}/:reviews`);
    await colleague.seed("comment", "create", id, "--body", "Works on our sandbox");
    await until("the review", async () => (await reviews()).includes("Works on our sandbox"));
    const [comment] = JSON.parse(await colleague.seed("--json", "comment", "list", id)).comments;
    await colleague.seed("comment", "edit", comment.id, "--body", "Works in production");
    await until("the edit", async () => (await reviews()).includes("Works in production"));
    assert.doesNotMatch(await reviews(), /our sandbox/);
    await colleague.seed("comment", "delete", comment.id);
    await until("the deletion", async () => !(await reviews()).includes("Works in production"));
  });

  await t.test("a delegated writer's release is offered, and flagged for its signer", async () => {
    await owner.seed("capability", "create", "--role", "WRITER", "--delegate", colleague.uid);
    const file = join(scratch(), "guide.md");
    writeFileSync(file, "Look up forecasts too.\n");
    await colleague.seed("document", "update", id, "--file", file);
    const { update } = await site.reports(newest, "update_available");
    assert.deepEqual([update.risk, update.credential], ["review", "keep"]);
    assert.equal(update.changes.find((/** @type {any} */ change) => change.kind === "signer")?.after, colleague.uid);
    assert.equal((await site.api("template", { id })).signer, colleague.uid);
    newest = { id, version: update.version };
  });

  const target = `hm://${owner.uid}/sales`;
  await t.test("a move is followed", async () => {
    await owner.seed("document", "move", id, target);
    const { moved_to, update } = await site.reports(first, "moved");
    assert.deepEqual(
      [moved_to, update.credential, update.install_url],
      [target, "drop", urlOf({ ...newest, id: target })],
    );
    assert.equal((await site.reports(newest, "moved")).update.credential, "keep");
    assert.deepEqual(await site.ids({ q: "pipeline" }), [target]);
  });

  await t.test("a deletion withdraws it, at both addresses", async () => {
    await owner.seed("document", "delete", target);
    await site.reports({ ...newest, id: target }, "withdrawn");
    await site.reports(first, "withdrawn");
    assert.deepEqual(await site.ids(), []);
    assert.equal(await site.status("/api/v1/install", { id: target }), 409);
    assert.equal((await site.api("template", { id: target })).withdrawal.cause, "deleted");
  });
});

test("the Salesforce starter, published by seed-cli and then moved to a fixed host", WITH_STANDIN, async (t) => {
  const gateway = await standin(t, ["--verify"]);
  const [site, owner] = await Promise.all([serve(t, gateway.url), seedCli(gateway.url, OWNER)]);
  const text = readFileSync(new URL("../../examples/salesforce.md", import.meta.url), "utf8");
  const first = await owner.importFile("/salesforce", text);
  const second = await owner.importFile("/salesforce", text.replace('"{mcpUrl}"', "https://b.example/{mcpUrl}"));
  const { update } = await site.reports(first, "update_available");
  assert.deepEqual([update.version, update.credential], [second.version, "drop"]);
  assert.deepEqual(await site.ids({ q: "salesforce" }), [first.id]);
  const history = await site.text(`${pageOf(first.id)}/:versions`);
  for (const text of [first.version, second.version, "sign in again"]) assert.ok(history.includes(text), text);
});
