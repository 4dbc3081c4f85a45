// JSON Schema validation, with formats.

import assert from "node:assert/strict";

import formats from "ajv-formats";

/** Gives an assertion for the schema and its parts. @param {import("ajv").Ajv} ajv @param {object} schema */
export function conformance(ajv, schema) {
  formats.default(ajv).addSchema(schema, "schema");
  /** @param {unknown} value @param {string} [pointer] */
  return (value, pointer = "") => assert.ok(ajv.validate(`schema#${pointer}`, value), ajv.errorsText());
}
