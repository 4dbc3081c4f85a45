// What people do with any site: going back, using the keyboard, pasting, and reading on a phone.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { scratch } from "../system/support/process.js";
import { demo, pageOf, seedrack } from "../system/support/seedrack.js";
import { DESKTOP, PHONE, assertAccessible, assertFits, inTab, launch } from "./support.js";

/** @typedef {import("./support.js").Page} Page */

const KEYS = "name: Orders\nexecutor: mcp\nservice:\n  url: https://orders.example/{action}/{method}\nauth: none\n";
const TEMPLATE = `---
${KEYS}params:
  action: What to do
  method: How
---
See [Steps](#steps).

| Table | Meaning | More |
|---|---|---|
| order_lines_by_customer | One row for each line | Something else |

\`\`\`sql
SELECT customer_id, SUM(quantity * unit_price) FROM order_lines GROUP BY customer_id
\`\`\`

- שלום עולם

# Steps

Ask.
`;

test("habits", async (t) => {
  const [{ site, gateway }, browser, file] = [await demo(t), await launch(), join(scratch(), "orders.md")];
  t.after(() => browser.close());
  writeFileSync(file, TEMPLATE);
  const env = { SEED_CLI_MNEMONIC: `${"abandon ".repeat(11)}about` };
  const { stdout } = await seedrack(["publish", file, "--path", "/orders", "--gateway", gateway], { env });
  const [id = "", version = ""] = stdout.trim().split("\n").at(-1)?.split("?v=") ?? [];
  await site.reports({ id, version }, "current");
  /** @param {string} name @param {typeof PHONE} viewport @param {(page: Page) => Promise<void>} steps */
  const habit = (name, viewport, steps) => t.test(name, () => inTab(browser, { baseURL: site.url, viewport }, steps));
  /** @param {Page} page @param {string} text */
  async function search(page, text) {
    await page.getByRole("searchbox").fill(text);
    await page.getByRole("heading", { name: `“${text}”` }).waitFor();
  }

  await habit("going back shows what the address says, down to the home page", PHONE, async (page) => {
    await page.goto("/");
    await search(page, "github");
    await page.getByRole("link", { name: "Filters", exact: true }).click();
    await search(page, "stripe");
    await page.goBack();
    await page.getByRole("heading", { name: "“github”" }).waitFor();
    assert.equal(await page.getByRole("searchbox").inputValue(), "github");
    await page.goBack();
    await page.goBack();
    await page.getByRole("heading", { name: "Recent releases" }).waitFor();
  });

  await habit("going back to what a form gave keeps it", DESKTOP, async (page) => {
    for (const submits of [true, false]) {
      await page.goto("/lint");
      await page.getByRole("textbox").fill(`---\n${KEYS}---\nAsk.\n`);
      if (submits) await Promise.all([page.waitForURL("/lint#report"), page.getByRole("button", { name: "Lint" }).click()]);
      await page.getByRole("link", { name: "undeclared-param" }).first().click();
      await page.waitForURL("/rules/*");
      await page.goBack();
      await page.getByRole("link", { name: "undeclared-param" }).first().waitFor();
      assert.match(await page.getByRole("textbox").inputValue(), /Orders/);
    }
    await page.goto("/updates");
    await page.getByRole("textbox").fill(`${id}?v=${version}\n${id}?v=${version}&l\n${id}-other?v=${version}`);
    await page.getByRole("button", { name: "Check" }).click();
    await page.getByRole("link", { name: "Orders" }).click();
    await page.getByRole("heading", { level: 1, name: "Orders" }).waitFor();
    await page.goBack();
    await page.getByText("Remove the &l").waitFor();
    await page.getByRole("button", { name: "Submit it" }).waitFor();
  });

  await habit("the keyboard reaches a filter at once, and keeps its place", DESKTOP, async (page) => {
    await page.goto("/?q=example");
    for (const key of ["/", "Tab", "Tab", "Enter", "Tab"]) await page.keyboard.press(key);
    const chosen = await page.locator(":focus").getAttribute("data-filter");
    await page.keyboard.press("Enter");
    await page.locator(`[aria-current][data-filter="${chosen}"]:focus`).waitFor();
    await page.keyboard.press("/");
    await page.keyboard.type("x");
    assert.equal(await page.getByRole("searchbox").inputValue(), "x");
  });

  await habit("a guide keeps its words and lines whole, and its links and lists work", PHONE, async (page) => {
    await page.goto(pageOf(id));
    const lines = (/** @type {string} */ text) =>
      page.locator("#guide").getByText(text, { exact: true }).evaluate((element) => {
        const range = new Range();
        range.selectNodeContents(element);
        return range.getClientRects().length;
      });
    assert.equal(await lines("order_lines_by_customer"), 1);
    assert.ok(await page.locator("#guide pre").evaluate((code) => code.scrollWidth > code.clientWidth));
    assert.equal(await page.locator("#guide ul:dir(rtl)").count(), 1);
    await page.getByRole("link", { name: "Steps" }).click();
    assert.equal(await page.locator(":target").innerText(), "Steps");
    await assertFits(page);
    await assertAccessible(page);
  });

  await habit("the set-up marks an empty field, and shows no command that is out of date", DESKTOP, async (page) => {
    await page.goto(pageOf(id));
    await page.getByLabel("action", { exact: true }).fill("list");
    await page.getByText("Enter a value.").waitFor();
    await page.getByLabel("method", { exact: true }).fill("all");
    const command = page.getByText("claude mcp add");
    await command.waitFor();
    await page.route("**/:setup*", () => {});
    await page.getByLabel("method", { exact: true }).fill("other");
    assert.equal(await command.isVisible(), false);
  });

  await habit("the linter's verdict is in view, whatever form the paste has", PHONE, async (page) => {
    await page.goto("/lint");
    const indented = TEMPLATE.replace(/^/gm, "    ").trimStart().replace("auth:", "colour: red\n    auth:");
    await page.getByRole("textbox").fill(indented);
    await page.getByText("Warnings do not stop it").waitFor();
    const box = await page.locator("#report h2").boundingBox();
    assert.ok(box && box.y + box.height < PHONE.height);
    await page.getByRole("textbox").fill(KEYS.replace("executor", "exector"));
    await page.locator("#report mark", { hasText: "exector" }).waitFor();
  });
});
