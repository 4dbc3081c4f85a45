//! Set-up by hand, in Seed and in other MCP clients, from a form of the template's params.

use askama::Template as Html;

use super::request::{Tab, TemplateRequest};
use crate::{
    catalogue::{Takedowns, Visible},
    lint::Misfit,
    mcp::{ClientConfigs, Connection, REDIRECT_URIS, SecretHeader},
    seed::DocId,
    template::{Auth, CLIENT_ID, Executor, Param, ParamKind, Template, limits::MAX_URL_BYTES},
    web::links,
    web::pages::{error::ErrorPage, fields::Fields, page::Page, text::clip},
};

#[derive(Html)]
#[template(path = "template/setup.html")]
pub(super) struct Setup<'a> {
    action: String,
    inputs: Vec<ParamField<'a>>,
    uses_oauth: bool,
    /// Or why there is nothing to paste yet.
    clients: Result<ClientConfigs, &'static str>,
}

struct ParamField<'a> {
    param: &'a Param,
    value: String,
    /// What it should hold, if it holds something else.
    expected: Option<Misfit>,
}

impl<'a> ParamField<'a> {
    fn new(template: &Template, param: &'a Param, form: Option<&Fields>) -> Self {
        let typed = form.and_then(|form| form.get(&param.name)).map(str::trim);
        let typed = typed.filter(|typed| !typed.is_empty());
        let expected = typed.and_then(|typed| template.misfit(param, typed));
        let is_missing = form.is_some() && typed.is_none() && param.default.is_none();
        let expected = expected.or(is_missing.then_some(Misfit::Expected("a value")));
        let value = typed.or(param.default.as_deref()).filter(|_| expected != Some(Misfit::Secret));
        Self { param, value: clip(value.unwrap_or_default(), MAX_URL_BYTES), expected }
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
    inputs: &[ParamField],
    takedowns: &Takedowns,
) -> Result<ClientConfigs, &'static str> {
    if inputs.iter().any(|input| input.expected.is_some()) {
        return Err("Correct the marked field to get the links and the command.");
    }
    if inputs.iter().any(|input| input.value.is_empty()) {
        return Err("Fill in every field to get the links and the command.");
    }
    let values = inputs.iter().map(|input| (input.param.name.clone(), input.value.clone()));
    let values = values.collect();
    let resolved = template.resolve(&values).ok();
    let (url, headers) = resolved
        .and_then(|it| Some((it.url?.parse::<url::Url>().ok()?, it.headers)))
        .ok_or("Together these values do not make a URL that is safe to use.")?;
    let headers =
        headers.into_iter().filter(|it| it.role.is_none()).map(|it| (it.name, it.value)).collect();
    if takedowns.of_url(url.as_str()).is_some() {
        return Err("This marketplace’s operator has blocked that host. Enter another.");
    }
    let client_id = values.get(CLIENT_ID).map(String::as_str);
    let client_id = client_id.filter(|_| template.auth == Some(Auth::Oauth));
    let secrets = SecretHeader::all(id, template, url.as_str());
    ClientConfigs::new(Connection { name: &template.name, url: &url, secrets, headers, client_id })
        .ok_or("This template’s header cannot be written safely into a client’s settings.")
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
        takedowns: &Takedowns,
    ) -> Option<Self> {
        if template.executor != Some(Executor::Mcp) || version.installable().is_err() {
            return None;
        }
        let params = template.needed_params();
        let inputs: Vec<_> = params.map(|param| ParamField::new(template, param, form)).collect();
        let id = &version.entry().id;
        Some(Self {
            action: format!("{}?v={}", links::tab(id, "setup"), version.pin().version),
            clients: clients(id, template, &inputs, takedowns),
            uses_oauth: template.auth == Some(Auth::Oauth),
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
    let setup = Setup::new(visible, &detail.template, form, &request.state.crawler.takedowns())
        .ok_or_else(|| {
            let why = visible.installable().err().map_or_else(
                || "Only an mcp template can be set up by hand.".to_owned(),
                |why| why.to_string(),
            );
            ErrorPage::not_found("There is nothing to set up", why)
                .linking(links::template(&request.entry.id), "Open the connector")
        })?;
    request.page(Tab::Overview, "Set up ", Some((&pin, &detail.template)), &setup)
}
