//! The four formats, and the JSON Schema.

use seedrack::{
    lint::{Format, Report, RuleId, check_source, json_schema},
    seed::markdown::front_matter,
    template::starters,
};
use serde_json::{Value, json};

use super::{keys, url};

fn render(path: &str, format: Format) -> String {
    Report::new(vec![check_source(path, &url("https://{org}.acme.example", &[]))])
        .render(format, false)
}

#[test]
fn text_underlines_the_mistake() {
    insta::assert_snapshot!(render("crm.md", Format::Text), @r"
    error[undeclared-param]: `{org}` is not declared in `params`
     --> crm.md:6:17
      |
    6 |   url: 'https://{org}.acme.example'
      |                 ^^^^^
      |
      = help: add `org: what to enter` under `params`

    1 error in 1 template. For a rule's reasons, run `seedrack explain undeclared-param`.
    ");
}

#[test]
fn json_has_the_documented_fields() {
    let finding = json!({
        "rule": "undeclared-param", "severity": "error", "message": "`{org}` is not declared in `params`",
        "help": "add `org: what to enter` under `params`", "key": "service.url", "line": 6, "column": 17, "end_column": 22, "fixable": false,
    });
    let report: Value = serde_json::from_str(&render("crm.md", Format::Json)).unwrap();
    assert_eq!(
        report,
        json!({"errors": 1, "warnings": 0, "files": [{"path": "crm.md", "findings": [finding]}]})
    );
}

#[test]
fn sarif_points_at_its_rule_and_file() {
    let log: Value = serde_json::from_str(&render("my dir/é.md", Format::Sarif)).unwrap();
    let (run, result) = (&log["runs"][0], &log["runs"][0]["results"][0]);
    let rule = &run["tool"]["driver"]["rules"][result["ruleIndex"].as_u64().unwrap() as usize];
    assert_eq!(
        (&rule["id"], &rule["help"]["markdown"]),
        (&result["ruleId"], &json!(RuleId::UndeclaredParam.markdown()))
    );
    assert_eq!(
        result["locations"][0]["physicalLocation"],
        json!({"artifactLocation": {"uri": "my%20dir/%C3%A9.md"}, "region": {"startLine": 6, "startColumn": 17, "endColumn": 22}})
    );
}

#[test]
fn an_authors_text_cannot_start_a_workflow_command() {
    let report =
        Report::new(vec![check_source("a,b:\n::x.md", &keys("mode: \"100%\\n::add-mask::x\""))]);
    let printed = report.render(Format::Github, false);
    assert_eq!(printed.lines().filter(|line| line.starts_with("::")).count(), 1);
    assert!(
        printed.starts_with("::error file=a%2Cb%3A%0A%3A%3Ax.md,line=7,col=7,")
            && printed.contains("100%25"),
        "{printed}"
    );
}

#[test]
fn the_json_schema_agrees_with_the_linter() {
    let (mut compiler, mut schemas) = (boon::Compiler::new(), boon::Schemas::new());
    compiler.add_resource("file:///template.json", json_schema()).unwrap();
    let schema = compiler.compile("file:///template.json", &mut schemas).unwrap();
    let accepts = |text: &str| {
        schemas
            .validate(&serde_yaml::from_str::<Value>(front_matter(text).unwrap()).unwrap(), schema)
            .is_ok()
    };

    let examples = RuleId::ALL
        .iter()
        .map(|id| id.rule().good)
        .chain(starters().iter().map(|starter| starter.text));
    for text in examples {
        assert!(accepts(text), "{text}");
    }
    use RuleId::*;
    for id in [MissingKey, InvalidValue, SecretName, OauthEndpoint, UnknownKey, ListedTools] {
        assert!(!accepts(id.rule().bad), "{id}");
    }
    // Each key, with each kind of value: neither may accept what the other refuses.
    let properties = json_schema()["properties"].as_object().unwrap().clone();
    for key in properties.keys() {
        for value in
            ["word", "7", "true", "[token]", "{url: 7}", "", "''", "all", "https://a.example"]
        {
            let text =
                keys(&format!("{key}: {value}").replace("secrets:", "auth: secret\nsecrets:"));
            assert_eq!(accepts(&text), super::rules(&text).is_empty(), "{key}: {value}");
        }
    }
}
