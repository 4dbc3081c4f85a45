// Real Chromium on a running site, with the checks that every page must pass.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";

import axe from "axe-core";
import { chromium } from "playwright-core";

/** @typedef {import("playwright-core").Page} Page */

export const PHONE = { width: 375, height: 740 };
export const DESKTOP = { width: 1280, height: 800 };

export function launch() {
  return chromium.launch({ executablePath: process.env.CHROMIUM_BIN ?? "/usr/bin/chromium" });
}

/** Starts `seedrack demo` on a free port, and waits until it is ready. */
export async function startDemo() {
  const binary = process.env.SEEDRACK_BIN;
  assert.ok(binary, "SEEDRACK_BIN must name the seedrack binary");
  const child = spawn(binary, ["demo", "--listen", "127.0.0.1:0"], { stdio: ["ignore", "pipe", "ignore"] });
  const [line] = await once(createInterface(child.stdout), "line", { signal: AbortSignal.timeout(60_000) });
  const url = String(line).replace("listening on ", "");
  while (!(await fetch(`${url}/readyz`)).ok) await sleep(50);
  return { url, stop: () => child.kill() };
}

/**
 * Runs `visit` in a fresh tab. It fails on any console error, dialog or request to another host.
 * @param {import("playwright-core").Browser} browser
 * @param {import("playwright-core").BrowserContextOptions & {baseURL: string}} options
 * @param {(page: Page) => Promise<void>} visit
 */
export async function inTab(browser, options, visit) {
  const context = await browser.newContext({ viewport: DESKTOP, ...options });
  await context.grantPermissions(["clipboard-read", "clipboard-write"]);
  const page = await context.newPage();
  page.setDefaultTimeout(15_000);
  /** @type {string[]} */
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("dialog", (dialog) => faults.push(`dialog: ${dialog.message()}`));
  page.on("request", (request) => request.url().startsWith(options.baseURL) || faults.push(request.url()));
  page.on("console", (message) => {
    // Chromium logs a page's own 404 status, which is no fault of the page.
    const isOwnStatus = message.location().url === page.url() && /status of 4/.test(message.text());
    if (message.type() === "error" && !isOwnStatus) faults.push(`${page.url()}: ${message.text()}`);
  });
  try {
    await visit(page);
  } finally {
    await context.close();
  }
  assert.deepEqual(faults, []);
}

/** @param {Page} page */
export async function assertFits(page) {
  const excess = await page.evaluate(() => {
    const root = document.documentElement;
    return root.scrollWidth - root.clientWidth;
  });
  assert.ok(excess <= 0, `${page.url()} scrolls sideways by ${excess} px`);
}

/** No violation of any weight. @param {Page} page */
export async function assertAccessible(page) {
  await page.evaluate(axe.source);
  /** @type {import("axe-core").AxeResults} */
  const { violations, passes } = await page.evaluate("axe.run({ preload: false })");
  const found = violations.map(({ id, nodes: [node] }) => `${id}: ${node?.html.slice(0, 200)} ${node?.failureSummary}`);
  assert.deepEqual(found, [], page.url());
  assert.ok(passes.length > 0);
}
