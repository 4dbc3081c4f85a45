//! `seedrack import`

use seedrack::template::{Auth, Template};
use serde_json::{Value, json};

use super::{Output, document, rules, seedrack};

const URL: &str = "https://mcp.acme.example/mcp";

fn import(remotes: Value) -> Output {
    let server = json!({"name": "example.acme/crm", "description": "Calls *run_soql*: <b>fast</b>", "version": "1.0", "remotes": remotes});
    seedrack(&["import", "-"], &format!("\u{feff}{server}"))
}

fn with_header(header: Value) -> Output {
    import(json!([{"type": "streamable-http", "url": URL, "headers": [header]}]))
}

fn read(output: &Output) -> Template {
    assert_eq!((output.code, rules(&output.stdout)), (0, vec![]), "{}", output.stderr);
    Template::read(&document(&output.stdout))
}

#[test]
fn variables_become_params_and_guesses_are_told() {
    let variables = json!({"org.name": {"description": "Yours", "choices": ["a", "b"], "default": "a"}, "v": {"value": "v2"}, "port": {"default": 8443}});
    let output = import(json!([
        {"type": "sse", "url": "https://acme.example/sse"},
        {"type": "streamable-http", "url": "https://{org.name}.acme.example:{port}/{v}", "variables": variables},
    ]));
    let template = read(&output);
    assert_eq!(template.service.unwrap().url, "https://{org-name}.acme.example:{port}/v2");
    assert_eq!(
        (&template.params[0].choices[..], template.params[1].default.as_deref()),
        (&["a".into(), "b".into()][..], Some("8443"))
    );
    assert_eq!((&*template.name, template.auth), ("crm", Some(Auth::Oauth)));
    assert_eq!(document(&output.stdout).content[0].text, "Calls *run_soql*: <b>fast</b>");
    assert!(
        output.stderr.contains("guessed: `auth: oauth`")
            && output.stderr.contains("dropped: every remote but number 2")
    );
}

#[test]
fn a_secret_header_becomes_the_token_role() {
    for (header, name, prefix) in [
        (json!({"name": "Authorization", "isSecret": true}), "Authorization", Some("Bearer")),
        (
            json!({"name": "Authorization", "value": "App {k}", "variables": {"k": {"is_secret": true}}}),
            "Authorization",
            Some("App"),
        ),
        (json!({"name": "Authorization", "value": "{k}", "isSecret": true}), "Authorization", None),
        (json!({"name": "X-Api-Key"}), "X-Api-Key", None),
    ] {
        let role = read(&with_header(header)).roles.remove(0);
        assert_eq!((role.header.as_deref(), role.prefix.as_deref()), (Some(name), prefix));
    }
}

#[test]
fn a_secret_is_never_copied_or_printed() {
    for output in [
        with_header(
            json!({"name": "Authorization", "isSecret": true, "value": "Bearer swordfish", "description": "Such as swordfish"}),
        ),
        with_header(
            json!({"name": "X-Key", "value": "{k}", "variables": {"k": {"isSecret": true, "default": "swordfish"}}}),
        ),
        with_header(json!({"name": "X-Key", "isSecret": "swordfish"})),
        import(
            json!([{"url": "https://acme.example/{k}", "variables": {"k": {"isSecret": true, "value": "swordfish"}}}]),
        ),
        import(json!([{"url": "https://acme.example/?api_key=swordfish"}])),
    ] {
        assert!(
            !output.stderr.is_empty() && !(output.stdout + &output.stderr).contains("swordfish")
        );
    }
}

#[test]
fn what_cannot_work_is_refused_with_the_reason() {
    for (output, reason) in [
        (import(Value::Null), "stdio server has no URL"),
        (with_header(json!({"name": "X-Org", "isRequired": true})), "requires the header `X-Org`"),
        (
            import(
                json!([{"url": "https://acme.example/{k}", "variables": {"k": {"isSecret": true}}}]),
            ),
            "holds the secret `k`",
        ),
        (import(json!([{"url": "http://acme.example"}])), "insecure-url"),
    ] {
        assert!(
            output.code == 1 && output.stdout.is_empty() && output.stderr.contains(reason),
            "{}",
            output.stderr
        );
    }
    assert_eq!(seedrack(&["import", "-"], "{").code, 2);
}
