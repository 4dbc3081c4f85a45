//! SARIF 2.1.0.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::Report;
use crate::lint::{Finding, RuleId};

const ENCODED_IN_PATHS: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'_').remove(b'.');
const ENCODED_IN_URLS: &AsciiSet = &ENCODED_IN_PATHS.remove(b':').remove(b'?').remove(b'=');

pub(super) fn log(report: &Report) -> Value {
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {
                "name": "seedrack",
                "version": env!("CARGO_PKG_VERSION"),
                "rules": Vec::from_iter(RuleId::ALL.iter().copied().map(rule)),
            }},
            "columnKind": "unicodeCodePoints",
            "results": Vec::from_iter(report.findings().map(|(path, finding)| result(path, finding))),
        }],
    })
}

fn rule(id: RuleId) -> Value {
    let rule = id.rule();
    json!({
        "id": id,
        "shortDescription": {"text": rule.title},
        "fullDescription": {"text": rule.what},
        "help": {"text": rule.why, "markdown": id.markdown()},
        "defaultConfiguration": {"level": id.severity()},
    })
}

fn result(path: &str, finding: &Finding) -> Value {
    let mut location = json!({"physicalLocation": {"artifactLocation": {"uri": uri(path)}}});
    if let Some(line) = finding.line {
        location["physicalLocation"]["region"] = json!({"startLine": line, "startColumn": finding.column, "endColumn": finding.end_column});
    }
    if let Some(key) = &finding.key {
        location["logicalLocations"] = json!([{"fullyQualifiedName": key, "kind": "property"}]);
    }
    // Viewers read `[text](target)` in a message as a link.
    let text = format!("{}. Help: {}", finding.message, finding.help).replace("](", "\\](");
    json!({
        "ruleId": finding.rule,
        "ruleIndex": finding.rule as usize,
        "level": finding.severity,
        "message": {"text": text},
        "locations": [location],
    })
}

fn uri(path: &str) -> String {
    if let Ok(url) = url::Url::from_file_path(path) {
        return url.into();
    }
    let encoded = if path.starts_with("hm://") { ENCODED_IN_URLS } else { ENCODED_IN_PATHS };
    utf8_percent_encode(&path.replace(std::path::MAIN_SEPARATOR, "/"), encoded).to_string()
}
