//! `/updates`: paste a space's pins, see what each is told, and get their feed.

use askama::Template;
use axum::{extract::State, http::StatusCode};

use super::{
    card::name_of,
    error::ErrorPage,
    fields::Fields,
    page::Page,
    parts::Changes,
    text::clip,
    wording::{Label, counted},
};
use crate::{
    catalogue::{Advice, Entry, Risk, UpdateStatus},
    seed::{AddressError, DocUrl},
    template::install_url,
    web::{AppState, links, updates},
};

const MAX_LINES: usize = 1000;

#[derive(Default, Template)]
#[template(path = "updates.html")]
struct UpdatesPage<'a> {
    text: &'a str,
    rows: Vec<CheckedPin<'a>>,
    /// One for every `MAX_PINS` pins.
    feeds: Vec<String>,
    staleness: Option<String>,
}

struct CheckedPin<'a> {
    text: &'a str,
    url: Result<DocUrl, AddressError>,
    advice: Advice<'a>,
}

impl CheckedPin<'_> {
    fn status(&self) -> (&'static str, &'static str) {
        match self.advice.status {
            _ if self.advice.pin_block().is_some() => ("error", "Blocked"),
            UpdateStatus::Current => ("good", "Current"),
            UpdateStatus::UpdateAvailable => ("info", "Update available"),
            UpdateStatus::Moved => ("info", "Moved"),
            UpdateStatus::Invalid => ("error", "Invalid"),
            UpdateStatus::Withdrawn => ("error", "Withdrawn"),
            UpdateStatus::Blocked => ("error", "Blocked"),
            UpdateStatus::UnknownTemplate => ("warning", "Unknown template"),
            UpdateStatus::UnknownVersion => ("warning", "Unknown version"),
            UpdateStatus::InvalidRequest => ("warning", "Not a pinned link"),
        }
    }

    fn explanation(&self) -> Option<String> {
        let text = match (self.advice.status, &self.url) {
            (_, Err(error)) => return Some(format!("It cannot be read: {error}.")),
            (UpdateStatus::InvalidRequest, _) => "It needs its ?v=<version>.",
            (UpdateStatus::Invalid, _) => {
                "No newer version is on offer, and a downgrade is never proposed."
            }
            (UpdateStatus::UnknownTemplate, _) => {
                "Seedrack has verified no template at this address."
            }
            (UpdateStatus::UnknownVersion, _) => {
                "Seedrack has not verified this version at this address."
            }
            _ => return None,
        };
        Some(text.to_owned())
    }

    fn name(entry: &Entry) -> String {
        clip(entry.template.as_deref().map_or(entry.id.path.as_str(), name_of), 70)
    }

    /// The update's pinned link, and the page that says most about it.
    fn update_links(&self) -> Option<(String, String)> {
        let ((release, _), entry) = (self.advice.update.as_ref()?, self.advice.entry?);
        Some(match self.advice.moved_to {
            Some(home) => (install_url(&home.id, &release.version), links::template(&home.id)),
            None => {
                let pinned = self.url.as_ref().ok()?.version.as_ref()?;
                (
                    install_url(&entry.id, &release.version),
                    links::diff(&entry.id, pinned, &release.version),
                )
            }
        })
    }
}

impl UpdatesPage<'_> {
    fn needing_attention(&self) -> usize {
        let is_fine = |row: &&CheckedPin| {
            row.advice.status == UpdateStatus::Current && row.advice.deprecated.is_none()
        };
        self.rows.len() - self.rows.iter().filter(is_fine).count()
    }

    fn page(&self) -> Result<Page, ErrorPage> {
        Ok(Page::new("Check for updates", self)?.at("/updates"))
    }
}

pub(super) async fn form() -> Result<Page, ErrorPage> {
    UpdatesPage::default().page()
}

pub(super) async fn check(State(state): State<AppState>, form: Fields) -> Result<Page, ErrorPage> {
    let text = form.get("pins").unwrap_or_default();
    let lines = text
        .lines()
        .map(|line| line.trim_matches(|c: char| c.is_whitespace() || "\",\u{feff}".contains(c)));
    let lines: Vec<&str> = lines.filter(|line| !line.is_empty()).take(MAX_LINES + 1).collect();
    if lines.len() > MAX_LINES {
        let text = "This page checks 1,000 at a time. POST /api/v1/updates takes 10,000.";
        return Err(ErrorPage::new(StatusCode::PAYLOAD_TOO_LARGE, "Those are too many pins", text));
    }
    let urls: Vec<Result<DocUrl, _>> = lines.iter().map(|line| line.parse()).collect();
    let pin =
        |url: &Result<DocUrl, _>| url.clone().ok().and_then(|url| Some((url.id, url.version?)));
    let view = state.view_of(urls.iter().flatten().map(|url| &url.id)).await?;
    let advice = updates::check(&state, &view, &urls.iter().map(pin).collect::<Vec<_>>()).await?;

    let pinned: Vec<DocUrl> =
        urls.iter().flatten().filter(|url| url.version.is_some()).cloned().collect();
    let feeds = pinned
        .chunks(links::MAX_PINS)
        .map(|pins| format!("{}{}", state.public_url, links::pins_feed(pins)));
    let rows = lines.into_iter().zip(urls).zip(advice).map(|((text, url), advice)| CheckedPin {
        text,
        url,
        advice,
    });
    UpdatesPage {
        text,
        rows: rows.collect(),
        feeds: feeds.collect(),
        staleness: state.crawler.freshness().warning(),
    }
    .page()
}
