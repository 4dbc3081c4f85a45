// Follows the site's links, and checks a few pages of each kind: light at a desk, dark on a phone.
// SEEDRACK_URL names a running site to check instead of the demo.

import assert from "node:assert/strict";
import { after, test } from "node:test";

import { DESKTOP, PHONE, assertAccessible, assertFits, inTab, launch, startDemo } from "./support.js";

const EACH_KIND = 3;
const KINDS = [
  /^\/$/, /^\/\?/, /^\/hm\/\w+$/, /^\/hm\/\w+\/[^:?]+$/, /^\/hm\/[^:]+\?v=/, /:tools$/, /:versions/, /:diff/, /:reviews/, /:source/,
  /^\/lint/, /^\/rules$/, /^\/rules\//, /^\/submit/, /^\/updates/, /^\/status/, /^\/missing/,
];

const given = process.env.SEEDRACK_URL;
const site = given ? { url: given, stop() {} } : await startDemo();
const browser = await launch();
after(() => Promise.all([site.stop(), browser.close()]));

/** Every page that links lead to, but for combinations of filters. */
async function crawl() {
  const paths = new Set(["/", "/missing/github", "/?q=zzzzqq", "/?q=script"]);
  /** @type {{path: string, size: number}[]} */
  const pages = [];
  for (const path of paths) {
    const reply = await fetch(site.url + path);
    assert.equal(reply.status, path.startsWith("/missing") ? 404 : 200, path);
    const html = await reply.text();
    pages.push({ path, size: html.length });
    for (const [, href = ""] of html.matchAll(/<a [^>]*href="(\/[^"#]*)/g)) {
      const next = href.replaceAll("&#38;", "&");
      if (KINDS.some((kind) => kind.test(next)) && !/^\/\?.*&/.test(next)) paths.add(next);
    }
  }
  return pages.sort((a, b) => b.size - a.size).map(({ path }) => path);
}

const paths = await crawl();

for (const kind of KINDS) {
  test(`pages like ${kind} fit, are accessible and run no text as code`, async () => {
    const chosen = paths.filter((path) => kind.test(path)).slice(0, EACH_KIND);
    assert.ok(chosen.length > 0);
    for (const [viewport, colorScheme] of /** @type {const} */ ([[DESKTOP, "light"], [PHONE, "dark"]])) {
      await inTab(browser, { baseURL: site.url, viewport, colorScheme }, async (page) => {
        for (const path of chosen) {
          await page.goto(path);
          await assertFits(page);
          await assertAccessible(page);
          assert.equal(await page.locator("body script, [onerror], [href^='javascript' i]").count(), 0);
        }
      });
    }
  });
}
