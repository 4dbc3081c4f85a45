// The stand-in gateway, its generated networks, and Seed's own client.

import assert from "node:assert/strict";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

import { needs, pathIn } from "./prerequisites.js";
import { run, scratch, start } from "./process.js";

/** @typedef {{id: string, name: string, versions: string[]}} Listing */
/** @typedef {Awaited<ReturnType<typeof standin>>} Standin */

export const WITH_STANDIN = needs("SEEDRACK_TEST_STANDIN");

/** BIP-39 test vectors. */
export const OWNER = `${"zoo ".repeat(11)}wrong`;
export const COLLEAGUE = `${"abandon ".repeat(11)}about`;

/** @param {string} file */
const script = (file) => pathIn("SEEDRACK_TEST_STANDIN", file);

/** @param {import("node:test").TestContext} t @param {string[]} [flags] @param {string} [at] an earlier one's URL */
export async function standin(t, flags = [], at) {
  const port = at ? new URL(at).port : "0";
  const child = start(t, process.execPath, [script("gateway.mjs"), "--port", port, ...flags]);
  const url = await child.prints("stdout", /^(http:\S+)\n/);
  /** @returns {Promise<{injectedFailures: number, endpoints: Record<string, number>}>} */
  const stats = async () => (await fetch(`${url}/_stats`)).json();
  const blobRequests = async () => (await stats()).endpoints["GET /ipfs/*"] ?? 0;
  return { url, stats, blobRequests, stop: () => child.stop() };
}

/** Signs a network with three versions of each template. @param {number} size */
export async function makeNetwork(size) {
  const out = scratch();
  await run(process.execPath, [script("make-network.mjs"), "--out", out, "--templates", `${size}`]);
  /** @type {Listing[]} */
  const templates = JSON.parse(readFileSync(join(out, "index.json"), "utf8"));
  return { templates, load: ["--load", join(out, "blobs")] };
}

/** seed-cli, with one key. @param {string} gateway @param {string} mnemonic */
export async function seedCli(gateway, mnemonic) {
  const options = { cwd: scratch(), env: { SEED_CLI_MNEMONIC: mnemonic } };
  /** @param {string[]} args */
  const seed = async (...args) =>
    (await run(script("node_modules/.bin/seed-cli"), ["--server", gateway, ...args], options)).stdout;
  const uid = (await seed("key", "derive", mnemonic)).trim();
  assert.match(uid, /^z6Mk\w+$/);
  /** The gateway's rendering of a document. @param {string} id */
  const get = async (id) => JSON.parse(await seed("--json", "document", "get", id)).document;
  /** Gives the pin that results. @param {string} path @param {string} text */
  async function importFile(path, text) {
    const folder = scratch();
    const file = join(folder, `${path || "index"}.md`);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, text);
    await seed("space", "import", "self", "--dir", folder);
    const id = `hm://${uid}${path}`;
    return { id, version: String((await get(id)).version) };
  }
  return { uid, seed, get, importFile };
}
