//! What readers are shown of a violation.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::{RuleId, Severity, secrets::Secrets, violation::Violation, wording::printable};

const MAX_KEY_CHARS: usize = 300;

/// One mistake. Lines and columns start at 1 and count characters; only a file has them.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
#[deny(missing_docs)]
pub struct Finding {
    /// `seedrack explain` documents it.
    pub rule: RuleId,
    /// The rule's.
    pub severity: Severity,
    /// What is wrong, on one line.
    pub message: String,
    /// The remedy.
    pub help: String,
    /// The attribute concerned, such as `service.url`.
    pub key: Option<String>,
    /// The id of the block concerned, in a published document.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub block: Option<String>,
    /// Where it starts.
    pub line: Option<usize>,
    /// Where on its line it starts.
    pub column: Option<usize>,
    /// The column after the last one concerned, on the same line.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub end_column: Option<usize>,
    /// Whether `seedrack lint --fix` corrects it.
    #[serde(default)]
    pub fixable: bool,
    #[doc(hidden)]
    #[serde(skip)]
    pub excerpt: Option<Excerpt>,
}

/// The line that a finding is on: masked, made visible, and cut short if it is long.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Excerpt {
    pub text: String,
    /// The bytes of `text` to underline.
    pub underline: Range<usize>,
}

impl Finding {
    pub(super) fn new(rule: RuleId, violation: &Violation, secrets: &Secrets) -> Self {
        let label = |text: String| printable(&secrets.masked(&text), MAX_KEY_CHARS);
        Self {
            rule,
            severity: rule.severity(),
            message: secrets.masked(&violation.message),
            help: secrets.masked(&violation.help),
            key: violation.place.key().map(label),
            block: violation.place.block().map(|id| label(id.to_owned())),
            line: None,
            column: None,
            end_column: None,
            fixable: false,
            excerpt: None,
        }
    }
}
