//! A template in a list.

use std::borrow::Cow;

use askama::Template;

use super::{
    monogram::Monogram,
    parts::Who,
    text::{clip, clip_start, highlighted},
    wording::{Label, category, number, standing},
};
use crate::{
    catalogue::{Entry, Status, Synopsis},
    search::{Highlighter, Hit},
    template::{Mode, UrlPattern},
    web::links,
};

/// Its texts are HTML.
pub(super) struct Card {
    href: String,
    monogram: Monogram,
    name: String,
    host: String,
    summary: String,
    chips: Vec<(&'static str, Cow<'static, str>)>,
    category: Option<String>,
    publisher: Who,
    /// A tone, and its place among its namesakes.
    standing: Option<(&'static str, &'static str)>,
    /// How many copies are folded under it, and the page that lists them.
    folded: Option<(String, String)>,
}

#[derive(Template)]
#[template(path = "parts/cards.html")]
pub(super) struct Cards<'a>(pub(super) &'a [Card]);

pub(super) fn name_of(template: &Synopsis) -> &str {
    if template.name.is_empty() { "Unnamed template" } else { &template.name }
}

pub(super) fn host_of(template: &Synopsis) -> String {
    match &template.service {
        // A tenant's host, such as `{shop}.myshopify.com`, still says who runs the service.
        Some(service)
            if !service.installer_chooses_host
                || UrlPattern::new(&service.url).open_domain().is_none() =>
        {
            clip_start(&service.host, 80)
        }
        _ => "a host that you choose".to_owned(),
    }
}

impl Card {
    pub(super) fn plain((entry, hit): (&Entry, &Hit)) -> Option<Self> {
        Self::new(entry, Some(hit), &Highlighter::default())
    }

    pub(super) fn unlisted(entry: &Entry) -> Option<Self> {
        Self::new(entry, None, &Highlighter::default())
    }

    pub(super) fn unfolding_at(self, href: &str) -> Self {
        Self { folded: self.folded.map(|(count, _)| (count, href.to_owned())), ..self }
    }

    /// `None` if nothing of the template may be shown.
    pub(super) fn new(entry: &Entry, hit: Option<&Hit>, highlighter: &Highlighter) -> Option<Self> {
        let template = entry.template.as_deref()?;
        let mark = |text: &str| highlighted(text, &highlighter.ranges(text));
        let dead =
            entry.probe.as_ref().map(|probe| probe.outcome).filter(|probe| !probe.is_alive());
        let status = Some(entry.state.status).filter(|status| *status != Status::Listed);
        let chips = [
            status.map(|status| ("error", status.label())),
            template.deprecated.as_ref().map(|_| ("error", "Deprecated")),
            template.is_mirror.then_some(("plain", "Mirror")),
            dead.map(|outcome| ("error", outcome.label())),
            template.executor.map(|executor| ("plain", executor.label())),
            template.auth.map(|auth| ("plain", auth.label())),
            Some((
                if template.mode == Mode::All { "warning" } else { "plain" },
                template.mode.label(),
            )),
        ];
        let inferred = hit
            .and_then(|hit| hit.inferred_category)
            .map(|it| format!("{} (inferred)", category(it)));
        let category = inferred.or(template.category.as_deref().map(category));
        let chips = chips.into_iter().flatten().map(|(tone, label)| (tone, label.into()));
        Some(Self {
            href: links::template(&entry.id),
            monogram: Monogram::of_template(&template.name, &entry.address()).or_icon(entry, hit),
            name: mark(&clip(name_of(template), 70)),
            host: mark(&host_of(template)),
            summary: mark(&clip(&template.summary, 110)),
            chips: chips.collect(),
            category,
            publisher: Who::publisher(&entry.publisher),
            standing: hit.and_then(|hit| standing(hit.standing)),
            folded: hit.filter(|hit| hit.folded > 0).map(|hit| {
                let count = format!(
                    "{} {}",
                    number(hit.folded),
                    if hit.folded == 1 { "copy" } else { "copies" }
                );
                (count, format!("{}&copies=all", links::search("q", &template.name)))
            }),
        })
    }

    /// Says what the offered release changed.
    pub(super) fn of_release((entry, hit): (&Entry, &Hit)) -> Option<Self> {
        let place = entry.state.offered?;
        let chip = match entry.step(place) {
            Some(step) => {
                (step.risk.into_str(), format!("Release {}: {}", place + 1, step.risk).into())
            }
            None => ("info", "New".into()),
        };
        let mut card = Self::plain((entry, hit))?;
        card.chips.insert(0, chip);
        Some(card)
    }
}
