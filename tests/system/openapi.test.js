// schemathesis on `/openapi.json`: no 5xx, and no reply that the document does not describe.

import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { needs, pathIn } from "./support/prerequisites.js";
import { run, scratch } from "./support/process.js";
import { demoCopy } from "./support/seedrack.js";

const SETTINGS = `
seed = 1
color = false
continue-on-failure = true
suppress-health-check = ["too_slow"]
generation = { max-examples = 100, no-shrink = true }

# Keys, CIDs and cursors have an inner form that no schema can state, so some valid strings get a 400.
checks.positive_data_acceptance.enabled = false

# By design, a bad install gets a status of its own in a 200 reply.
[[operations]]
include-path = "/api/v1/updates"
checks.negative_data_rejection.enabled = false
`;

test("schemathesis", needs("SEEDRACK_TEST_VENV"), async (t) => {
  const site = await demoCopy(t);
  const [{ id }] = await site.search({ q: "web search" });
  const from = (await site.api("versions", { id })).items.at(-1).version;
  // Each run fixes either `wait` or `cursor`, since together they may rightly hold a request for a minute.
  const parameters = {
    "with generated ids": `wait = 0`,
    "with a real template": `cursor = "0"\nid = "${id}"\nfrom = "${from}"`,
  };
  for (const [name, fixed] of Object.entries(parameters)) {
    await t.test(name, async (t) => {
      const cwd = scratch();
      writeFileSync(join(cwd, "schemathesis.toml"), `${SETTINGS}\n[parameters]\n${fixed}\n`);
      const program = pathIn("SEEDRACK_TEST_VENV", "bin/schemathesis");
      const { stdout } = await run(program, ["run", `${site.url}/openapi.json`], { cwd });
      t.diagnostic(/\d+ generated.*/.exec(stdout)?.[0] ?? stdout);
    });
  }
});
