// Signs documents with the stand-in's library, which shares no code with Seedrack.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";

import { decode, encode } from "@ipld/dag-cbor";

import { pathIn } from "./prerequisites.js";
import { scratch } from "./process.js";

/** @typedef {{cid: object, data: Uint8Array}} Blob */
/** @typedef {{id: string, version: string, blobs: [change: Blob, ref: Blob]}} Release */

/** A template's attributes. @param {string} name @param {string} url */
export const mcp = (name, url) => ({ name, executor: "mcp", service: { url }, auth: "oauth" });

/** @param {string} label from which the key is derived */
export async function author(label) {
  const library = await import(pathToFileURL(pathIn("SEEDRACK_TEST_STANDIN", "lib/author.mjs")).href);
  const [key, drafts] = [library.testKey(label), new Map()];
  let time = Date.UTC(2026, 0, 1);
  return {
    uid: String(key.uid),
    /** The next release at a path. @param {string} path @param {object} attributes those that change @returns {Release} */
    release(path, attributes, guide = "Look a record up before you quote it.") {
      if (!drafts.has(path)) drafts.set(path, new library.Draft(key, path));
      const draft = drafts.get(path);
      return {
        id: draft.id,
        ...draft.release((time += 1000), attributes, [{ id: "p", type: "Paragraph", text: guide }]),
      };
    },
    /** The next release of the home document, whose Ref has no `path` at all. @param {object} attributes @returns {Release} */
    home(attributes) {
      const {
        blobs: [change, ref],
        ...pin
      } = this.release("", attributes);
      const fields = Object.entries(/** @type {object} */ (decode(ref.data))).filter(([name]) => name !== "path");
      return { ...pin, blobs: [change, this.sign(Object.fromEntries(fields))] };
    },
    /** A Ref to a path's latest release, with some fields replaced. @param {string} path @param {object} fields @returns {Blob} */
    ref(path, fields) {
      const { genesis, head } = drafts.get(path);
      return this.sign({ type: "Ref", path, genesisBlob: genesis, heads: [head], generation: time + 1000, ...fields });
    },
    /** Moves the document first released at `path`. @param {string} path @param {string} from @param {string} to */
    move(path, from, to) {
      const away = { path: from, heads: [], redirect: { space: key.principal, path: to } };
      return { blobs: [this.ref(path, { path: to }), this.ref(path, away)] };
    },
    /** A Change beside any others made since the latest release. @param {string} path @param {string} summary */
    branch(path, summary) {
      const { genesis, head, depth } = drafts.get(path);
      const ops = [{ type: "SetAttributes", attrs: [{ key: ["summary"], value: summary }] }];
      return this.sign({ type: "Change", genesis, deps: [head], depth: depth + 1, body: { ops, opCount: 1 } });
    },
    /** Any blob, sound or not. @param {object} fields @returns {Blob} */
    sign: (fields) => library.signBlob(key, { ts: (time += 1000), ...fields }),
  };
}

/** The stand-in's flags for starting with these. @param {{blobs: Blob[]}[]} releases */
export function loading(...releases) {
  const entries = releases
    .flatMap(({ blobs }) => blobs)
    .map(({ cid, data }) => [cid, Buffer.from(data).toString("base64")]);
  const file = join(scratch(), "blobs.json");
  writeFileSync(file, JSON.stringify({ blobs: Object.fromEntries(entries) }));
  return ["--load", file];
}

/** @param {string} gateway @param {{blobs: Blob[]}[]} releases */
export async function send(gateway, ...releases) {
  const blobs = releases.flatMap(({ blobs }) => blobs).map(({ cid, data }) => ({ cid: String(cid), data }));
  const body = Buffer.from(encode({ blobs }));
  const reply = await fetch(`${gateway}/api/PublishBlobs`, { method: "POST", body });
  assert.equal(reply.status, 200, await reply.text());
}
