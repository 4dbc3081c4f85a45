//! The credentials that a template asks for.

use serde::{Deserialize, Serialize};

use super::{
    RoleName, description,
    limits::{MAX_NAME_CHARS, MAX_TEXT_CHARS, cut},
    list,
};
use crate::seed::Value;

const AUTHORIZATION: &str = "Authorization";

/// A credential that the installer supplies.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
#[deny(missing_docs)]
pub struct Role {
    /// What it is for.
    pub name: RoleName,
    /// Where to find it.
    pub description: Option<String>,
    /// The header that carries it, unless it is `oauth` or a `dsn`.
    pub header: Option<String>,
    /// The word before it in that header.
    pub prefix: Option<String>,
}

impl Role {
    /// `implied` is what the executor and `auth` give. Only a token can be replaced or joined.
    pub(super) fn all(implied: RoleName, secrets: Option<&Value>) -> Vec<Self> {
        let entry = |name: RoleName| secrets?.as_map()?.get(name.into_str());
        let listed = secrets.and_then(list).unwrap_or_default();
        let is_declared = |name: RoleName| {
            let is_listed = listed.iter().any(|(_, item)| item.as_text() == Some(name.into_str()));
            implied == RoleName::Token && (is_listed || entry(name).is_some())
        };
        let first = if is_declared(RoleName::Basic) { RoleName::Basic } else { implied };
        let names = [first]
            .into_iter()
            .chain(is_declared(RoleName::ExtraToken).then_some(RoleName::ExtraToken));
        names.map(|name| Self::read(name, entry(name))).collect()
    }

    fn read(name: RoleName, entry: Option<&Value>) -> Self {
        let detail = |key| entry?.as_map()?.get(key)?.as_text().map(str::trim);
        let (header, prefix) = match name {
            RoleName::Oauth | RoleName::Dsn => (None, None),
            RoleName::Basic => (Some(AUTHORIZATION), Some("Basic")),
            RoleName::Token | RoleName::ExtraToken => {
                let header =
                    detail("header").or((name == RoleName::Token).then_some(AUTHORIZATION));
                let is_usual =
                    header.is_some_and(|header| header.eq_ignore_ascii_case(AUTHORIZATION));
                (header, detail("prefix").or(is_usual.then_some("Bearer")))
            }
        };
        Self {
            name,
            description: entry.and_then(description).map(|text| cut(text, MAX_TEXT_CHARS)),
            header: header.map(|name| cut(name, MAX_NAME_CHARS)),
            prefix: prefix
                .filter(|prefix| !prefix.is_empty())
                .map(|word| cut(word, MAX_NAME_CHARS)),
        }
    }

    /// The header that carries it, and what stands before it there.
    pub(crate) fn header_start(&self) -> Option<(&str, String)> {
        let (name, prefix) = match self.name {
            RoleName::Oauth => (AUTHORIZATION, Some("Bearer")),
            _ => (self.header.as_deref()?, self.prefix.as_deref()),
        };
        Some((name, prefix.map_or_default(|prefix| format!("{prefix} "))))
    }
}
