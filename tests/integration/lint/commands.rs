//! `lint`, `new` and `explain`, as a user runs them.

use std::fs;

use seedrack::{lint::RuleId, template::starters};
use serde_json::Value;
use tempfile::TempDir;

use super::{Output, command, finish, keys, rules, seedrack};

fn folder(files: &[(&str, &str)]) -> TempDir {
    let folder = TempDir::new().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    folder
}

fn run(folder: &TempDir, arguments: &[&str]) -> Output {
    finish(&mut command(folder.path(), arguments), "")
}

#[test]
fn a_folder_gives_its_templates_and_nothing_else() {
    let clean = keys("");
    let folder = folder(&[
        ("a/clean.md", &clean),
        ("broken.YML", "EXECUTOR: [mcp\n"),
        ("no-executor.md", &clean.replace("executor: mcp\n", "")),
        ("unclosed.md", "---\nexecutor: mcp\n"),
        ("README.md", "# Use\n\n```yaml\nexecutor: mcp\n```\n"),
        ("post.md", "---\ntitle: A post\n---\nexecutor: a word\n"),
        ("chart/values.yaml", "service:\n  port: 80\nauth:\n  enabled: true\n"),
        ("airflow/values.yaml", "executor: \"CeleryExecutor\"\r\n"),
        ("ci.yml", "jobs:\n  test:\n    executor: node\n"),
        ("built/copy.md", &clean),
        (".gitignore", "built/\n"),
    ]);
    let output = run(&folder, &["lint", "--format", "json"]);
    let report: Value = serde_json::from_str(&output.stdout).unwrap();
    let paths: Vec<_> = report["files"]
        .as_array()
        .unwrap()
        .iter()
        .map(|file| file["path"].as_str().unwrap())
        .collect();
    assert_eq!(
        (output.code, paths),
        (1, vec!["a/clean.md", "broken.YML", "no-executor.md", "unclosed.md"])
    );
    assert_eq!(run(&folder, &["lint", "chart"]).code, 2);
    assert_eq!(run(&folder, &["lint", "README.md"]).code, 1);
    assert_eq!(run(&folder, &["lint", "a", "absent.md"]).code, 2);
}

#[test]
fn only_warnings_can_be_allowed_or_denied() {
    let code =
        |flags: &[&str]| seedrack(&[&["lint", "-"], flags].concat(), &keys("colour: red")).code;
    assert_eq!(code(&[]), 0);
    assert_eq!(code(&["--deny-warnings"]), 1);
    assert_eq!(code(&["--deny-warnings", "--allow", "sse-endpoint,unknown-key"]), 0);
    assert_eq!(code(&["--allow", "leaked-secret"]), 2);
    assert!(!seedrack(&["lint", "-"], &keys("colour: red")).stdout.contains('\u{1b}'));
}

#[test]
fn fix_corrects_files_in_place_and_standard_input_to_standard_output() {
    let (wrong, right) = (keys("executor: MCP"), keys("executor: mcp"));
    let folder = folder(&[("t.md", &wrong)]);
    assert_eq!(run(&folder, &["lint", "--fix"]).code, 0);
    assert_eq!(fs::read_to_string(folder.path().join("t.md")).unwrap(), right);
    assert_eq!(seedrack(&["lint", "--fix", "-"], &wrong).stdout, right);
}

#[test]
fn against_warns_of_a_dropped_credential() {
    let rule = RuleId::DropsCredential.rule();
    let folder = folder(&[
        ("old.md", rule.good),
        ("moved.md", rule.bad),
        ("wider.md", &rule.good.replace("auth:", "mode: all\nauth:")),
    ]);
    let against = |file, format| {
        run(&folder, &["lint", file, "--against", "old.md", "--deny-warnings", "--format", format])
    };
    let moved = against("moved.md", "text");
    assert!(
        moved.code == 1
            && moved.stdout.contains("Moves from mcp.acme.example to api.acme.example."),
        "{}",
        moved.stdout
    );
    let report: Value = serde_json::from_str(&against("moved.md", "json").stdout).unwrap();
    assert_eq!((&report["warnings"], &report["update"]["credential"]), (&1.into(), &"drop".into()));
    let wider = against("wider.md", "text");
    assert!(wider.code == 0 && wider.stdout.contains("mode-widened"));
    assert_eq!(against(".", "text").code, 2);
}

#[test]
fn a_renamed_starter_is_clean_unless_its_service_is_made_up() {
    let schema = "hm://z6MkqqiSjqcT9NasDUXiymyB8kpgz6h3CNQaghGAoXsaYJ2f/types/connector";
    for starter in
        ["mcp", "sql", "code"].into_iter().chain(starters().iter().map(|starter| starter.name))
    {
        let text =
            seedrack(&["new", starter, "--name", "2024: \"Q1\"", "--type", schema], "").stdout;
        let document = super::document(&text);
        let is_real = ["salesforce", "github", "linear", "notion", "stripe", "cloudflare-docs"]
            .contains(&starter);
        assert_eq!(
            (rules(&text), document.text("name"), document.text("attributesSchema")),
            (
                if is_real { vec![] } else { vec!["unfilled-sample"] },
                Some("2024: \"Q1\""),
                Some(schema)
            )
        );
    }
    assert!(seedrack(&["new", "--executor", "sql"], "").stdout.contains("executor: sql"));
}

#[cfg(unix)]
#[test]
fn a_linked_folder_is_linted_once_even_if_links_loop_or_dangle() {
    let folder = folder(&[("own/a.md", &keys("")), ("shared/b.md", &keys("mode: write"))]);
    for (link, target) in
        [("one", "../shared"), ("two", "../shared"), ("loop", "."), ("gone", "nothing")]
    {
        std::os::unix::fs::symlink(target, folder.path().join("own").join(link)).unwrap();
    }
    let output = run(&folder, &["lint", "own"]);
    assert!(
        output.code == 1 && output.stdout.contains("1 error in 2 templates"),
        "{}",
        output.stderr
    );
}

#[test]
fn new_overwrites_nothing() {
    let folder = folder(&[("t.md", "mine")]);
    assert_eq!(run(&folder, &["new", "--output", "t.md"]).code, 2);
    assert_eq!(fs::read_to_string(folder.path().join("t.md")).unwrap(), "mine");
}

#[test]
fn explain_lists_rules_and_corrects_a_slip() {
    assert_eq!(seedrack(&["explain"], "").stdout.lines().count(), RuleId::ALL.len());
    assert_eq!(seedrack(&["explain", "open-host"], "").stdout, RuleId::OpenHost.markdown());
    assert!(seedrack(&["explain", "open_hots"], "").stderr.contains("did you mean `open-host`?"));
}
