// Child processes, scratch folders and waiting.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { chmodSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

/** @typedef {import("node:test").TestContext} TestContext */
/** @typedef {{env?: NodeJS.ProcessEnv, cwd?: string, uid?: number, gid?: number}} Options */

/** It only turns a hang into a failure, so it is far above what anything takes. */
const PATIENCE_MS = 120_000;

const root = mkdtempSync(join(tmpdir(), "seedrack-tests-"));
// PostgreSQL may run as another user.
chmodSync(root, 0o711);
/** @type {Set<Child>} */
const running = new Set();
process.on("exit", () => {
  running.forEach((child) => child.stop());
  rmSync(root, { recursive: true, force: true, maxRetries: 3 });
});

export const scratch = () => mkdtempSync(join(root, "folder-"));

/** A running program. It inherits only PATH, so that no setting sends it to a real gateway, database or model hub. */
export class Child {
  stdout = "";
  stderr = "";
  #process;

  /** @param {string} program @param {string[]} args @param {Options} [options] */
  constructor(program, args, { env, cwd = root, ...user } = {}) {
    const settings = { ...user, cwd, env: { PATH: process.env.PATH, HOME: cwd, SEEDRACK_MODEL: "none", ...env } };
    this.#process = spawn(program, args, { ...settings, stdio: ["ignore", "pipe", "pipe"] });
    running.add(this);
    this.#process.stdout.setEncoding("utf8").on("data", (text) => (this.stdout += text));
    this.#process.stderr.setEncoding("utf8").on("data", (text) => (this.stderr += text));
    /** Its exit code, or the signal that ended it. @type {Promise<number | string | null>} */
    this.ended = new Promise((resolve, reject) => {
      this.#process.on("error", reject).on("close", (code, signal) => resolve(code ?? signal));
    }).finally(() => running.delete(this));
  }

  /** @param {NodeJS.Signals} signal */
  stop(signal = "SIGKILL") {
    this.#process.kill(signal);
    return this.ended;
  }

  /** Waits for output, and gives the pattern's first group. @param {"stdout" | "stderr"} stream @param {RegExp} pattern */
  async prints(stream, pattern) {
    await until(`${pattern} on ${stream}`, () => !running.has(this) || pattern.test(this[stream]));
    const match = pattern.exec(this[stream]);
    assert.ok(match, `it ended without printing ${pattern}:\n${this.stdout}${this.stderr}`);
    return match[1] ?? match[0];
  }
}

/**
 * Starts a program that ends with the test.
 * @param {TestContext} t @param {string} program @param {string[]} args @param {Options} [options]
 */
export function start(t, program, args, options) {
  const child = new Child(program, args, options);
  t.after(() => child.stop());
  return child;
}

/**
 * Runs a program to its end, and checks its exit code.
 * @param {string} program @param {string[]} args @param {Options & {exits?: number | number[]}} [options]
 */
export async function run(program, args, { exits = 0, ...options } = {}) {
  const child = new Child(program, args, options);
  const watchdog = setTimeout(() => child.stop(), PATIENCE_MS);
  const code = await child.ended.finally(() => clearTimeout(watchdog));
  const output = `${child.stdout.slice(-8000)}${child.stderr.slice(-8000)}`;
  assert.ok([exits].flat().includes(Number(code)), `${args.join(" ")} ended with ${code}:\n${output}`);
  return child;
}

/**
 * Polls until `check` gives a truthy value.
 * @template T @param {string} what @param {() => T | Promise<T>} check @returns {Promise<NonNullable<T>>}
 */
export async function until(what, check) {
  const deadline = Date.now() + PATIENCE_MS;
  for (let pause = 5; Date.now() < deadline; pause = Math.min(pause * 2, 100)) {
    const value = await check();
    if (value) return value;
    await sleep(pause);
  }
  throw new Error(`gave up waiting for ${what}`);
}
