//! The hosts that a version can reach without an installer typing one, for `block --host`.

use std::{collections::BTreeSet, str::FromStr};

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use url::{Host, Url};

use crate::template::{ParamKind, Template, UrlPattern};

/// Defaults and choices multiply. Past either of these, only the host's fixed end is kept.
const MAX_HOSTS: usize = 256;
const MAX_BYTES: usize = 8 << 10;
/// Stands for what the installer types. No registered name has it as a label.
const TYPED: &str = "_";

/// A domain or an address in its one spelling: lower case, punycode, and no final dot.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Domain(Box<str>);

#[derive(Debug, thiserror::Error)]
pub enum DomainError {
    #[error("expected a domain, such as bad.example")]
    Malformed,
    #[error(
        "{0} is a public suffix, under which strangers have their own domains; name one of those"
    )]
    PublicSuffix(Domain),
}

impl Domain {
    pub(super) fn of_url(url: &str) -> Option<Self> {
        // A URL of a database keeps its host as typed, so that is parsed again.
        let host = Host::parse(Url::parse(url).ok()?.host_str()?).ok()?.to_string();
        Some(Self(host.trim_end_matches('.').into()))
    }

    /// Whether `other` is this domain or lies below it.
    pub(super) fn covers(&self, other: &Self) -> bool {
        other.0.strip_suffix(&*self.0).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
    }

    /// Reads one that was accepted before, whatever the list of public suffixes says now.
    pub(crate) fn stored(text: String) -> Self {
        Self(text.into())
    }
}

impl FromStr for Domain {
    type Err = DomainError;

    fn from_str(text: &str) -> Result<Self, DomainError> {
        let text = text.trim().trim_start_matches(['*', '.']);
        let url = if text.contains("://") { text.to_owned() } else { format!("https://{text}") };
        let domain = Self::of_url(&url).filter(|it| !it.0.is_empty() && !it.0.contains('*'));
        let domain = domain.ok_or(DomainError::Malformed)?;
        match psl::suffix_str(&domain.0) == Some(&*domain.0) && !domain.0.starts_with('[') {
            true => Err(DomainError::PublicSuffix(domain)),
            false => Ok(domain),
        }
    }
}

impl std::fmt::Display for Domain {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.0)
    }
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub(super) enum Hosts {
    Listed(Box<[Domain]>),
    /// Too many to list. All lie below this, if the URL fixes anything.
    Many(Option<Box<Domain>>),
}

impl Hosts {
    pub(super) fn of(template: &Template) -> Self {
        let Some(service) = &template.service else { return Self::Listed(Box::default()) };
        let url = UrlPattern::new(&service.url);
        let in_host =
            url.in_origin().filter(|it| it.kind != ParamKind::Port).unique_by(|it| it.name);
        let values = in_host.map(|placeholder| {
            let param = template.params.iter().find(|param| param.name == placeholder.name);
            let presets = param.into_iter().flat_map(|it| it.default.iter().chain(&it.choices));
            let typed = if placeholder.kind == ParamKind::Url { "https://_" } else { TYPED };
            let values = presets.map(String::as_str).chain([typed]);
            values.map(|value| (placeholder.name, value)).collect::<Vec<_>>()
        });
        let fillings: Vec<_> = values.multi_cartesian_product().take(MAX_HOSTS + 1).collect();
        let fill = |values: &Vec<(&str, &str)>| {
            let value_of = |name: &str| Some(values.iter().find(|(own, _)| *own == name)?.1);
            Domain::of_url(&url.fill(value_of))
        };
        let hosts: BTreeSet<Domain> = fillings.iter().filter_map(fill).collect();
        if fillings.len() <= MAX_HOSTS
            && hosts.iter().map(|it| it.0.len()).sum::<usize>() <= MAX_BYTES
        {
            return Self::Listed(hosts.into_iter().collect());
        }
        let end =
            service.url[url.host.clone()].rsplit('}').next().and_then(|end| end.split_once('.'));
        Self::Many(
            end.and_then(|(_, fixed)| Domain::of_url(&format!("https://{fixed}"))).map(Box::new),
        )
    }

    pub(super) fn reach(&self, domain: &Domain) -> bool {
        match self {
            Self::Listed(hosts) => hosts.iter().any(|host| domain.covers(host)),
            Self::Many(end) => {
                end.as_ref().is_none_or(|end| domain.covers(end) || end.covers(domain))
            }
        }
    }
}
