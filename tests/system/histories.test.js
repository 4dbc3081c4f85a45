// Histories that gateways list badly, or that pass a limit: nothing goes missing without a reason.

import assert from "node:assert/strict";
import { test } from "node:test";

import { author, loading, mcp, send } from "./support/author.js";
import { scratch } from "./support/process.js";
import { crawl, serveStored } from "./support/seedrack.js";
import { WITH_STANDIN, standin } from "./support/standin.js";

for (const flags of ["", "--no-query-documents", "--old", "--old --no-query-documents"]) {
  test(`documents whose events are dropped after moves ${flags}`, WITH_STANDIN, async (t) => {
    const acme = await author("acme");
    const releases = ["/a", "/crm", "/crm-tools"].map((path) => acme.release(path, mcp(path, "https://a.example")));
    const moves = [
      acme.move("/a", "/a", "/b"),
      acme.move("/a", "/b", "/a"),
      acme.move("/crm", "/crm", "/x"),
      acme.move("/crm", "/x", "/crm-2"),
    ];
    const switches = ["--drop-moved-events", ...flags.split(" ").filter(Boolean)];
    const [gateway, data] = [await standin(t, [...switches, ...loading(...releases, ...moves)]), scratch()];
    const isOld = flags.includes("--old");
    const { stdout } = await crawl(gateway.url, data, { exits: isOld ? 1 : 0 });
    const listed = await (await serveStored(t, gateway.url, data)).ids();
    for (const path of ["/a", "/crm-2", "/crm-tools"]) {
      const id = `hm://${acme.uid}${path}`;
      if (isOld && path !== "/crm-tools") assert.match(stdout, new RegExp(`${id}: .* names no Ref`));
      else assert.ok(listed.includes(id), id);
    }
  });
}

test("a release past a limit is reported with the limit's name", WITH_STANDIN, async (t) => {
  const acme = await author("acme");
  const [merged, busy, nested] = ["/merged", "/busy", "/nested"].map((path) =>
    acme.release(path, mcp(path, "https://a.example")),
  );
  assert.ok(merged && busy && nested);
  const repeats = { blobs: Array.from({ length: 9_999 }, () => acme.ref("/busy", {})) };
  const [gateway, data] = [await standin(t, loading(merged, busy, nested, repeats)), scratch()];
  await crawl(gateway.url, data);

  const branches = Array.from({ length: 65 }, (_, at) => acme.branch("/merged", `Take ${at}.`));
  const heads = branches.map(({ cid }) => /** @type {{bytes: Uint8Array}} */ (cid));
  heads.sort((a, b) => Buffer.compare(a.bytes, b.bytes));
  const deep = Array.from({ length: 33 }).reduce((inner) => ({ k: inner }), "x");
  await send(
    gateway.url,
    { blobs: [...branches, acme.ref("/merged", { heads })] },
    acme.release("/busy", { summary: "One too many." }),
    acme.release("/nested", /** @type {object} */ (deep)),
  );
  await crawl(gateway.url, data, { exits: 1 });
  const site = await serveStored(t, gateway.url, data);
  const reasons = (await site.updates([merged, busy, nested])).map(({ unverified }) => unverified);
  [/64 heads/, /10,000 Refs/, /was refused: .*32/].forEach((limit, at) => assert.match(reasons[at], limit));

  await site.child.stop("SIGTERM");
  await send(gateway.url, { blobs: [acme.ref("/busy", { heads: [] })] });
  await crawl(gateway.url, data, { exits: 1 });
  const { withdrawal } = await (await serveStored(t, gateway.url, data)).api("template", { id: busy.id });
  assert.deepEqual(withdrawal, { cause: "deleted", gateway: null }, "a deletion needs no room");
});
