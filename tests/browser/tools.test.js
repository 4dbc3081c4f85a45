// The Tools view of a large server, which is this test's own.

import assert from "node:assert/strict";
import { json } from "node:stream/consumers";
import { test } from "node:test";

import { author, loading, mcp } from "../system/support/author.js";
import { listen } from "../system/support/http.js";
import { until } from "../system/support/process.js";
import { pageOf, serve } from "../system/support/seedrack.js";
import { WITH_STANDIN, standin } from "../system/support/standin.js";
import { PHONE, assertAccessible, assertFits, inTab, launch } from "./support.js";

test("100 tools fit a phone, open or closed, and so does their diff", WITH_STANDIN, async (t) => {
  const tools = Array.from({ length: 100 }, (_, at) => ({
    name: `list_${"pull_request_review_".repeat(at % 4)}${at}`,
    description: `Lists things.\n\nSee https://docs.example/${"long/".repeat(at % 30)} for <b>more</b>.`,
    annotations: { readOnlyHint: at % 3 > 0 },
    inputSchema: { type: "object", properties: { owner: { type: "string", description: "Whose" } }, required: ["owner"] },
  }));
  const url = await listen(t, async (request, response) => {
    const { id, method } = /** @type {any} */ (await json(request));
    const result = method === "tools/list" ? { tools } : { supportedVersions: ["2026-07-28"] };
    response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify({ id, result }));
  });
  const owner = await author("owner");
  const pin = owner.release("/large", mcp("Large", `${url}/mcp`));
  const gateway = await standin(t, loading(pin));
  const flags = ["--probe", "--probe-private", "--probe-interval", "1s", "--space", owner.uid];
  const site = await serve(t, gateway.url, { flags });
  await site.reports(pin, "current");
  const lists = (/** @type {number} */ count) =>
    until("a list", async () => (await site.api("tools", { id: pin.id })).history.length === count);
  await lists(1);
  for (const tool of tools.slice(0, 5)) tool.annotations.readOnlyHint = false;
  await lists(2);

  const browser = await launch();
  t.after(() => browser.close());
  await inTab(browser, { baseURL: site.url, viewport: PHONE }, async (page) => {
    await page.goto(`${pageOf(pin.id)}/:tools`);
    assert.equal(await page.locator(".tool").count(), 100);
    assert.equal(await page.getByText("Left out").count(), 37);
    await assertFits(page);
    await page.locator(".tool").evaluateAll((all) => all.forEach((tool) => tool.setAttribute("open", "")));
    await assertFits(page);
    await assertAccessible(page);
    await page.getByRole("link", { name: "3 changes" }).click();
    await page.getByText("Review this change.").waitFor();
    await assertFits(page);
    await assertAccessible(page);
  });
});
