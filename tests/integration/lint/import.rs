//! `seedrack import`

use std::{collections::BTreeMap, fs, path::Path};

use seedrack::template::{Auth, Template};
use serde_json::{Value, json};

use super::{Output, command, document, finish, rules, seedrack};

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
    assert_eq!((&*template.name, template.auth), ("Crm", Some(Auth::Oauth)));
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
        (
            with_header(json!({"name": "Cookie", "isRequired": true})),
            "cannot set the header `Cookie`",
        ),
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

/// Imports `source` into `out`, and gives the report and each file there.
fn import_all(folder: &Path, source: &[u8]) -> (Output, BTreeMap<String, String>) {
    fs::write(folder.join("source.json"), source).unwrap();
    let output =
        finish(&mut command(folder, &["import", "source.json", "--output-dir", "out"]), "");
    let files = fs::read_dir(folder.join("out")).into_iter().flatten().map(|entry| entry.unwrap());
    (
        output,
        files
            .map(|it| {
                (it.file_name().into_string().unwrap(), fs::read_to_string(it.path()).unwrap())
            })
            .collect(),
    )
}

#[test]
fn clients_configs_give_the_same_templates_however_they_are_saved() {
    let config = r#"{
        // VS Code, with a "quote
        "inputs": [{"id": "org", "description": "Your org"}, {"id": "k", "password": true},],
        "servers": {
            "crm": {"url": "https://${input:org}.acme.example/mcp?a=,]", /* é */ "headers": {
                "Authorization": "Basic c3dvcmRmaXNo", "X-App": "${input:k}", "X-Region": "eu", "X-User": "swordfish12345"}},
            "local": {"command": "node", "env": {"KEY": "swordfish"}},
        },
        "mcpServers": {
            "mcp": {"url": "https://mcp.wiki.example", "auth": {"CLIENT_ID": "abc", "CLIENT_SECRET": "swordfish"}},
            "bridged": {"command": "npx", "args": ["mcp-remote", "https://b.example/mcp", "--header", "Authorization:${H}"],
                "env": {"H": "Bearer swordfish"}},
        },
    }"#;
    let saved = |bytes: &[u8]| import_all(tempfile::tempdir().unwrap().path(), bytes);
    let (output, files) = saved(config.as_bytes());
    assert!(
        output
            .stderr
            .ends_with("3 created, 0 updated, 0 unchanged, 0 kept as edited, 1 skipped.\n"),
        "{}",
        output.stderr
    );
    assert!(
        !["swordfish", "c3dv"]
            .iter()
            .any(|secret| format!("{files:?}{}", output.stderr).contains(secret))
    );
    let modes = Vec::from_iter(output.stderr.lines().filter(|line| line.contains("`mode: read`")));
    assert!(matches!(modes[..], [line] if line.starts_with("each server: guessed: ")), "{modes:?}");
    assert!(output.stderr.contains("mcp: guessed: the name"), "{}", output.stderr);
    let [bridged, crm, wiki] =
        ["bridged.md", "crm.md", "mcp.md"].map(|name| Template::read(&document(&files[name])));
    assert_eq!(bridged.roles[0].prefix.as_deref(), Some("Bearer"));
    let service = crm.service.unwrap();
    assert_eq!(service.url, "https://{org}.acme.example/mcp?a=,]");
    assert_eq!(json!(service.headers), json!({"X-Region": "eu", "X-User": "{user}"}));
    assert_eq!(
        Vec::from_iter(crm.roles.iter().map(|role| role.name.to_string())),
        ["basic", "extraToken"]
    );
    assert_eq!(
        (&*wiki.name, wiki.params[0].default.as_deref(), wiki.mirrored_from),
        ("Wiki", Some("abc"), None)
    );

    let windows = format!("\u{feff}{}", config.replace('\n', "\r\n"));
    assert_eq!(saved(windows.as_bytes()).1, files);
    assert_eq!(saved(&Vec::from_iter(windows.encode_utf16().flat_map(u16::to_le_bytes))).1, files);
    assert!(
        saved(&Vec::from_iter(config.chars().map(|c| c as u8)))
            .0
            .stderr
            .contains("save it as UTF-8")
    );
}

fn entry(name: &str, version: &str, description: &str) -> Value {
    json!({"server": {"name": name, "version": version, "description": description, "remotes": [{"url": URL}]}})
}

#[test]
fn a_second_import_updates_its_own_files_and_keeps_edits() {
    let folder = tempfile::tempdir().unwrap();
    let list = |text| {
        let servers = [
            entry("com.acme/mcp", "1.10.0", text),
            entry("com.acme/mcp", "1.9.0", "Old"),
            entry("com.acme/Wiki", "1", text),
            entry("com.acme/wiki", "1", text),
            json!({"server": {"name": "a/b", "remotes": 1}}),
        ];
        json!({"servers": servers}).to_string()
    };
    let (_, first) = import_all(folder.path(), list("First").as_bytes());
    let acme = Template::read(&document(&first["com.acme_mcp.md"]));
    assert_eq!(
        (first.len(), &*acme.name, &*acme.summary, acme.mirrored_from.as_deref()),
        (3, "Acme", "First", Some("com.acme/mcp"))
    );
    let edited = first["com.acme_wiki.md"].replace("mode: read", "mode: all");
    fs::write(folder.path().join("out/com.acme_wiki.md"), &edited).unwrap();
    fs::write(
        folder.path().join("out/com.acme_mcp.md"),
        first["com.acme_mcp.md"].replace('\n', "\r\n"),
    )
    .unwrap();
    assert!(
        import_all(folder.path(), list("First").as_bytes())
            .0
            .stderr
            .contains("0 updated, 2 unchanged, 1 kept")
    );
    let (output, second) = import_all(folder.path(), list("Second").as_bytes());
    assert!(
        output.stderr.contains("skipped a/b: ") && output.stderr.contains("2 updated"),
        "{}",
        output.stderr
    );
    assert!(second["com.acme_mcp.md"].contains("Second") && second["com.acme_wiki.md"] == edited);
}

#[test]
fn a_registry_is_paged_through_and_a_loop_is_refused() {
    let page = async |axum::extract::RawQuery(query): axum::extract::RawQuery| {
        let query = query.unwrap();
        let cursor = query.split('&').find_map(|pair| pair.strip_prefix("cursor="));
        let is_last = cursor == Some("a%2Fb") && !query.contains("loop");
        let (name, next) = if is_last { ("a/second", None) } else { ("a/first", Some("a/b")) };
        axum::Json(json!({"servers": [entry(name, "1", "One")], "metadata": {"nextCursor": next}}))
    };
    let (runtime, folder) = (tokio::runtime::Runtime::new().unwrap(), tempfile::tempdir().unwrap());
    let router = axum::Router::new().route("/v0.1/servers", axum::routing::get(page));
    let registry = runtime.block_on(seedrack::demo::Running::start(router)).unwrap();
    let import = |query: &str| {
        let url = format!("{}{query}", registry.url);
        finish(
            &mut command(folder.path(), &["import", "--registry", &url, "--output-dir", "."]),
            "",
        )
        .stderr
    };
    assert!(import("").contains("2 created"));
    assert!(import("/v0.1/servers?cursor=earlier").contains("2 unchanged"));
    assert!(import("/v0.1/servers?loop").contains("pages repeat"));
}
