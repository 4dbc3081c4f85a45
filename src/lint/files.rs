//! Which files in a folder are templates, and correcting one.

use super::{RuleId, check_source, source::has_top_level_key};
use crate::seed::markdown::{self, Form};

/// One fix can uncover the next, as quoting a URL uncovers its placeholders.
const MAX_PASSES: usize = 64;

/// Whether a file in a folder is meant as a template, even if its YAML is broken.
pub fn looks_like_template(bytes: &[u8], form: Form) -> bool {
    // A template in another encoding must be refused, not passed over.
    let mut text = String::from_utf8_lossy(bytes);
    if bytes.contains(&0) {
        text = text.replace(['\0', char::REPLACEMENT_CHARACTER], "").into();
    }
    let text = &*markdown::without_lone_returns(&text);
    match form {
        Form::Yaml => has_top_level_key(text, "executor") && !is_helm_values(text),
        Form::Markdown => {
            let keys = markdown::front_matter(text).unwrap_or_else(|| broken_front_matter(text));
            let has = |key| has_top_level_key(keys, key);
            has("executor") || (has("service") && has("auth"))
        }
    }
}

/// Airflow's chart has a top-level `executor` of its own.
fn is_helm_values(yaml: &str) -> bool {
    let mut values = yaml.lines().filter_map(|line| line.strip_prefix("executor:"));
    values.any(|value| {
        value
            .split('#')
            .next()
            .unwrap_or_default()
            .trim_end_matches([' ', '"', '\''])
            .ends_with("Executor")
    })
}

/// Keys with a `---` missing or mistyped: all that comes before a heading or a code fence.
fn broken_front_matter(text: &str) -> &str {
    let end = ["```", "~~~", "\n# ", "\n## "].iter().filter_map(|mark| text.find(mark)).min();
    &text[..end.unwrap_or(text.len())]
}

/// Applies every safe fix. Gives the new text and how many edits made it.
pub fn fix(path: &str, bytes: Vec<u8>) -> (Vec<u8>, usize) {
    let is_readable = |report: &super::FileReport| {
        report.findings.iter().all(|finding| finding.rule != RuleId::InvalidYaml)
    };
    let mut text = match String::from_utf8(bytes) {
        Ok(text) => text,
        Err(error) => return (error.into_bytes(), 0),
    };
    let mut count = 0;
    let mut report = check_source(path, &text);
    for _ in 0..MAX_PASSES {
        let mut edits = std::mem::take(&mut report.edits);
        edits.sort_by_key(|edit| std::cmp::Reverse(edit.range.start));
        edits.dedup_by(|earlier, later| earlier.range.end > later.range.start);
        let mut edited = text.clone();
        edits.iter().for_each(|edit| edited.replace_range(edit.range.clone(), &edit.text));
        if edited == text {
            break;
        }
        let next = check_source(path, &edited);
        if is_readable(&report) && !is_readable(&next) {
            break;
        }
        (text, report, count) = (edited, next, count + edits.len());
    }
    (text.into_bytes(), count)
}
