//! A template in a list.

use std::borrow::Cow;

use askama::Template;

use super::{
    monogram::Monogram,
    parts::Who,
    text::{clip, clip_start, highlighted},
    wording::Label,
};
use crate::{
    catalogue::{Entry, Status},
    search::Highlighter,
    template::{self, Mode, UrlPattern},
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
    publisher: Who,
}

#[derive(Template)]
#[template(path = "parts/cards.html")]
pub(super) struct Cards<'a>(pub(super) &'a [Card]);

pub(super) fn name_of(template: &template::Template) -> &str {
    if template.name.is_empty() { "Unnamed template" } else { &template.name }
}

pub(super) fn host_of(template: &template::Template) -> String {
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
    pub(super) fn plain(entry: &Entry) -> Option<Self> {
        Self::new(entry, &Highlighter::default())
    }

    /// `None` if nothing of the template may be shown.
    pub(super) fn new(entry: &Entry, highlighter: &Highlighter) -> Option<Self> {
        let template = entry.template.as_deref()?;
        let mark = |text: &str| highlighted(text, &highlighter.ranges(text));
        let dead =
            entry.probe.as_ref().map(|probe| probe.outcome).filter(|probe| !probe.is_alive());
        let status = Some(entry.state.status).filter(|status| *status != Status::Listed);
        let chips = [
            status.map(|status| ("error", status.label())),
            template.deprecated.as_ref().map(|_| ("error", "Deprecated")),
            template.mirrored_from.as_ref().map(|_| ("plain", "Mirror")),
            dead.map(|outcome| ("error", outcome.label())),
            template.executor.map(|executor| ("plain", executor.label())),
            template.auth.map(|auth| ("plain", auth.label())),
            Some((
                if template.mode == Mode::All { "warning" } else { "plain" },
                template.mode.label(),
            )),
        ];
        Some(Self {
            href: links::template(&entry.id),
            monogram: Monogram::of_template(&template.name, &entry.id.to_string()),
            name: mark(&clip(name_of(template), 70)),
            host: mark(&host_of(template)),
            summary: mark(&clip(&template.summary, 110)),
            chips: chips.into_iter().flatten().map(|(tone, label)| (tone, label.into())).collect(),
            publisher: Who::publisher(&entry.publisher),
        })
    }

    /// Says what the offered release changed.
    pub(super) fn of_release(entry: &Entry) -> Option<Self> {
        let place = entry.state.offered?;
        let chip = match entry.step(place) {
            Some(step) => {
                (step.risk.into_str(), format!("Release {}: {}", place + 1, step.risk).into())
            }
            None => ("info", "New".into()),
        };
        let mut card = Self::plain(entry)?;
        card.chips.insert(0, chip);
        Some(card)
    }
}
