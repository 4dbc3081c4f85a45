//! The orders that results come in.

use serde::{Deserialize, Serialize};

use super::listing::Record;
use crate::seed::DocId;

/// Deprecated templates come last in every order, and ties go by id.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Sort {
    /// Best match first. With no query: verified and reachable templates first, then by name.
    #[default]
    Relevance,
    Name,
    /// By when this server first saw the offered version.
    #[serde(alias = "recent")]
    Updated,
    /// By when this server first saw the template.
    #[serde(alias = "new")]
    Newest,
}

/// A template's place among results. Lower comes first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Rank<'a> {
    is_deprecated: bool,
    demerit: i64,
    name: Option<&'a str>,
    pub(super) id: &'a DocId,
}

impl Sort {
    pub(super) const ALL: [Self; 4] = [Self::Relevance, Self::Name, Self::Updated, Self::Newest];

    /// `score` is `None` in a search without words.
    pub(super) fn rank(self, record: &Record, score: Option<f32>) -> Rank<'_> {
        let (merit, by_name) = match self {
            // Positive floats order as their bits do.
            Self::Relevance => {
                ((score.unwrap_or(1.0) * record.boost).to_bits().into(), score.is_none())
            }
            Self::Name => (0, true),
            Self::Updated => (record.updated.0, false),
            Self::Newest => (record.first_seen.0, false),
        };
        let name = by_name.then_some(&*record.name);
        Rank { is_deprecated: record.deprecated, demerit: !merit, name, id: &record.id }
    }
}
