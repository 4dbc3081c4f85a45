//! A rule: its check, and the one text that documents it everywhere.

use serde::{Deserialize, Serialize};

use super::{context::LintContext, violation::Violation};

/// How much a finding matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[derive(strum::Display, strum::IntoStaticStr)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase", const_into_str)]
#[deny(missing_docs)]
pub enum Severity {
    /// Keeps a version from being offered.
    Error,
    /// Can be switched off.
    Warning,
}

/// Prose is Markdown with no markup but `code`. The examples are whole template files.
pub struct Rule {
    pub title: &'static str,
    pub severity: Severity,
    pub what: &'static str,
    pub why: &'static str,
    pub bad: &'static str,
    pub good: &'static str,
    pub(super) check: for<'a> fn(&LintContext<'a>) -> Vec<Violation<'a>>,
}
