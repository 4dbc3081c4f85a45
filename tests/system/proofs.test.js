// A proof bundle, read by another CAR library and verified with every server off.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { CarBufferReader, CarBufferWriter } from "@ipld/car";
import { decode } from "@ipld/dag-cbor";

import { scratch } from "./support/process.js";
import { demo, seedrack, urlOf } from "./support/seedrack.js";

/** @typedef {ReturnType<CarBufferReader["blocks"]>[number]} Block */

test("the proof of a release that a delegate signed", async (t) => {
  const { site, gateway } = await demo(t);
  const [pin] = await site.search({ q: "helpdesk" });
  const proof = new Uint8Array(
    await (await fetch((await site.api("install", { id: pin.id })).proof_url)).arrayBuffer(),
  );
  const older = (await site.api("versions", { id: pin.id })).items.at(-1).version;
  await site.child.stop();

  const car = CarBufferReader.fromBytes(proof);
  const typeOf = (/** @type {Block} */ { bytes }) => /** @type {{type: string}} */ (decode(bytes)).type;
  /** @param {Block[]} blocks */
  function bundle(blocks, roots = car.getRoots()) {
    const writer = CarBufferWriter.createWriter(new ArrayBuffer(2 * proof.length), { roots });
    for (const block of blocks) writer.write(block);
    return writer.close();
  }
  /** @param {Uint8Array} bytes @param {number} exits @param {string[]} flags */
  async function verify(bytes, exits, ...flags) {
    const file = join(scratch(), "proof.car");
    writeFileSync(file, bytes);
    return (await seedrack(["verify", file, "--gateway", gateway, ...flags], { exits })).stdout;
  }

  await t.test("@ipld/car reads it", () => {
    assert.deepEqual(new Set(car.blocks().map(typeOf)), new Set(["Ref", "Capability", "Change"]));
    assert.ok(car.getRoots().map(String).includes(pin.version));
  });

  await t.test("it verifies offline, and says what it cannot prove", async () => {
    const report = await verify(proof, 0, "--expect", urlOf(pin));
    assert.ok(report.startsWith(`Verified ${urlOf(pin)}\n`), report);
    assert.match(report, /a delegate[^]*cannot prove that nothing newer exists/);
    assert.equal(await verify(bundle(car.blocks().toReversed()), 0), report);
  });

  await t.test("it proves no other address or version", async () => {
    for (const other of [`${pin.id}-2`, urlOf({ ...pin, version: older })]) {
      assert.match(await verify(proof, 1, "--expect", other), /^Not verified: it proves/);
    }
  });

  await t.test("with any blob altered, it fails and names the blob", async () => {
    for (const target of car.blocks()) {
      const bytes = target.bytes.map((byte, at) => (at === target.bytes.length >> 1 ? byte ^ 1 : byte));
      const altered = bundle(car.blocks().map((block) => (block === target ? { ...block, bytes } : block)));
      assert.match(await verify(altered, 1), new RegExp(`^Not verified: blob ${target.cid} .*do not hash`));
    }
  });

  await t.test("with any blob removed, it fails and says what is missing", async () => {
    for (const target of car.blocks()) {
      const rest = car.blocks().filter((block) => block !== target);
      const why = typeOf(target) === "Capability" ? /no Capability/ : new RegExp(`${target.cid} is missing`);
      assert.match(await verify(bundle(rest), 1), why);
    }
  });

  await t.test("with its Refs gone from the roots too, it fails", async () => {
    const rest = car.blocks().filter((block) => typeOf(block) !== "Ref");
    const roots = car.getRoots().filter((root) => String(root) === pin.version);
    assert.match(await verify(bundle(rest, roots), 1), /^Not verified: .*Ref/);
  });

  await t.test("cut short, it fails", async () => {
    assert.match(await verify(proof.subarray(0, -10), 1), /ends in the middle/);
  });
});
