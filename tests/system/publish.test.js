// `seedrack publish` and Seed's own client read and update each other's documents.

import assert from "node:assert/strict";
import { readFileSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { parse } from "yaml";

import { scratch } from "./support/process.js";
import { seedrack, urlOf } from "./support/seedrack.js";
import { COLLEAGUE, OWNER, WITH_STANDIN, seedCli, standin } from "./support/standin.js";

const EXAMPLES = new URL("../../examples/", import.meta.url);

/** @param {string} host @param {string[]} guide */
const template = (host, guide) =>
  `---\nname: CRM\nexecutor: mcp\nservice:\n  url: https://${host}/mcp\nauth: oauth\n---\n${guide.join("\n\n")}\n`;

/** @param {any[]} nodes @returns {string[]} */
const textsOf = (nodes) => nodes.flatMap(({ block, children }) => [block.text, ...textsOf(children ?? [])]);

/** Seed has no lists: it keeps one as a map with the keys "0", "1" and so on. @param {string} text */
const attributesOf = (text) =>
  parse(text.split("---\n")[1] ?? "", (_, value) => (Array.isArray(value) ? { ...value } : value));

test("publish", WITH_STANDIN, async (t) => {
  const gateway = await standin(t, ["--verify"]);
  const [owner, colleague] = await Promise.all([seedCli(gateway.url, OWNER), seedCli(gateway.url, COLLEAGUE)]);
  const writes = async () => (await gateway.stats()).endpoints["POST /api/PublishBlobs"];

  /** @param {string} path @param {string} text @param {{key?: string, flags?: string[], exits?: number}} [options] */
  async function publish(path, text, { key = OWNER, flags = [], exits } = {}) {
    const file = join(scratch(), "template.md");
    writeFileSync(file, text);
    const args = ["publish", file, "--path", path, "--gateway", gateway.url, "--allow=reauthorize,revive", ...flags];
    const { stdout, stderr } = await seedrack(args, { env: { SEED_CLI_MNEMONIC: key }, exits });
    assert.ok(!`${stdout}${stderr}`.includes(key));
    return { url: stdout.trim().split("\n").at(-1) ?? "", stderr };
  }

  /** @param {string} path @param {string} host @param {string[]} guide */
  async function assertReads(path, host, guide) {
    const id = `hm://${owner.uid}${path}`;
    const { metadata, content, version } = await owner.get(id);
    assert.deepEqual([metadata, textsOf(content)], [attributesOf(template(host, guide)), guide]);
    const { stdout } = await seedrack(["verify", id, "--gateway", gateway.url]);
    assert.ok(stdout.startsWith(`Verified ${urlOf({ id, version })}\n`) && stdout.includes(host), stdout);
    return urlOf({ id, version });
  }

  await t.test("seed-cli reads the same attributes and text", async () => {
    const guide = ["Call run_soql and describe_object, at most 2 * 3 times.", "Größe, 東京 and 🙂 survive."];
    const { url } = await publish("/crm", template("a.example", guide));
    assert.equal(url, await assertReads("/crm", "a.example", guide));
  });

  await t.test("every starter is accepted, with its attributes and code", async () => {
    for (const name of readdirSync(EXAMPLES).filter((name) => name.endsWith(".md"))) {
      const text = readFileSync(new URL(name, EXAMPLES), "utf8");
      const { metadata, content } = await owner.get((await publish(`/starters/${name.slice(0, -3)}`, text)).url);
      assert.deepEqual(metadata, attributesOf(text), name);
      for (const [, code] of text.matchAll(/^```\w+\n(.*?)\n```$/gms))
        assert.ok(textsOf(content).includes(code ?? ""), name);
    }
  });

  await t.test("seed-cli updates a document that publish made, and publish updates it again", async () => {
    await publish("/ours", template("a.example", ["One.", "Two."]));
    await owner.importFile("/ours", template("b.example", ["One.", "Three."]));
    await assertReads("/ours", "b.example", ["One.", "Three."]);
    await publish("/ours", template("c.example", ["Zero.", "Three.", "One."]));
    await assertReads("/ours", "c.example", ["Zero.", "Three.", "One."]);
  });

  await t.test("publish updates a document that seed-cli made", async () => {
    await owner.importFile("/theirs", template("a.example", ["One.", "Two."]).replace("auth:", "mode: all\nauth:"));
    const { stderr } = await publish("/theirs", template("b.example", ["Two.", "Three."]));
    assert.match(stderr, /a\.example.*b\.example/);
    await assertReads("/theirs", "b.example", ["Two.", "Three."]);
  });

  await t.test("nothing is sent for no change, a dry run, an error or a stranger", async () => {
    const text = template("a.example", ["One."]);
    const [{ url }, before] = [await publish("/quiet", text), await writes()];
    assert.equal((await publish("/quiet", text)).url, url);
    await publish("/quiet", template("b.example", ["One."]), { flags: ["--dry-run"] });
    assert.match((await publish("/quiet", text.replace("https", "http"), { exits: 1 })).stderr, /insecure-url/);
    const refusal = await publish("/quiet", `${text}Two.\n`, {
      key: COLLEAGUE,
      flags: ["--space", owner.uid],
      exits: 2,
    });
    assert.match(refusal.stderr, /may not write/);
    assert.equal(await writes(), before);
  });

  await t.test("a delegate publishes once seed-cli has granted it", async () => {
    await owner.seed("capability", "create", "--role", "WRITER", "--delegate", colleague.uid);
    await publish("/crm", template("d.example", ["Four."]), { key: COLLEAGUE, flags: ["--space", owner.uid] });
    await assertReads("/crm", "d.example", ["Four."]);
  });

  await t.test("a path that seed-cli deleted can be published to again", async () => {
    await publish("/again", template("a.example", ["One."]));
    await owner.seed("document", "delete", `hm://${owner.uid}/again`);
    await publish("/again", template("a.example", ["One."]));
    await assertReads("/again", "a.example", ["One."]);
  });

  await t.test("repairs a document whose built-in attribute Seed cannot show", async () => {
    const folder = scratch();
    writeFileSync(join(folder, "broken.md"), template("a.example", ["Guide."]).replace("auth:", "layout: default\nauth:"));
    await owner.seed("space", "import", "self", "--dir", folder);
    const resource = () => fetch(`${gateway.url}/api/Resource?id=hm://${owner.uid}/broken`);
    assert.equal((await resource()).status, 500);
    await publish("/broken", template("a.example", ["Guide."]));
    assert.equal((await resource()).status, 200);
  });

  await t.test("seed-cli reads a list that starts at another number", async () => {
    await publish("/numbers", template("a.example", ["Steps:", "5. five"]));
    const { content } = await owner.get(`hm://${owner.uid}/numbers`);
    assert.deepEqual(textsOf(content), ["Steps:", "five"]);
  });
});
