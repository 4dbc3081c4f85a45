//! The orders that results come in.

use std::cmp::Reverse;

use serde::{Deserialize, Serialize};

use super::listing::{Gist, Record};
use crate::seed::{DocId, Timestamp};

/// Deprecated templates come last in every order, unless the query names them.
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

/// How a query fits a template. No score lifts one above a better fit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Fit {
    /// A copy that matches where its original does not.
    StrayCopy,
    #[default]
    Words,
    Name,
    Domain,
    Host,
    Url,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd)]
pub(super) struct Score {
    pub(super) fit: Fit,
    /// It is never negative.
    pub(super) value: f32,
}

/// A template's place among results. Lower comes first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Rank<'a> {
    is_deprecated: bool,
    fit: Reverse<Fit>,
    /// Among those that fit an address.
    precedence: (bool, (bool, bool, Timestamp)),
    merit: Reverse<i64>,
    name: Option<&'a str>,
    seniority: (bool, Timestamp),
    id: &'a DocId,
    pub(super) doc: u32,
}

impl Sort {
    pub(super) const ALL: [Self; 4] = [Self::Relevance, Self::Name, Self::Updated, Self::Newest];

    /// The start of [`Self::rank`], for which no record is read. A lower one has a lower rank.
    pub(super) fn tier(self, gist: &Gist, score: Option<Score>) -> impl Ord + Copy + use<> {
        let Score { fit, value } = score.filter(|_| self == Self::Relevance).unwrap_or_default();
        let merit = if fit < Fit::Domain { value.to_bits() } else { 0 };
        (gist.deprecated && fit < Fit::Name, Reverse((fit, merit)))
    }

    /// `matched` is a score and whether the template is a copy, or `None` in a search without words.
    pub(super) fn rank(
        self,
        doc: u32,
        record: &Record,
        matched: Option<(Score, bool)>,
    ) -> Rank<'_> {
        let (Score { fit, value }, is_copy) =
            matched.unwrap_or((Score { fit: Fit::Words, value: record.boost }, false));
        let (fit, merit, by_name) = match self {
            // Positive floats order as their bits do.
            Self::Relevance => (fit, value.to_bits().into(), matched.is_none()),
            Self::Name => (Fit::Words, 0, true),
            Self::Updated => (Fit::Words, record.updated.0, false),
            Self::Newest => (Fit::Words, record.first_seen.0, false),
        };
        let claim = &record.claim;
        let precedence =
            (fit >= Fit::Domain).then(|| (is_copy, claim.precedence(claim.domain_since)));
        Rank {
            is_deprecated: record.deprecated && fit < Fit::Name,
            fit: Reverse(fit),
            precedence: precedence.unwrap_or_default(),
            merit: Reverse(merit),
            name: by_name.then_some(&*record.name),
            seniority: (is_copy, claim.name_since),
            id: &record.id,
            doc,
        }
    }
}
