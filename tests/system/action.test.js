// The GitHub Action: actionlint on it and on the guide's workflow, and its lint step run for real.

import assert from "node:assert/strict";
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";

import { parse, stringify } from "yaml";

import { closedUrl } from "./support/http.js";
import { needs, pathIn } from "./support/prerequisites.js";
import { run, scratch } from "./support/process.js";
import { binary } from "./support/seedrack.js";

const source = (/** @type {string} */ path) => readFileSync(new URL(`../../${path}`, import.meta.url), "utf8");
const { inputs, runs } = parse(source("action.yml"));

/** @param {Record<string, string>} files */
function folderWith(files) {
  const folder = scratch();
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
  }
  return folder;
}

test("actionlint accepts the action and the guides' workflows", needs("SEEDRACK_TEST_ACTIONLINT"), async () => {
  const guides = source("docs/authors.md") + source("docs/installers.md");
  const workflows = [...guides.matchAll(/```yaml\n([^`]*OWNER\/seedrack@REF[^`]*)```/g)].map(([, text = ""], at) => [
    `.github/workflows/guide-${at}.yml`,
    text.replace("OWNER/seedrack@REF", "./"),
  ]);
  assert.ok(workflows.length >= 2);
  // actionlint reads an action's inputs but not its steps, so they become a workflow's too.
  const steps = {
    on: {
      workflow_call: { inputs: Object.fromEntries(Object.keys(inputs).map((name) => [name, { type: "string" }])) },
    },
    jobs: { steps: { "runs-on": "ubuntu-latest", steps: runs.steps } },
  };
  const cwd = folderWith({
    ".git/HEAD": "",
    "action.yml": source("action.yml"),
    ...Object.fromEntries(workflows),
    ".github/workflows/steps.yml": stringify(steps),
  });
  await run(pathIn("SEEDRACK_TEST_ACTIONLINT"), [], { cwd });
});

test("the action's lint step annotates, writes SARIF and fails on an error", async () => {
  const good = source("examples/github.md");
  const cwd = folderWith({
    "my connectors/good.md": good,
    "warned.md": good.replace("mode:", "colour: red\nmode:"),
    "bad.md": good.replace("https://api", "http://api"),
    "temp/seedrack/bin/.keep": "",
  });
  symlinkSync(binary(), join(cwd, "temp/seedrack/bin/seedrack"));
  const step = runs.steps.at(-1);
  const runner = {
    RUNNER_TEMP: join(cwd, "temp"),
    GITHUB_PATH: join(cwd, "temp/path"),
    SEEDRACK_GATEWAY: await closedUrl(),
  };
  /** @param {Record<string, string>} given @param {number} exits */
  async function lint(given, exits) {
    const fill = (/** @type {string} */ text) =>
      text.replace(/\$\{\{ inputs\.(\S+) \}\}/, (_, name) => given[name] ?? inputs[name].default);
    const env = Object.fromEntries(Object.entries(step.env).map(([name, text]) => [name, fill(text)]));
    return (await run("bash", ["-eo", "pipefail", "-c", step.run], { cwd, env: { ...env, ...runner }, exits })).stdout;
  }

  assert.match(await lint({ paths: "my connectors\nwarned.md\n" }, 0), /^::warning file=warned\.md,line=\d+/m);
  await lint({ paths: "warned.md", "deny-warnings": "true" }, 1);
  await lint({ paths: "warned.md", "deny-warnings": "true", allow: "sse-endpoint, unknown-key" }, 0);
  assert.match(await lint({ "sarif-file": "out.sarif" }, 1), /^::error file=bad\.md,line=\d+/m);
  assert.equal(JSON.parse(readFileSync(join(cwd, "out.sarif"), "utf8")).runs[0].results.length, 2);
});
