//! Files as people save them, files that are no templates, and `--fix`.

use seedrack::lint::{RuleId, check_bytes, fix};

use super::{findings, guide, keys, rules};

fn place(text: &str) -> (&'static str, usize, usize) {
    let [finding] = &findings(text)[..] else { panic!("{text}: {:?}", findings(text)) };
    (finding.rule.into_str(), finding.line.unwrap(), finding.column.unwrap())
}

fn fixed(text: &str) -> String {
    String::from_utf8(fix("t.md", text.into()).0).unwrap()
}

#[test]
fn places_count_characters_whatever_the_line_ends() {
    let in_url = keys("name: 日本語\nservice: {url: \"https://пример.рф/{org}\"}");
    let in_guide = guide("# Über\n\n- one\n  - 二つ **b** <!-- x -->\n");
    let in_code = super::code("export default () => {\n  const é = process.env;\n};");
    for (text, expected) in [
        (in_url, ("undeclared-param", 5, 35)),
        (in_guide, ("hidden-comment", 11, 14)),
        (in_code, ("code-secret-access", 12, 13)),
    ] {
        for saved in
            [format!("\u{feff}{text}"), text.replace('\n', "\r\n"), text.replace('\n', "\r"), text]
        {
            assert_eq!(place(&saved), expected, "{saved:?}");
        }
    }
}

#[test]
fn a_syntax_error_names_its_cause() {
    for (entry, cause, line, column) in [
        ("service:\n\turl: https://acme.example", "tab", 6, 1),
        ("service:\n\u{a0}\u{a0}url: https://acme.example", "no-break", 6, 1),
        ("mode:read\ntags: a", "no space follows", 7, 5),
        ("mode：read\ntags: a", "full-width colon", 7, 5),
        ("summary: “Acme: orders”", "curly quotes", 7, 10),
        ("summary: Acme: orders", "needs quotes", 7, 10),
        ("service:\n  url: {base}/mcp", "needs quotes", 6, 8),
        ("tags: a\ntags: b", "already set", 8, 1),
    ] {
        let text = keys(entry);
        assert_eq!(place(&text), ("invalid-yaml", line, column), "{entry}");
        assert!(findings(&text)[0].message.contains(cause), "{entry}: {:?}", findings(&text));
    }
}

#[test]
fn what_is_no_template_is_refused_with_the_reason() {
    let laughs: String =
        (1..30).map(|n| format!("a{n}: &a{n} [{}]\n", format!("*a{},", n - 1).repeat(9))).collect();
    let utf16: Vec<u8> = keys("").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for (bytes, cause) in [
        (keys(&format!("a0: &a0 x\n{laughs}")).into_bytes(), "aliases"),
        (keys(&format!("a: {}", "[".repeat(10_000))).into_bytes(), "nested"),
        (keys(&format!("a:\n{}x", "- ".repeat(10_000))).into_bytes(), "nested"),
        (guide(&format!("{}x", "> ".repeat(10_000))).into_bytes(), "nested"),
        (guide(&format!("{}x", "- ".repeat(10_000))).into_bytes(), "nested"),
        (guide(&"- a\n".repeat(110_000)).into_bytes(), "too many blocks"),
        (guide(&"x".repeat(5 << 20)).into_bytes(), "4 MiB"),
        (b"\x89PNG\r\n\x1a\n\0\0".to_vec(), "binary"),
        (utf16, "UTF-16"),
        (b"---\nname: Caf\xe9\n---\n".to_vec(), "not UTF-8"),
    ] {
        let [finding] = &check_bytes("t.md", &bytes).findings[..] else { panic!("{cause}") };
        assert!(
            finding.rule == RuleId::InvalidYaml && finding.message.contains(cause),
            "{cause}: {finding:?}"
        );
    }
}

#[test]
fn a_fix_changes_only_its_span() {
    let org = "\nparams:\n  org: Yours";
    for (before, after) in [
        ("summary: Acme: orders # note".to_owned(), "summary: \"Acme: orders\" # note".to_owned()),
        ("executor:   MCP # note".into(), "executor:   mcp # note".into()),
        ("auth: 'OAuth'".into(), "auth: 'oauth'".into()),
        ("auth: “oauth”".into(), "auth: oauth".into()),
        ("name: 007".into(), "name: \"007\"".into()),
        ("name: #1 CRM".into(), "name: \"#1 CRM\"".into()),
        ("tags: #crm #sales".into(), "tags: \"#crm #sales\"".into()),
        ("tags:\n  - #crm\n  - 1.10".into(), "tags:\n  - \"#crm\"\n  - \"1.10\"".into()),
        ("summary: Posts to #releases # note".into(), "summary: \"Posts to #releases\" # note".into()),
        ("summary: Use when: in the #ops channel".into(), "summary: \"Use when: in the #ops channel\"".into()),
        ("params:\n  clientId: See #help".into(), "params:\n  clientId: \"See #help\"".into()),
        (
            "params:\n  clientId: {description: Yours, default: 004189, choices: [004189, True, 0x1F, 7]}".into(),
            "params:\n  clientId: {description: Yours, default: \"004189\", choices: [\"004189\", \"True\", \"0x1F\", 7]}".into(),
        ),
        (
            format!("service:\n  url: {{org}} # note{org}"),
            format!("service:\n  url: \"{{org}}\" # note{org}"),
        ),
        (
            format!("service:\n  url: ${{env:org}}/<org>{org}"),
            format!("service:\n  url: \"{{org}}/{{org}}\"{org}"),
        ),
        (
            format!("service:\n  url: {{{{org}}}}/mcp{org}"),
            format!("service:\n  url: \"{{org}}/mcp\"{org}"),
        ),
        (
            format!("service:\n  url: https://${{org}}.a.example{org}"),
            format!("service:\n  url: https://{{org}}.a.example{org}"),
        ),
        (
            format!("service: {{url: https://<org>.a.example}}{org}"),
            format!("service: {{url: \"https://{{org}}.a.example\"}}{org}"),
        ),
    ] {
        let save = |entry: &str| format!("\u{feff}{}", keys(entry).replace('\n', "\r\n"));
        assert_eq!(fixed(&save(&before)), save(&after));
        assert_eq!(rules(&save(&after)), [""; 0]);
    }
    assert_eq!(
        fixed(&keys("executor: MCP").replace("executor", "Executor")),
        keys("executor: mcp")
    );
}
