//! Each limit in `docs/template-format.md`: what is just within it passes, and more is refused by name.

use seedrack::{
    lint::check,
    seed::{Document, Value},
};

use super::{code, document, findings, guide, keys, token};

fn repeated(count: usize, item: impl Fn(usize) -> String) -> String {
    (0..count).map(item).collect()
}

fn assert_limit(within: usize, past: usize, named: &str, file: impl Fn(usize) -> String) {
    let errors = |size| {
        let errors = findings(&file(size)).into_iter();
        let errors = errors.filter(|finding| finding.severity == seedrack::Severity::Error);
        Vec::from_iter(errors.map(|finding| format!("{} {}", finding.message, finding.help)))
    };
    assert_eq!(errors(within), [""; 0], "{named}");
    assert!(matches!(&errors(past)[..], [one] if one.contains(named)), "{:?}", errors(past));
}

#[test]
fn keys_have_limits() {
    for (entry, limit) in [
        ("name: ", 200),
        ("category: ", 200),
        ("auth: secret\nsecrets:\n  token:\n    prefix: ", 200),
        ("summary: ", 2000),
        ("deprecated: ", 2000),
        ("params:\n  clientId: ", 2000),
        ("secrets:\n  oauth:\n    description: ", 2000),
    ] {
        let file = |size| keys(&format!("{entry}{}", "é".repeat(size)));
        assert_limit(limit, limit + 1, &format!("limit is {limit}"), file);
    }
    for (entry, named) in [("homepage: ", "2048"), ("service:\n  url: ", "2,048")] {
        let file =
            |size: usize| keys(&format!("{entry}https://a.example/{}", "x".repeat(size - 18)));
        assert_limit(2048, 2049, named, file);
    }
    let default = |size| format!("params:\n  a: {{description: A, default: {}}}", "x".repeat(size));
    assert_limit(2048, 2049, "2,048", |size| keys(&default(size)));
    let params = |count, size| {
        keys(&format!("params:{}", repeated(count, |n| format!("\n  p{n}: {}", "x".repeat(size)))))
    };
    assert_limit(64, 65, "limit is 64", |count| params(count, 1));
    let yank =
        "\n  - {version: bafyreidqfygj7cddvkbpuabek3aooyfejkv2dw7grtmbi6xhaupdhasrti, reason: Old}";
    assert_limit(64, 65, "limit is 64", |count| keys(&format!("yanked:{}", yank.repeat(count))));
    let header = |size| {
        format!("service:\n  url: https://a.example\n  headers: {{a: {}}}", "x".repeat(size))
    };
    assert_limit(4095, 4096, "limit is 4096", |size| keys(&header(size)));
    assert_limit(16, 17, "limit is 32768", |count| params(count, 2000));
}

#[test]
fn a_file_has_limits() {
    let base = guide("").len();
    assert_limit(4 << 20, (4 << 20) + 1, "4 MiB", |size| guide(&"x".repeat(size - base)));
    assert_limit(250 << 10, 257 << 10, "256 KiB", |size| keys(&format!("#{}", "x".repeat(size))));
    assert_limit(4000, 11_000, "10,000", |count| keys(&format!("a: [{}]", "1,".repeat(count))));
    assert_limit(15, 17, "16", |depth| {
        keys(&format!("a: {}1{}", "[".repeat(depth), "]".repeat(depth)))
    });
    assert_limit(40, 49, "48", |depth| guide(&format!("{}x", "> ".repeat(depth))));
    assert_limit(90_000, 110_000, "100,000", |count| guide(&"- a\n".repeat(count)));
    assert_limit(15_000, 26_000, "100,000", |count| guide(&"> a\n\n".repeat(count)));
    assert_limit(500_000, 500_001, "500,000", |count| guide(&",".repeat(count)));
}

#[test]
fn a_tool_has_limits() {
    let tool = |body: String| code(&format!("export default () => {body};"));
    assert_limit(255 << 10, 256 << 10, "256 KiB", |size| tool(format!("'{}'", "x".repeat(size))));
    assert_limit(200, 201, "nested", |depth| tool("[".repeat(depth) + &"]".repeat(depth)));
    assert_limit(130_000, 132_000, "130,000", |count| tool("!".repeat(count) + "1"));
}

#[test]
fn the_longest_chains_that_a_tool_may_have_fit_the_parser_s_stack() {
    for (link, weight) in [
        ("é=", 1),
        ("é:", 1),
        ("1?1:", 2),
        ("1+", 1),
        ("1**", 2),
        ("é.", 1),
        ("é``+", 3),
        ("new ", 1),
        ("yield ", 1),
        ("if(1)", 5),
    ] {
        let count = (131_000 / weight).min((255 << 10) / link.len());
        let text = code(&format!("export default function* () {{ {}é }}", link.repeat(count)));
        assert_eq!(findings(&text), [], "{link}");
    }
}

#[test]
fn what_is_read_from_a_signed_document_past_the_limits_stays_small() {
    let long = Value::Text("word ".repeat(100_000));
    let map =
        |keys: Vec<String>| Value::Map(keys.into_iter().map(|key| (key, long.clone())).collect());
    let texts = ["name", "summary", "category", "deprecated", "tags", "schema"];
    let mut signed: Document = document(&keys("auth: secret"));
    signed.metadata.extend(texts.map(|key| (key.to_owned(), long.clone())));
    signed.metadata.insert("params".into(), map(vec!["a".into(), "b".into()]));
    signed.metadata.insert("secrets".into(), map(vec!["token".into()]));
    let checked = check(&signed);
    assert!(checked.findings.iter().any(|finding| finding.rule.into_str() == "too-large"));
    assert!(serde_json::to_vec(&(checked.template, checked.findings)).unwrap().len() < 16 << 10);
}

#[test]
fn a_credential_that_is_repeated_is_masked_each_time() {
    let secret = token("ghp_", 36);
    let checked = check(&document(&guide(&format!("{secret} x{secret} ").repeat(2000))));
    assert!(!checked.shown.content[0].text.contains(&secret[4..]));
}
