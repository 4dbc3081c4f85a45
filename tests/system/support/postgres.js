// A PostgreSQL server that a test may stop and start.

import { chownSync } from "node:fs";

import { freePort } from "./http.js";
import { pathIn } from "./prerequisites.js";
import { Child, run, scratch } from "./process.js";

/** PostgreSQL refuses to run as root. */
async function user() {
  if (process.getuid?.() !== 0) return undefined;
  const id = async (/** @type {string} */ flag) => Number((await run("id", [flag, "nobody"])).stdout);
  return { uid: await id("-u"), gid: await id("-g") };
}

/** @param {import("node:test").TestContext} t */
export async function postgres(t) {
  const [folder, port, owner] = [scratch(), await freePort(), await user()];
  if (owner) chownSync(folder, owner.uid, owner.gid);
  const program = (/** @type {string} */ name) => pathIn("SEEDRACK_TEST_POSTGRES_BIN", name);
  await run(program("initdb"), ["-D", folder, "-U", "seedrack", "--auth=trust", "--encoding=UTF8", "--no-sync"], owner);

  /** @type {Child} */
  let server;
  async function start() {
    server = new Child(program("postgres"), ["-D", folder, "-h", "127.0.0.1", "-p", `${port}`, "-k", ""], owner);
    await server.prints("stderr", /ready to accept connections/);
  }
  /** As in a crash: it ends at once, and recovers at its next start. */
  const stop = () => server.stop("SIGQUIT");
  t.after(stop);
  await start();
  return { url: `postgres://seedrack@127.0.0.1:${port}/postgres`, start, stop };
}
