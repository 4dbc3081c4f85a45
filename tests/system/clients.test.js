// What MCP clients are handed, decoded the way that each client decodes it.

import assert from "node:assert/strict";
import { test } from "node:test";

import { URI } from "vscode-uri";

import { author, loading, mcp } from "./support/author.js";
import { run, scratch } from "./support/process.js";
import { crawl, pageOf, serveStored } from "./support/seedrack.js";
import { WITH_STANDIN, standin } from "./support/standin.js";

/** @typedef {import("./support/author.js").Release} Release */
/** @typedef {import("./support/seedrack.js").Site} Site */

const SEED = Number(process.env.SEEDRACK_TEST_SEED ?? 1);
const CASES = 300;
const TOKEN = "the token";

/** What some layer between a page and a client gives a meaning to. */
const URL_PIECES = [
  ..."a/&=+~!*'();:@$,|^[]#?-_.%é日",
  ...["%22", "%25", "%2522", "%26", "%5C", "%5Cu0022", "%0A", "%20", "%2B", "%C3%A9", "%FF", "$HOME", "$(id)", "/sse"],
  "%24%7Benv:X%7D",
  "%22,%22type%22:%22stdio%22,%22command%22:%22true",
];
const TEXT_PIECES = [...URL_PIECES, ...' "\\`<>', "${env:X}", "${input:x}", "{", "}", "--help"];

/** Mulberry32. @param {number} state */
function generator(state) {
  const next = () => {
    state = (state + 0x6d2b79f5) | 0;
    let bits = Math.imul(state ^ (state >>> 15), state | 1);
    bits ^= bits + Math.imul(bits ^ (bits >>> 7), bits | 61);
    return (bits ^ (bits >>> 14)) >>> 0;
  };
  /** @template T @param {T[]} items */
  const pick = (items) => /** @type {T} */ (items[next() % items.length]);
  /** @param {string[]} pieces */
  const text = (pieces) => Array.from({ length: 1 + (next() % 5) }, () => pick(pieces)).join("");
  return { pick, text };
}

/** A template, what its installer types, and the URL that must result. @param {ReturnType<typeof generator>} random */
function sample({ pick, text }) {
  const [start, origin] = pick([
    ["https://a.example", "https://a.example"],
    ["https://bücher.example:8443", "https://xn--bcher-kva.example:8443"],
    ["https://{org}.a.example", "https://acme.a.example"],
    ["{base}", "https://b.example"],
  ]);
  const rest = `/${text(URL_PIECES)}${pick(["", "/{team}", "?x={team}"])}${pick(["", "?y="])}${text(URL_PIECES)}`;
  const url = start + rest;
  const auth = pick(["oauth", "secret", "none"]);
  const [team, clientId] = [`t${text(TEXT_PIECES)}t`, `c${text(TEXT_PIECES)}c`];
  const typed = Object.entries({ org: "acme", base: "https://b.example", team, clientId });
  const values = typed.filter(([name]) => url.includes(`{${name}}`) || (name === "clientId" && auth === "oauth"));
  const secret = { header: pick(["Authorization", "X-%22$HOME'~"]), prefix: pick(["Bearer", `p${text(TEXT_PIECES)}p`]) };
  const attributes = {
    ...mcp(`n${text(TEXT_PIECES)}`, url),
    auth,
    ...(values.length > 0 && { params: Object.fromEntries(values.map(([name]) => [name, "A value"])) }),
    ...(auth === "secret" && { secrets: { token: { description: "Yours", ...secret } } }),
  };
  const encoded = encodeURIComponent(team).replace(/[!'()*]/g, (c) => `%${c.charCodeAt(0).toString(16).toUpperCase()}`);
  return {
    attributes,
    values: Object.fromEntries(values),
    url: origin + rest.replace("{team}", () => encoded),
    headers: auth === "secret" ? { [secret.header]: `${secret.prefix} ${TOKEN}` } : undefined,
    clientId: auth === "oauth" ? clientId : undefined,
  };
}

/** The parts of a set-up page. @param {Site} site @param {{id: string}} template @param {Record<string, string>} values */
async function setUp(site, { id }, values = {}) {
  const init = { method: "POST", body: new URLSearchParams(values) };
  const html = await site.text(`${pageOf(id)}/:setup`, undefined, init);
  const find = (/** @type {RegExp} */ pattern) =>
    (pattern.exec(html)?.[1] ?? "").replace(/&#(\d+);/g, (_, code) => String.fromCodePoint(Number(code)));
  return {
    html,
    shown: find(/will connect to <code>([^<]*)/),
    variable: find(/environment variable <code>([^<]*)/),
    vsCode: find(/href="(vscode:[^"]*)/),
    cursor: find(/href="(cursor:[^"]*)/),
    command: find(/<pre>(claude mcp add[^<]*)/),
    json: find(/<pre>(\{[^<]*)/),
  };
}

/** Parses a config, and expands `${…}` in every string: only `reference` has a value. @param {string} json @param {string} reference */
const expanded = (json, reference) =>
  JSON.parse(json, (_, value) =>
    typeof value === "string"
      ? value.replace(/\$\{([^}]*)\}/g, (_, name) => (name === reference ? TOKEN : "[another secret]"))
      : value,
  );

/** Without the keys whose value is undefined. @param {object} value */
const defined = (value) => JSON.parse(JSON.stringify(value));

/** @param {import("node:test").TestContext} t @param {Release[]} releases */
async function siteWith(t, releases) {
  const [gateway, data] = [await standin(t, loading(...releases)), scratch()];
  await crawl(gateway.url, data);
  return serveStored(t, gateway.url, data);
}

test("each client gets exactly the URL shown, and nothing else", WITH_STANDIN, async (t) => {
  const [owner, random] = [await author("owner"), generator(SEED)];
  const samples = Array.from({ length: CASES }, () => sample(random));
  const cases = samples.map((sample, at) => ({ ...sample, ...owner.release(`/t${at}`, sample.attributes) }));
  const site = await siteWith(t, cases);
  const listed = new Set(await site.ids());
  let checked = 0;

  for (const { id, values, url, headers, clientId, attributes } of cases.filter(({ id }) => listed.has(id))) {
    const { shown, variable, vsCode, cursor, command, json } = await setUp(site, { id }, values);
    const about = `seed ${SEED}: ${JSON.stringify({ attributes, values })}`;
    /** @param {unknown} actual @param {unknown} expected */
    const same = (actual, expected) => assert.deepEqual(actual, expected, `${JSON.stringify(actual)}, ${about}`);
    // Braces or other scripts in a header or a client id are refused, as are spaces and quotes in a client id.
    const isOdd = /[^ -z|~]/.test([clientId, Object.values(headers ?? {})].join());
    same(shown === "", isOdd || /[ "'`]/.test(clientId ?? ""));
    if (shown === "") continue;
    checked += 1;
    same(new URL(shown).href, new URL(url).href);
    const type = /\/sse\/*$/.test(new URL(url).pathname) ? "sse" : "http";
    const server = { type, url: shown, headers };

    const { name, inputs, ...code } = expanded(decodeURIComponent(URI.parse(vsCode).query), `input:${variable}`);
    same(code, defined({ ...server, oauth: clientId && { clientId } }));
    same(inputs?.map((/** @type {any} */ input) => input.id), headers && [variable]);
    assert.match(name, /^[a-z0-9][a-z0-9-]*$/);

    // Cursor is built on VS Code, and may or may not have decoded the query once before it reads it.
    for (const query of [URI.parse(cursor).query, new URL(cursor).search]) {
      const config = atob(new URLSearchParams(query).get("config") ?? "");
      same(expanded(config, `env:${variable}`), defined({ ...server, auth: clientId && { CLIENT_ID: clientId } }));
    }

    const oauth = clientId && { clientId, callbackPort: 8765 };
    same(expanded(json, variable), defined({ mcpServers: { [name]: { ...server, oauth } } }));

    const words = [
      ...["mcp", "add", "--transport", type, name, shown],
      ...(clientId ? ["--client-id", clientId, "--callback-port", "8765"] : []),
      ...Object.entries(headers ?? {}).flatMap(([header, value]) => ["--header", `${header}: ${value}`]),
    ];
    const script = `claude() { printf '%s\\n' "$@"; }; ${command}`;
    for (const shell of ["sh", "bash"]) {
      const { stdout } = await run(shell, ["-c", script], { env: { [variable || "UNUSED"]: TOKEN } });
      same(expanded(JSON.stringify(stdout.split("\n").slice(0, -1)), ""), words);
    }
  }
  t.diagnostic(`${listed.size} of ${CASES} templates lint clean, and ${checked} gave a set-up`);
  assert.ok(checked > CASES / 2, `only ${checked} were checked`);
});

test("a token's variable is shared only by what goes to one origin", WITH_STANDIN, async (t) => {
  const [owner, stranger] = [await author("owner"), await author("stranger")];
  /** @param {string} url @param {object} [more] */
  const keyed = (url, more) => ({ ...mcp("CRM", url), auth: "secret", ...more });
  const open = (/** @type {string} */ host) =>
    keyed("https://{host}/mcp", { params: { host: { description: "Your server", default: host } } });
  const first = owner.release("/a", keyed("https://a.example/mcp"));
  const releases = [
    first,
    owner.release("/b", keyed("https://b.example/mcp")),
    owner.release("/c", keyed("https://c.example/mcp", { secrets: { token: { description: "A key", header: "x-key" } } })),
    owner.release("/open", open("e.example")),
    owner.release("/open", open("f.example")),
    stranger.release("/open", open("e.example")),
  ];
  const site = await siteWith(t, releases);

  const { servers } = JSON.parse(await site.text("/v0.1/servers"));
  /** @type {Map<string, string>} */
  const variables = new Map();
  for (const { server } of servers) {
    const [header] = server.remotes[0].headers;
    const [variable = ""] = Object.keys(header.variables ?? {});
    assert.match(variable, /^MCP_TOKEN_\w+_[0-9A-F]{24}$/);
    assert.match(header.value, new RegExp(`^(Bearer )?\\{${variable}\\}$`));
    variables.set(variable, server.remotes[0].url);
  }
  assert.equal(variables.size, releases.length);
  assert.equal(variables.get((await setUp(site, first)).variable), "https://a.example/mcp");
});

test("the page names the redirect URIs before a client id is asked for", WITH_STANDIN, async (t) => {
  const attributes = { ...mcp("CRM", "https://a.example/mcp"), params: { clientId: "From your admin" } };
  const release = (await author("owner")).release("/crm", attributes);
  const site = await siteWith(t, [release]);
  const { command } = await setUp(site, release, { clientId: "3MVG9" });
  const [, port] = /--callback-port (\d+)/.exec(command) ?? [];
  const { html } = await setUp(site, release);
  for (const uri of [`http://localhost:${port}/callback`, "https://vscode.dev/redirect", "cursor://anysphere"]) {
    assert.ok(html.includes(uri), uri);
  }
});
