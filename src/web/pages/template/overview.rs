//! A version of a template: what installing it means, its guide, and why it can be believed.

use std::collections::BTreeSet;

use askama::Template as Html;

use super::{
    request::{Tab, TemplateRequest},
    reviews::Threads,
    setup::Setup,
};
use crate::{
    catalogue::{Detail, Entry, NotInstallable, Pin, Release, Synopsis},
    lint::Finding,
    search::Topic,
    seed::{Principal, Role},
    template::{Executor, Mode, ParamKind, RoleName, Template, UrlPattern},
    web::links,
    web::pages::{
        card::{Card, Cards, host_of, name_of},
        error::ErrorPage,
        guide::{Renderer, address},
        page::Page,
        parts::{FindingNote, When, Who},
        text::{Prose, clip, clip_start},
        wording::{Label, counted, standing},
    },
};

const NAMESAKES: usize = 5;
const SIMILAR: usize = 4;
const RELEASES: usize = 4;
const REVIEWS: usize = 3;
const AUTHORS: usize = 8;
const PARAMS: usize = 6;

#[derive(Html)]
#[template(path = "template/overview.html")]
struct Overview<'a> {
    request: &'a TemplateRequest<'a>,
    entry: &'a Entry,
    pin: Pin<'a>,
    installable: Result<(), NotInstallable>,
    /// The release that is this version, or first contained it.
    release: &'a Release,
    template: &'a Template,
    findings: &'a [Finding],
    authors: &'a BTreeSet<Principal>,
    namesakes: Vec<(&'a Entry, &'a Synopsis)>,
    similar: Vec<Card>,
    guide: String,
    setup: Option<Setup<'a>>,
    threads: Threads<'a>,
}

impl Overview<'_> {
    fn badge_markdown(&self) -> String {
        let (origin, id) = (&self.request.state.public_url, &self.entry.id);
        format!("[![Seedrack]({origin}{})]({origin}{})", links::badge(id), links::template(id))
    }

    fn installer_chooses_host(&self) -> bool {
        self.template.service.as_ref().is_none_or(|service| service.installer_chooses_host)
    }

    fn credential(&self) -> Option<&'static str> {
        let has_extra = self.template.roles.len() > 1;
        self.template.roles.first().map(|role| match role.name {
            RoleName::Oauth => "A sign-in with OAuth",
            RoleName::Token | RoleName::ExtraToken if has_extra => "Two secret tokens",
            RoleName::Token | RoleName::ExtraToken => "A secret token",
            RoleName::Basic if has_extra => "A user name and password, and a secret token",
            RoleName::Basic => "A user name and password",
            RoleName::Dsn => "A database connection string",
        })
    }

    fn access(&self) -> &'static str {
        match (self.template.mode, self.template.executor) {
            (Mode::All, _) => {
                "The agent may create, change and delete whatever your sign-in allows."
            }
            (Mode::Read, Some(Executor::Code)) => {
                "It asks Seed to allow no writes. Its code is in the guide below."
            }
            (Mode::Read, _) => {
                "It asks Seed to allow no writes. To be sure, give it a credential that can only read."
            }
        }
    }
}

/// The host that an installer who may choose one gets by accepting what is proposed.
fn preset_host(template: &Template) -> Option<String> {
    let service = template.service.as_ref().filter(|service| service.installer_chooses_host)?;
    let preset = |name: &str| {
        let param = template.params.iter().find(|param| param.name == name)?;
        param.default.as_deref().or(param.choices.first().map(String::as_str))
    };
    let pattern = UrlPattern::new(&service.url);
    let is_preset = pattern
        .in_origin()
        .all(|place| place.kind == ParamKind::Port || preset(place.name).is_some());
    is_preset.then(|| clip_start(&UrlPattern::new(&pattern.fill(preset)).display_host(), 80))
}

fn destination(template: &Template) -> String {
    let named = host_of(&Synopsis::of(template));
    match preset_host(template) {
        Some(preset) => format!("{preset}, or {named}"),
        None => named,
    }
}

/// A few of other publishers' templates that have this one's name or URL, the best claims first.
fn namesakes<'a>(
    request: &TemplateRequest<'a>,
    template: &Template,
) -> Result<Vec<(&'a Entry, &'a Synopsis)>, ErrorPage> {
    let url = template.service.as_ref().map_or("", |service| &service.url);
    let ids = request.view.search.namesakes(&template.name, url)?;
    let others = request.view.listed(&ids).filter(|other| other.id.space != request.entry.id.space);
    let others = others.filter_map(|other| Some((other, other.template.as_deref()?)));
    Ok(others.take(NAMESAKES + 1).collect())
}

fn similar(request: &TemplateRequest<'_>) -> Result<Vec<Card>, ErrorPage> {
    let TemplateRequest { view, entry, template, state, .. } = request;
    let hits = view.search.similar(&entry.id, &template.summary, &state.meaning, SIMILAR)?;
    request
        .topics
        .lock()
        .extend(view.entries(&hits).flat_map(|(other, _)| Topic::with_namesakes(other)));
    Ok(view.entries(&hits).filter_map(Card::plain).collect())
}

pub(super) async fn show(request: &TemplateRequest<'_>) -> Result<Page, ErrorPage> {
    let entry = request.entry;
    let found = request.asked("v").await?;
    let visible = request.access(&found)?;
    let detail = request.state.store.detail(visible).await?;
    let Detail { template, findings, authors, document } = &*detail;
    let threads = Threads::read(request, 0, REVIEWS).await?;
    let guide =
        Renderer::with_anchors().blocks(&document.content, document.text("childrenType"))?;

    let pin = visible.pin();
    let overview = Overview {
        request,
        entry,
        pin,
        installable: visible.installable(),
        release: entry.releases().get(pin.place).ok_or_else(ErrorPage::no_page)?,
        template,
        findings,
        authors,
        namesakes: namesakes(request, template)?,
        similar: similar(request)?,
        guide,
        setup: Setup::new(visible, template, None, &request.state.crawler.takedowns()),
        threads,
    };
    let page = request.page(Tab::Overview, "", Some((&pin, template)), &overview)?;
    Ok(if entry.offered().is_some() { page.at(links::template(&entry.id)) } else { page })
}
