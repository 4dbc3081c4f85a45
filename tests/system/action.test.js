// The GitHub Action: actionlint on it and on the workflows, and its steps run for real.

import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";

import { parse, stringify } from "yaml";

import { closedUrl, listen } from "./support/http.js";
import { needs, pathIn } from "./support/prerequisites.js";
import { run, scratch } from "./support/process.js";
import { binary, demo } from "./support/seedrack.js";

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

/**
 * Runs one of the action's steps as a runner would, and gives what it printed.
 * @param {string} name @param {Record<string, string>} given @param {{cwd: string, env: object, exits?: number}} options
 */
async function runStep(name, given, { cwd, env, exits }) {
  const step = runs.steps.find((/** @type {any} */ step) => step.name === name);
  const fill = (/** @type {string} */ text) =>
    text.replace(/\$\{\{ \w+\.(\S+) \}\}/, (_, name) => given[name] ?? inputs[name].default);
  const own = Object.fromEntries(Object.entries(step.env).map(([name, text]) => [name, fill(text)]));
  const runner = { RUNNER_TEMP: join(cwd, "temp"), GITHUB_OUTPUT: join(cwd, "output"), RUNNER_OS: "Linux", RUNNER_ARCH: "X64" };
  return (await run("bash", ["-eo", "pipefail", "-c", step.run], { cwd, env: { ...own, ...runner, ...env }, exits })).stdout;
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
    ".github/workflows/release.yml": source(".github/workflows/release.yml"),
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
  const env = { SEEDRACK_GATEWAY: await closedUrl() };
  /** @param {Record<string, string>} given @param {number} exits */
  const lint = (given, exits) => runStep("Lint", given, { cwd, env, exits });

  assert.match(await lint({ paths: "my connectors\nwarned.md\n" }, 0), /^::warning file=warned\.md,line=\d+/m);
  await lint({ paths: "warned.md", "deny-warnings": "true" }, 1);
  await lint({ paths: "warned.md", "deny-warnings": "true", allow: "sse-endpoint, unknown-key" }, 0);
  assert.match(await lint({ "sarif-file": "out.sarif" }, 1), /^::error file=bad\.md,line=\d+/m);
  assert.equal(JSON.parse(readFileSync(join(cwd, "out.sarif"), "utf8")).runs[0].results.length, 2);
});

test("the action takes a prebuilt binary only with the right digest, and else builds", async (t) => {
  const digest = createHash("sha256").update("binary").digest("hex");
  const server = await listen(t, ({ url = "" }, response) => {
    const [, tag, sum] = /^\/o\/r\/releases\/download\/(v\d)\/seedrack-Linux-X64(\.sha256)?$/.exec(url) ?? [];
    response.writeHead(tag ? 200 : 404).end(sum ? `${digest} *seedrack` : tag === "v1" ? "binary" : "tampered");
  });
  const elsewhere = `${server}/o/r/releases/download/v1/seedrack-Linux-X64`;
  /** @type {[Record<string, string>, number, boolean][]} */
  const cases = [
    [{ action_ref: "v1" }, 0, true],
    [{ action_ref: "v2" }, 1, false],
    [{ action_ref: "main" }, 0, false],
    [{ action_ref: "v1", sha256: "0".repeat(64) }, 1, false],
    [{ action_ref: "main", binary: elsewhere }, 1, false],
    [{ action_ref: "main", binary: elsewhere, sha256: digest }, 0, true],
  ];
  for (const [given, exits, isInstalled] of cases) {
    const [cwd, env] = [folderWith({ "temp/.keep": "" }), { GITHUB_SERVER_URL: server }];
    await runStep("Download the binary", { action_repository: "o/r", ...given }, { cwd, env, exits });
    const made = ["temp/seedrack/bin/seedrack", "output"].map((file) => existsSync(join(cwd, file)));
    assert.deepEqual(made, [isInstalled, isInstalled], JSON.stringify(given));
  }
});

test("the action publishes a folder", async (t) => {
  const cwd = folderWith({ "my connectors/github.md": source("examples/github.md"), "temp/seedrack/bin/.keep": "" });
  symlinkSync(binary(), join(cwd, "temp/seedrack/bin/seedrack"));
  const env = { SEEDRACK_GATEWAY: (await demo(t)).gateway, SEED_CLI_MNEMONIC: `${"zoo ".repeat(11)}wrong` };
  const given = { paths: "my connectors\n", "publish-path": "/c", prune: "true", "publish-allow": "revive, reauthorize" };
  assert.match(await runStep("Publish", given, { cwd, env }), /^hm:\/\/\w+\/c\/github\?v=/);
});
