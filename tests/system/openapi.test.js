// schemathesis on `/openapi.json`: no 5xx, and no reply that the document does not describe.

import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { needs, pathIn } from "./support/prerequisites.js";
import { run, scratch } from "./support/process.js";
import { demoCopy } from "./support/seedrack.js";

const FLAGS = ["--checks", "all", "--max-examples", "50", "--seed", "1", "--no-color", "--suppress-health-check", "too_slow"];

test("schemathesis", needs("SEEDRACK_TEST_VENV"), async (t) => {
  const site = await demoCopy(t);
  const [{ id }] = await site.search({ q: "web search" });
  const from = (await site.api("versions", { id })).items.at(-1).version;
  // A generated id names nothing, so only a real one reaches the replies that have content.
  const configurations = {
    "with generated ids": "",
    "with a real template": `[parameters]\nid = "${id}"\nfrom = "${from}"\n`,
  };
  for (const [name, configuration] of Object.entries(configurations)) {
    await t.test(name, async (t) => {
      const cwd = scratch();
      writeFileSync(join(cwd, "schemathesis.toml"), configuration);
      const program = pathIn("SEEDRACK_TEST_VENV", "bin/schemathesis");
      const { stdout } = await run(program, ["run", `${site.url}/openapi.json`, ...FLAGS], { cwd });
      t.diagnostic(/\d+ generated.*/.exec(stdout)?.[0] ?? stdout);
    });
  }
});
