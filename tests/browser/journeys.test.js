// What a visitor does on the demo: with and without JavaScript, at a desk and on a phone.

import assert from "node:assert/strict";
import { after, describe, test } from "node:test";

import { DESKTOP, PHONE, assertFits, inTab, launch, startDemo } from "./support.js";

/** @typedef {import("./support.js").Page} Page */

const [demo, browser] = await Promise.all([startDemo(), launch()]);
after(() => Promise.all([demo.stop(), browser.close()]));

/** @param {Page} page @param {string} name */
async function open(page, name) {
  await page.goto(`/?q=${encodeURIComponent(name)}`);
  await page.locator("#hits h3 a").first().click();
  await page.getByRole("heading", { level: 1, name }).waitFor();
}

for (const javaScriptEnabled of [true, false]) {
  for (const viewport of [DESKTOP, PHONE]) {
    /** @param {string} name @param {(page: Page) => Promise<void>} steps */
    const journey = (name, steps) =>
      test(name, () =>
        inTab(browser, { baseURL: demo.url, javaScriptEnabled, viewport }, async (page) => {
          await steps(page);
          await assertFits(page);
        }),
      );
    /** With JavaScript, typing is enough. @param {Page} page @param {string} name */
    const submit = async (page, name) => {
      if (!javaScriptEnabled) await page.getByRole("button", { name, exact: true }).click();
    };

    describe(`JavaScript ${javaScriptEnabled ? "on" : "off"}, ${viewport.width} px`, () => {
      journey("a mistyped search finds, marks and opens the template", async (page) => {
        await page.goto("/");
        await page.getByText("This is a demo").waitFor();
        await page.getByRole("searchbox").fill("salesfroce");
        await submit(page, "Search");
        await page.waitForURL("/?q=salesfroce");
        assert.equal(await page.locator("#hits h3 mark").first().innerText(), "Salesforce");
        await page.locator("#hits h3 a").first().click();
        await page.getByText("A host that you choose", { exact: true }).waitFor();
      });

      journey("a filter narrows the list to its count, survives typing and can be removed", async (page) => {
        await page.goto("/");
        const filter = page.locator("#filters").getByRole("link", { name: /^Secret/ });
        const count = Number(await filter.locator(".count").innerText());
        await filter.click();
        await page.waitForURL("/?auth=secret");
        assert.equal(await page.locator("#hits .card").count(), count);
        await page.getByRole("searchbox").fill("database");
        await submit(page, "Search");
        await page.waitForURL("/?q=database&auth=secret");
        await page.getByRole("link", { name: /Remove the filter/ }).click();
        await page.waitForURL("/?q=database");
      });

      journey("params are checked, then fill in each client's set-up", async (page) => {
        await open(page, "Salesforce");
        await page.getByLabel("mcpUrl").fill("javascript:alert(1)");
        await submit(page, "Make the set-up");
        await page.getByText("Enter a whole URL").waitFor();
        assert.equal(await page.getByLabel("mcpUrl").getAttribute("aria-invalid"), "true");
        assert.equal(await page.getByRole("link", { name: "Add to Cursor" }).count(), 0);

        const url = "https://org.example/mcp?a=1&b=2";
        await page.getByLabel("mcpUrl").fill(url);
        await page.getByLabel("clientId").fill("3MVG9");
        await submit(page, "Make the set-up");
        await page.getByText(`claude mcp add --transport http salesforce '${url}' --client-id 3MVG9`).waitFor();
        /** @param {string} name */
        const link = async (name) => new URL((await page.getByRole("link", { name }).getAttribute("href")) ?? "");
        const vsCode = JSON.parse(decodeURIComponent((await link("Add to VS Code")).search.slice(1)));
        const cursor = JSON.parse(atob((await link("Add to Cursor")).searchParams.get("config") ?? ""));
        assert.deepEqual([vsCode.url, cursor.url, cursor.auth.CLIENT_ID], [url, url, "3MVG9"]);
      });

      journey("the pinned link can be copied", async (page) => {
        await open(page, "GitHub");
        const button = page.getByRole("button", { name: "Copy the install link" });
        assert.equal(await button.count(), Number(javaScriptEnabled));
        await (javaScriptEnabled ? button : page.locator("#install pre")).click();
        const copied = javaScriptEnabled
          ? await page.evaluate(() => navigator.clipboard.readText())
          : await page.evaluate(() => String(getSelection()).trim());
        const manifest = await page.getByRole("link", { name: "Manifest" }).getAttribute("href");
        assert.equal(copied, (await (await fetch(demo.url + manifest)).json()).install_url);
      });

      journey("comparing versions shows a change of host", async (page) => {
        await open(page, "Web search");
        await page.getByRole("link", { name: /^Versions/ }).click();
        await page.getByLabel("From").selectOption({ label: "Release 1" });
        await page.getByRole("button", { name: "Compare" }).click();
        await page.getByText("You will have to sign in again.").waitFor();
        assert.match((await page.locator("del").allInnerTexts()).join(), /url: https/);
        assert.match((await page.locator("ins").allInnerTexts()).join(), /url: https/);
        await assertFits(page);
        await page.getByRole("link", { name: "release 1", exact: true }).click();
        await page.getByText("A newer version exists.").waitFor();
      });

      journey("a pasted template gets its finding on its line", async (page) => {
        const source = "---\nname: A\nexecutor: mcp\nservice:\n  url: https://{org}.a.example\nauth: none\n---\nAsk.\n";
        await page.goto("/lint");
        await page.getByRole("textbox").fill(source);
        await submit(page, "Lint");
        await page.getByRole("heading", { name: "1 error and 0 warnings" }).waitFor();
        assert.equal(await page.locator(".line:has(mark) .number").innerText(), "5");
        assert.equal(await page.locator(".line mark").innerText(), "{org}");
        assert.equal(await page.getByRole("textbox").inputValue(), source);
        await assertFits(page);
        await page.getByRole("link", { name: "undeclared-param" }).click();
        await page.getByRole("heading", { level: 1, name: "undeclared-param" }).waitFor();
      });

      journey("an old pin is told of its update, and gets a feed", async (page) => {
        await open(page, "Web search");
        await page.getByRole("link", { name: /^Versions/ }).click();
        await page.getByRole("link", { name: "Release 1", exact: true }).click();
        const pin = await page.locator("#install pre").innerText();
        await page.goto("/updates");
        await page.getByRole("textbox").fill(`${pin}\nnonsense`);
        await page.getByRole("button", { name: "Check" }).click();
        await page.getByText("Update available", { exact: true }).waitFor();
        const feed = await fetch(await page.locator("#feed pre").innerText());
        assert.match(await feed.text(), /sign in again/);
      });
    });
  }
}

test("the keyboard reaches search and the first result", () =>
  inTab(browser, { baseURL: demo.url }, async (page) => {
    await page.goto("/rules");
    await page.keyboard.press("/");
    await page.keyboard.type("github\n");
    await page.waitForURL("/?q=github");
    await page.locator("#hits h3 a").first().press("Enter");
    await page.getByRole("heading", { level: 1, name: "GitHub" }).waitFor();
  }));

test("a template's page says what is being trusted without scrolling", () =>
  inTab(browser, { baseURL: demo.url }, async (page) => {
    await open(page, "Salesforce");
    for (const part of [".facts", "#install"]) {
      const box = await page.locator(part).boundingBox();
      assert.ok(box && box.y + box.height <= DESKTOP.height, part);
    }
  }));
