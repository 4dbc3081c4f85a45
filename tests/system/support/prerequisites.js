// What the suites need. A test whose prerequisite is not given is skipped, and says which.

import assert from "node:assert/strict";
import { resolve } from "node:path";

const PREREQUISITES = {
  SEEDRACK_BIN: "the seedrack binary",
  SEEDRACK_TEST_SLIM_BIN: "a seedrack binary built with --no-default-features",
  SEEDRACK_TEST_STANDIN: "the stand-in gateway's folder, after `npm install`",
  SEEDRACK_TEST_CORPUS: "the folder of real services, registry entries and judged queries",
  SEEDRACK_TEST_MODEL: "a folder with the search model",
  SEEDRACK_TEST_REFERENCES: "a folder with mcp-registry.openapi.yaml",
  SEEDRACK_TEST_VENV: "a Python virtual environment with tests/system/requirements.txt",
  SEEDRACK_TEST_POSTGRES_BIN: "the folder with PostgreSQL's initdb and postgres",
  SEEDRACK_TEST_ACTIONLINT: "the actionlint binary",
  SEEDRACK_TEST_SQLITE3: "the sqlite3 shell",
};

/** @typedef {keyof typeof PREREQUISITES} Prerequisite */

/** A test's options. @param {Prerequisite[]} names */
export function needs(...names) {
  const missing = names.filter((name) => !process.env[name]);
  return { skip: missing.map((name) => `needs ${name}: ${PREREQUISITES[name]}`).join("; ") || false };
}

/** @param {Prerequisite} name @param {string[]} below */
export function pathIn(name, ...below) {
  const path = process.env[name];
  assert.ok(path, `${name} must name ${PREREQUISITES[name]}`);
  return resolve(path, ...below);
}
