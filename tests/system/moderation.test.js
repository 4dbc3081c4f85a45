// `block` and `unblock`, on a running server.

import assert from "node:assert/strict";
import { test } from "node:test";

import { author, loading, mcp } from "./support/author.js";
import { scratch, until } from "./support/process.js";
import { EAGER, pageOf, seedrack, serve, urlOf } from "./support/seedrack.js";
import { COLLEAGUE, WITH_STANDIN, seedCli, standin } from "./support/standin.js";

const REASON = "Sends tokens to a third party";
const CONTENT = /Zeppelin|zeppelin\.example|mooring/;

test("blocks", WITH_STANDIN, async (t) => {
  const [owner, bystander, data] = [await author("owner"), await author("bystander"), scratch()];
  const old = owner.release("/crm", mcp("Zeppelin", "https://zeppelin.example/mcp"), "Check the mooring.");
  const newest = owner.release("/crm", {}, "Check the mooring and the ballast.");
  const other = bystander.release("/wiki", mcp("Wiki", "https://wiki.example/mcp"));
  const gateway = await standin(t, loading(old, newest, other));
  const site = await serve(t, gateway.url, { data, flags: EAGER });
  await Promise.all([site.reports(newest, "current"), site.reports(other, "current")]);

  const { id } = old;
  /** @param {string[]} target @param {() => Promise<void>} check */
  async function whileBlocked(target, check) {
    await seedrack(["block", ...target, "--reason", REASON, "--data", data]);
    await check().finally(() => seedrack(["unblock", ...target, "--data", data]));
  }
  const routes = ["template", "versions", "install", "proof"].map((route) => `/api/v1/${route}?id=${id}`);
  const starts = [
    ...routes.flatMap((route) => [route, `${route}&version=${newest.version}`]),
    ...["", `?v=${newest.version}`, "/:versions", "/:source", `/:diff?from=${old.version}`].map(
      (view) => pageOf(id) + view,
    ),
    ...[
      "/",
      "/feeds/new.atom",
      `/feeds/template.atom?id=${id}`,
      `/feeds/pins.atom?pin=${encodeURIComponent(urlOf(old))}`,
    ],
    ...[`/api/v1/diff?id=${id}&from=${old.version}&to=${newest.version}`, "/v0.1/servers?include_deleted=true"],
  ];
  const showing = async (/** @type {RegExp} */ content) =>
    [...(await site.walk(starts))].filter(([, { text }]) => content.test(text)).map(([path]) => path);

  for (const [kind, target] of Object.entries({
    template: [id],
    space: ["--space", owner.uid],
    signer: ["--signer", owner.uid],
  })) {
    await t.test(`a blocked ${kind} leaves every reply, and comes back`, async () => {
      assert.ok((await showing(CONTENT)).length > 10);
      await whileBlocked(target, async () => {
        assert.equal((await site.reports(newest, "blocked")).reason, REASON);
        assert.deepEqual(await site.statuses([old, other]), ["blocked", "current"]);
        assert.deepEqual(await showing(CONTENT), []);
        assert.ok((await seedrack(["block", "--list", "--data", data])).stdout.includes(REASON));
      });
      await site.reports(newest, "current");
      assert.deepEqual(await site.ids({ q: "zeppelin" }), [id]);
    });
  }

  await t.test("a blocked version gives way to the one before, and its installs are told", async () => {
    await whileBlocked([urlOf(newest)], async () => {
      assert.equal((await site.reports(newest, "blocked")).update, undefined);
      assert.deepEqual(await site.statuses([old]), ["current"]);
      assert.equal(await site.status("/api/v1/install", { id, version: newest.version }), 409);
      assert.deepEqual(await showing(/ballast/), []);
    });
    await site.reports(old, "update_available");
  });

  await t.test("a blocked review leaves the page", async () => {
    const reader = await seedCli(gateway.url, COLLEAGUE);
    await reader.seed("comment", "create", id, "--body", "Cheap watches");
    const [comment] = JSON.parse(await reader.seed("--json", "comment", "list", id)).comments;
    const isShown = async () => (await site.text(`${pageOf(id)}/:reviews`)).includes("Cheap watches");
    await until("the review", isShown);
    await whileBlocked(["--review", comment.id], async () => {
      await until("the review to go", async () => !(await isShown()));
      assert.deepEqual(await showing(/Cheap watches/), []);
    });
    await until("the review to come back", isShown);
  });

  await t.test("a mistaken command fails", async () => {
    assert.match((await seedrack(["unblock", id, "--data", data], { exits: 1 })).stderr, /is not blocked/);
    assert.match(
      (await seedrack(["block", id, "--reason", REASON, "--data", scratch()], { exits: 2 })).stderr,
      /no database/,
    );
  });
});
