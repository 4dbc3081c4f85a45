//! The template that a request is about, and the masthead that all its views share.

use std::sync::Arc;

use askama::Template as Html;
use parking_lot::Mutex;

use super::notices::{self, Notice};
use crate::{
    catalogue::{Entry, Found, Hidden, Pin, Synopsis, Visible},
    search::{Hit, Topic, View},
    seed::{DocId, Principal, Version},
    template::Template,
    web::{
        AppState, links,
        pages::{
            card::name_of,
            error::ErrorPage,
            fields::Fields,
            monogram::Monogram,
            page::Page,
            parts::Who,
            text::clip,
            wording::{self, Label, number},
        },
    },
};

pub(super) struct TemplateRequest<'a> {
    pub(super) state: &'a AppState,
    pub(super) view: &'a View,
    pub(super) entry: &'a Arc<Entry>,
    pub(super) fields: &'a Fields,
    /// Of the version that stands for it.
    pub(super) template: &'a Synopsis,
    /// `None` unless it is listed.
    pub(super) hit: Option<Hit<'a>>,
    /// The address that it moved here from, if that may be shown.
    pub(super) earlier: Option<&'a Entry>,
    /// What the page has shown so far.
    pub(super) topics: Mutex<Vec<Topic>>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Tab {
    Overview,
    Tools,
    Versions,
    Reviews,
    Source,
}

#[derive(Html)]
#[template(path = "template/masthead.html")]
struct Masthead<'a> {
    entry: &'a Entry,
    template: &'a Synopsis,
    monogram: Monogram,
    inferred_category: Option<&'a str>,
    tabs: [(&'static str, String, bool); 5],
    notices: Vec<Notice>,
    body: String,
    report: Option<String>,
}

impl<'a> TemplateRequest<'a> {
    pub(super) fn find(
        state: &'a AppState,
        view: &'a View,
        id: &DocId,
        fields: &'a Fields,
    ) -> Result<Self, ErrorPage> {
        let entry = view.catalogue.get(id).ok_or_else(|| ErrorPage::no_template(view, id))?;
        let template = entry.template.as_deref().ok_or_else(|| notices::concealed(entry))?;
        let sources = view.catalogue.moved_to(&entry.id).filter(|old| old.template.is_some());
        let earlier =
            sources.max_by_key(|old| (old.has_reviews(), old.releases().len())).map(|old| &**old);
        let (hit, topics) =
            (view.search.hit(id)?, Topic::with_namesakes(entry).collect::<Vec<_>>().into());
        Ok(Self { state, view, entry, fields, template, hit, earlier, topics })
    }

    /// The authorised version that a field names.
    pub(super) async fn named(&self, field: &str) -> Result<Option<Found>, ErrorPage> {
        let Some(text) = self.fields.get(field) else { return Ok(None) };
        let found = match text.parse::<Version>() {
            Ok(version) => self.state.pins.find(self.entry, &version).await?,
            Err(_) => None,
        };
        let text = "No key that may write this template has published that version, as far as this marketplace has seen.";
        found.map(Some).ok_or_else(|| {
            self.with_ways_out(ErrorPage::not_found("That version is not known", text))
        })
    }

    pub(super) async fn release(&self, version: &Version) -> Result<Found, ErrorPage> {
        self.state.pins.find(self.entry, version).await?.ok_or_else(ErrorPage::no_page)
    }

    /// The version that `field` names, or else the one that stands for the template. Seed's `&l`
    /// asks for the latest whatever the version.
    pub(super) async fn asked(&self, field: &str) -> Result<Found, ErrorPage> {
        let wants_latest = self.fields.iter().any(|(name, _)| name == "l");
        match if wants_latest { None } else { self.named(field).await? } {
            Some(found) => Ok(found),
            None => self.release(&self.entry.shown().ok_or_else(ErrorPage::no_page)?.version).await,
        }
    }

    pub(super) fn access(&self, found: &'a Found) -> Result<Visible<'a>, ErrorPage> {
        found.access(self.entry).map_err(|hidden| self.refusal(hidden))
    }

    pub(super) fn refusal(&self, hidden: Hidden) -> ErrorPage {
        self.with_ways_out(match hidden {
            Hidden::Template(_) => return notices::concealed(self.entry),
            Hidden::Unapproved => notices::unapproved("This version is not approved"),
            Hidden::Version(reason) => notices::blocked("This version is blocked", reason),
        })
    }

    fn with_ways_out(&self, error: ErrorPage) -> ErrorPage {
        let id = &self.entry.id;
        error
            .linking(links::template(id), "Open the connector")
            .linking(links::tab(id, "versions"), "See its versions")
    }

    pub(super) fn who(&self, key: Principal) -> Who {
        self.topics.lock().push(Topic::account(key));
        Who::account(&self.view.catalogue, key)
    }

    /// `body` under the masthead and the notices. `shown` is the version on view, if the page is about one.
    pub(super) fn page(
        &self,
        tab: Tab,
        title: &str,
        shown: Option<(&Pin, &Template)>,
        body: &impl Html,
    ) -> Result<Page, ErrorPage> {
        let (entry, id) = (self.entry, &self.entry.id);
        let on_view = shown.map(|(_, template)| Synopsis::of(template));
        let template = on_view.as_ref().unwrap_or(self.template);
        let pinned = shown.map(|(pin, _)| pin.version).filter(|_| self.fields.get("v").is_some());
        let pin = pinned.map(|version| format!("?v={version}")).unwrap_or_default();
        let tabs = [
            (Tab::Overview, "Overview", links::template(id) + &pin),
            (Tab::Tools, "Tools", links::tab(id, "tools") + &pin),
            (Tab::Versions, "Versions", links::tab(id, "versions")),
            (Tab::Reviews, "Reviews", links::tab(id, "reviews")),
            (Tab::Source, "Source", links::tab(id, "source") + &pin),
        ];
        let current = || entry.find(&entry.shown()?.version);
        let about = shown.map(|(pin, _)| *pin).or_else(current).ok_or_else(ErrorPage::no_page)?;
        let masthead = Masthead {
            entry,
            template,
            monogram: Monogram::of_template(&template.name, &entry.address())
                .or_icon(entry, self.hit.as_ref()),
            inferred_category: self
                .hit
                .and_then(|hit| hit.inferred_category)
                .filter(|_| template.category.is_none()),
            tabs: tabs.map(|(own, label, href)| (label, href, own == tab)),
            notices: (notices::of_version(entry, &about).into_iter())
                .chain(self.hit.and_then(|hit| notices::of_copy(hit.standing)))
                .chain(self.earlier.map(notices::of_earlier_address))
                .collect(),
            body: body.render()?,
            report: self.state.site.report_link(&id.pinned(about.version)),
        };
        let title = format!("{title}{} by {}", clip(name_of(template), 60), id.space.short());
        Ok(Page::new(&title, &masthead)?.described(&template.summary))
    }
}
