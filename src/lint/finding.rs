//! What a rule reports, and what readers are shown of it.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{RuleId, place::Place, secrets::Secrets, wording::printable};
use crate::{seed::markdown::Edit, template::words};

const MAX_KEY_CHARS: usize = 300;

words! {
    /// An error keeps a version from being offered.
    Severity {
        Error = "error",
        Warning = "warning",
    }
}

/// One mistake. Lines and columns start at 1 and count characters; only a file has them.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Finding {
    pub rule: RuleId,
    pub severity: Severity,
    pub message: String,
    /// The remedy.
    pub help: String,
    /// The attribute concerned, such as `service.url`.
    pub key: Option<String>,
    /// The id of the block concerned, in a published document.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub block: Option<String>,
    pub line: Option<usize>,
    pub column: Option<usize>,
    /// The column after the last one concerned, on the same line.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub end_column: Option<usize>,
    /// Whether `seedrack lint --fix` corrects it.
    #[serde(default)]
    pub fixable: bool,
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
    pub(super) fn new(rule: RuleId, problem: &Problem, secrets: &Secrets) -> Self {
        let label = |text: String| printable(&secrets.masked(&text), MAX_KEY_CHARS);
        Self {
            rule,
            severity: rule.severity(),
            message: secrets.masked(&problem.message),
            help: secrets.masked(&problem.help),
            key: problem.place.key().map(label),
            block: problem.place.block().map(|id| label(id.to_owned())),
            line: None,
            column: None,
            end_column: None,
            fixable: false,
            excerpt: None,
        }
    }
}

/// A finding as a rule states it, before it has a line.
pub(super) struct Problem<'a> {
    pub place: Place<'a>,
    pub message: String,
    pub help: String,
    pub fix: Option<Fix>,
    /// Other places that look wrong only because of this mistake.
    consequences: Vec<Place<'a>>,
}

/// A safe correction to the attribute at a problem's place.
pub(super) enum Fix {
    Rename(&'static str),
    /// Makes text of what is written there.
    Quote,
    Replace(String),
    Edit(Edit),
}

impl<'a> Problem<'a> {
    pub(super) fn new(
        place: Place<'a>,
        message: impl Into<String>,
        help: impl Into<String>,
    ) -> Self {
        Self { place, message: message.into(), help: help.into(), fix: None, consequences: vec![] }
    }

    pub(super) fn fixed_by(self, fix: impl Into<Option<Fix>>) -> Self {
        Self { fix: fix.into(), ..self }
    }

    pub(super) fn causing(mut self, places: impl IntoIterator<Item = Place<'a>>) -> Self {
        self.consequences.extend(places);
        self
    }

    /// Whether another rule's problem at `place` would be the same mistake again.
    pub(super) fn explains(&self, place: &Place) -> bool {
        self.place.overlaps(place) || self.consequences.iter().any(|own| own.overlaps(place))
    }
}
