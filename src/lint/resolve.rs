//! Fills a template's params with an installer's values, which must pass the rules that an
//! author's would.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::json;
use url::Url;

use super::{RuleId, Severity, check, mask_text, quote};
use crate::{
    seed::Document,
    template::{
        Auth, CLIENT_ID, Executor, Param, ParamKind, RoleName, Template, UrlPattern,
        limits::MAX_URL_BYTES,
    },
};

/// Where one install's requests go.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
#[deny(missing_docs)]
pub struct Resolved {
    /// Null for a database whose connection string names its own host.
    pub url: Option<String>,
    /// Bind the credentials to this.
    pub origin: Option<String>,
    /// What each request carries.
    pub headers: Vec<RequestHeader>,
    /// Each param's value, defaults included.
    pub values: BTreeMap<String, String>,
}

/// A header to send.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
#[deny(missing_docs)]
pub struct RequestHeader {
    /// Such as `Authorization`.
    pub name: String,
    /// The whole value or, with a `role`, what comes before the credential.
    pub value: String,
    /// The credential to append to `value`.
    pub role: Option<RoleName>,
}

/// Why values cannot be used. It never repeats one.
#[derive(Clone, Debug, PartialEq, Serialize, thiserror::Error)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
#[error("{detail}")]
#[deny(missing_docs)]
pub struct ParamError {
    /// Null if each value is sound, and together they make no safe URL.
    pub param: Option<String>,
    /// What is expected.
    pub detail: String,
}

/// Why one value does not fit its param. It completes "Enter …".
#[derive(Clone, Copy, PartialEq, strum::Display)]
pub(crate) enum Misfit {
    #[strum(to_string = "a value with no secret in it: a credential is asked for separately")]
    Secret,
    #[strum(to_string = "{0}")]
    Expected(&'static str),
}

impl Template {
    /// The params that an install needs a value for. An `mcp` executor ignores the others.
    pub(crate) fn needed_params(&self) -> impl Iterator<Item = &Param> {
        self.params.iter().filter(|param| {
            let placeholder = format!("{{{}}}", param.name);
            self.executor != Some(Executor::Mcp)
                || (param.name == CLIENT_ID && self.auth == Some(Auth::Oauth))
                || self.service.as_ref().is_some_and(|service| {
                    service.url.contains(&placeholder) || service.has_in_header(&param.name)
                })
        })
    }

    /// Fills in the params. One that is not given, or is blank, takes its default.
    pub fn resolve(&self, given: &BTreeMap<String, String>) -> Result<Resolved, Vec<ParamError>> {
        let error = |name: &str, detail| ParamError { param: Some(name.to_owned()), detail };
        let is_unknown = |name: &&String| self.params.iter().all(|param| param.name != **name);
        let mut errors = Vec::from_iter(given.keys().find(is_unknown).map(|name| {
            error(name, format!("the template has no param {}", quote(&mask_text(name))))
        }));
        let mut values = BTreeMap::new();
        for param @ Param { name, .. } in self.needed_params() {
            let typed = given.get(name).map(|value| value.trim()).filter(|it| !it.is_empty());
            match typed.or(param.default.as_deref()) {
                None => errors.push(error(name, format!("`{name}` needs a value"))),
                Some(value) => match self.misfit(param, value) {
                    Some(misfit) => errors.push(error(name, format!("`{name}` must be {misfit}"))),
                    None => drop(values.insert(name.clone(), value.to_owned())),
                },
            }
        }
        if !errors.is_empty() {
            return Err(errors);
        }
        let url = self.service.as_ref().map(|service| self.fill(&service.url, &values));
        let url = url.transpose().map_err(|error| vec![error])?;
        let origin = url.as_deref().map(|url| UrlPattern::new(url).origin());
        let credentials = self.roles.iter().filter_map(|role| {
            let (name, value) = role.header_start()?;
            Some(RequestHeader { name: name.to_owned(), value, role: Some(role.name) })
        });
        let plain =
            self.service.iter().flat_map(|service| &service.headers).map(|(name, value)| {
                // No value holds a brace, so none is filled in twice.
                let fill = |text: String, (name, value): (&String, &String)| {
                    text.replace(&format!("{{{name}}}"), value)
                };
                RequestHeader {
                    name: name.clone(),
                    value: values.iter().fold(value.clone(), fill),
                    role: None,
                }
            });
        Ok(Resolved { url, origin, headers: credentials.chain(plain).collect(), values })
    }

    pub(crate) fn misfit(&self, param: &Param, value: &str) -> Option<Misfit> {
        let expect = |is_wrong: bool, expected| is_wrong.then_some(Misfit::Expected(expected));
        if value.len() > MAX_URL_BYTES {
            return expect(true, "at most 2,048 bytes");
        }
        let broken = (param.kind == ParamKind::Url).then(|| self.error_in(value)).flatten();
        if matches!(broken, Some(RuleId::SecretInUrl | RuleId::LeakedSecret))
            || mask_text(value) != value
        {
            return Some(Misfit::Secret);
        }
        let is_offered = param.choices.is_empty() || param.choices.iter().any(|it| it == value);
        let in_header = self.service.as_ref().is_some_and(|it| it.has_in_header(&param.name));

        let is_plain = value.chars().all(|c| matches!(c, ' '..='~') && !"{}".contains(c));
        expect(!is_offered, "one of the choices")
            .or(expect(
                (in_header || param.name == CLIENT_ID) && !is_plain,
                "plain ASCII, with no braces",
            ))
            .or(expect(
                param.name == CLIENT_ID && value.contains([' ', '"', '\'', '`']),
                "an id with no spaces or quotes",
            ))
            .or(param.kind.check(value).err().map(Misfit::Expected))
            .or(expect(broken.is_some(), "a whole URL that starts with https://"))
            // Percent-encoding does not keep these from climbing out of a path.
            .or(expect(matches!(value, "." | ".."), "more than dots"))
    }

    fn fill(&self, url: &str, values: &BTreeMap<String, String>) -> Result<String, ParamError> {
        let pattern = UrlPattern::new(url);
        let filled = pattern.replace(|placeholder| {
            let value = values.get(placeholder.name)?;
            let is_base =
                placeholder.kind == ParamKind::Url && url[placeholder.range.end..].starts_with('/');
            Some(if is_base { value.trim_end_matches('/') } else { value })
        });
        let is_safe = pattern.placeholders.is_empty() || self.error_in(&filled).is_none();
        Url::parse(&filled).ok().filter(|_| is_safe).map(Into::into).ok_or_else(|| ParamError {
            param: None,
            detail: "together these values do not make a URL that is safe to use".to_owned(),
        })
    }

    /// The error that a template with this URL would have, such as plain http or a key in the query.
    fn error_in(&self, url: &str) -> Option<RuleId> {
        let executor = self.executor.filter(|own| *own == Executor::Sql).unwrap_or(Executor::Mcp);
        let keys =
            json!({"name": "A", "executor": executor, "auth": "secret", "service": {"url": url}});
        let document = Document { metadata: serde_json::from_value(keys).ok()?, content: vec![] };
        let mut rules = check(&document).findings.into_iter().map(|finding| finding.rule);
        rules.find(|rule| rule.severity() == Severity::Error)
    }
}
