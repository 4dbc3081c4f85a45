//! Set-up for MCP clients other than Seed, from a form of the template's params.

use std::collections::HashSet;

use askama::Template as Html;
use serde_json::json;
use url::Url;

use super::request::{Tab, TemplateRequest};
use crate::{
    catalogue::Visible,
    lint::{RuleId, Severity, check, mask_text},
    mcp::{ClientConfigs, Connection, REDIRECT_URIS, SecretHeader, is_literal},
    seed::{DocId, Document},
    template::{Auth, Executor, Param, ParamKind, Template, UrlPattern},
    web::links,
    web::pages::{error::ErrorPage, fields::Fields, page::Page, text::clip},
};

const CLIENT_ID: &str = "clientId";
const MAX_VALUE_BYTES: usize = 2000;

#[derive(Html)]
#[template(path = "template/setup.html")]
pub(super) struct Setup<'a> {
    action: String,
    inputs: Vec<ParamField<'a>>,
    /// Or why there is nothing to paste yet.
    clients: Result<ClientConfigs, &'static str>,
}

struct ParamField<'a> {
    param: &'a Param,
    value: String,
    /// What it should hold, if it holds something else.
    expected: Option<&'static str>,
}

impl<'a> ParamField<'a> {
    fn new(param: &'a Param, form: Option<&Fields>) -> Self {
        let typed = form.and_then(|form| form.get(&param.name)).map(str::trim);
        let value = typed
            .filter(|typed| !typed.is_empty())
            .or(param.default.as_deref())
            .unwrap_or_default();
        let value = clip(value, MAX_VALUE_BYTES);
        let error =
            (param.kind == ParamKind::Url && !value.is_empty()).then(|| error_in(&value)).flatten();
        if matches!(error, Some(RuleId::SecretInUrl | RuleId::LeakedSecret))
            || mask_text(&value) != value
        {
            let expected = Some("a value with no secret in it: your client will ask for that");
            return Self { param, value: String::new(), expected };
        }
        let expected = match value.as_str() {
            "" => None,
            value if value.len() > MAX_VALUE_BYTES => Some("at most 2,000 bytes"),
            value if !param.choices.is_empty() => {
                param.choices.iter().all(|choice| choice != value).then_some("one of the choices")
            }
            value if param.name == CLIENT_ID && !is_literal(value) => {
                Some("plain ASCII, with no braces")
            }
            value => param
                .kind
                .check(value)
                .err()
                .or(error.map(|_| "a whole URL that starts with https://")),
        };
        Self { param, value, expected }
    }

    fn example(&self) -> &'static str {
        match self.param.kind {
            ParamKind::Url => "https://…",
            ParamKind::Host => "mcp.example.com",
            ParamKind::Port => "443",
            ParamKind::Label | ParamKind::Text => "",
        }
    }
}

fn clients(
    id: &DocId,
    template: &Template,
    pattern: &UrlPattern,
    inputs: &[ParamField],
) -> Result<ClientConfigs, &'static str> {
    if inputs.iter().any(|input| input.expected.is_some()) {
        return Err("Correct the marked field to get the links and the command.");
    }
    if inputs.iter().any(|input| input.value.is_empty()) {
        return Err("Fill in every field to get the links and the command.");
    }
    let value_of = |name: &str| {
        let ParamField { param, value, .. } =
            inputs.iter().find(|input| input.param.name == name)?;
        let is_base =
            param.kind == ParamKind::Url && pattern.text[pattern.origin_end..].starts_with('/');
        Some(if is_base { value.trim_end_matches('/') } else { value })
    };
    let filled = pattern.fill(value_of);
    let url = Url::parse(&filled).ok().filter(|_| inputs.is_empty() || error_in(&filled).is_none());
    let url = url.ok_or("Together these values do not make a URL that is safe to use.")?;
    let client_id = value_of(CLIENT_ID).filter(|_| template.auth == Some(Auth::Oauth));
    let header = SecretHeader::new(id, template, url.as_str());
    ClientConfigs::new(Connection { name: &template.name, url: &url, header, client_id })
        .ok_or("This template’s header cannot be written safely into a client’s settings.")
}

/// The error that a template with this URL would have, such as plain http or a key in the query.
fn error_in(url: &str) -> Option<RuleId> {
    let keys =
        json!({"name": "Set-up", "executor": "mcp", "auth": "none", "service": {"url": url}});
    let document = Document { metadata: serde_json::from_value(keys).ok()?, content: Vec::new() };
    let mut rules = check(&document).findings.into_iter().map(|finding| finding.rule);
    rules.find(|rule| rule.severity() == Severity::Error)
}

impl<'a> Setup<'a> {
    fn asks_for_client_id(&self) -> bool {
        self.inputs.iter().any(|input| input.param.name == CLIENT_ID)
    }

    /// `None` unless the version is an `mcp` template that may be installed.
    pub(super) fn new(
        version: Visible,
        template: &'a Template,
        form: Option<&Fields>,
    ) -> Option<Self> {
        if template.executor != Some(Executor::Mcp) || version.installable().is_err() {
            return None;
        }
        let pattern = UrlPattern::new(&template.service.as_ref()?.url);
        let mut needed: HashSet<&str> =
            pattern.placeholders.iter().map(|place| place.name).collect();
        needed.extend((template.auth == Some(Auth::Oauth)).then_some(CLIENT_ID));
        let params = template.params.iter().filter(|param| needed.contains(param.name.as_str()));
        let inputs: Vec<_> = params.map(|param| ParamField::new(param, form)).collect();
        let id = &version.entry().id;
        Some(Self {
            action: format!("{}?v={}", links::tab(id, "setup"), version.pin().version),
            clients: clients(id, template, &pattern, &inputs),
            inputs,
        })
    }
}

pub(super) async fn show(
    request: &TemplateRequest<'_>,
    form: Option<&Fields>,
) -> Result<Page, ErrorPage> {
    let found = request.asked("v").await?;
    let visible = request.access(&found)?;
    let (pin, detail) = (visible.pin(), request.state.store.detail(visible).await?);
    let setup = Setup::new(visible, &detail.template, form).ok_or_else(|| {
        let why = visible.installable().err().map_or_else(
            || "Only an mcp template works in other clients.".to_owned(),
            |why| why.to_string(),
        );
        ErrorPage::not_found("There is nothing to set up", why)
            .linking(links::template(&request.entry.id), "Open the connector")
    })?;
    request.page(Tab::Overview, "Set up ", Some((&pin, &detail.template)), &setup)
}
