// Prints how many blobs a second Seed's SDK checks. Each line of the input is a CID and base64.
import { readFileSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import { decodeBlob, verify } from "@seed-hypermedia/client/blobs";
import { CID } from "multiformats/cid";

const lines = readFileSync(process.argv[2] ?? 0, "utf8").trim().split("\n");
const blobs = lines.map((line) => {
  const [cid = "", data = ""] = line.split(" ");
  return { cid: CID.parse(cid), data: new Uint8Array(Buffer.from(data, "base64")) };
});

// The SDK switches to Node's native Ed25519, ten times as fast, a moment after it loads.
await setTimeout(200);
const started = performance.now();
for (const { cid, data } of blobs) {
  if (!verify(decodeBlob(data, cid).decoded)) throw new Error(`${cid} does not verify`);
}
console.log((blobs.length * 1000) / (performance.now() - started));
