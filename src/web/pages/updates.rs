//! `/updates`: paste a space's pins, see what each is told, and get their feed.

use askama::Template;
use axum::{extract::State, http::StatusCode};

use super::{
    card::name_of,
    error::ErrorPage,
    fields::Fields,
    page::Page,
    parts::{Changes, ToolChanges, When},
    text::clip,
    wording::{Label, counted},
};
use crate::{
    catalogue::{Advice, Entry, Risk, ToolsStatus, UpdateStatus},
    seed::{AddressError, DocUrl},
    template::install_url,
    web::{AppState, feeds::departure, links, updates},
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
    digest: Option<&'a str>,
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
            (UpdateStatus::Withdrawn, _) => {
                return departure(self.advice.home()?);
            }
            (UpdateStatus::InvalidRequest, _) if self.text.contains("v=") => {
                "Its &l asks for the latest version, so it pins none. Remove the &l."
            }
            (UpdateStatus::InvalidRequest, _) => "It needs its ?v=<version>.",
            (UpdateStatus::Invalid, _) => {
                "No newer version is on offer, and a downgrade is never proposed."
            }
            (UpdateStatus::UnknownTemplate, _) => {
                "This marketplace has verified no template at this address."
            }
            (UpdateStatus::UnknownVersion, _) => {
                "This marketplace has not verified this version at this address."
            }
            _ => return None,
        };
        Some(text.to_owned())
    }

    /// The address to submit, if a crawl of it may help.
    fn unknown(&self) -> Option<&DocUrl> {
        let is_unknown = matches!(
            self.advice.status,
            UpdateStatus::UnknownTemplate | UpdateStatus::UnknownVersion
        );
        self.url.as_ref().ok().filter(|_| is_unknown)
    }

    fn tools_link(&self) -> Option<String> {
        let id = &self.advice.home()?.id;
        Some(match self.digest?.parse() {
            Ok(from) if !self.advice.tools.changes.is_empty() => {
                links::tools_diff(id, &from, &self.advice.tools.digest?)
            }
            _ => links::tab(id, "tools"),
        })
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
            let Advice { status, deprecated, tools, probe, .. } = &row.advice;
            (*status == UpdateStatus::Current && deprecated.is_none())
                && (tools.status != ToolsStatus::Changed
                    && probe.is_none_or(|it| it.outcome.is_alive()))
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
    let lines: Vec<&str> = lines
        .filter(|line| !line.is_empty() && !line.starts_with('#'))
        .take(MAX_LINES + 1)
        .collect();
    if lines.len() > MAX_LINES {
        let text = "This page checks 1,000 at a time. POST /api/v1/updates takes 10,000.";
        return Err(ErrorPage::new(StatusCode::PAYLOAD_TOO_LARGE, "Those are too many pins", text));
    }
    let uncommented =
        lines.into_iter().map(|line| line.split(" #").next().unwrap_or(line).trim_end());
    let (lines, digests): (Vec<_>, Vec<_>) = uncommented.map(updates::split_digest).unzip();
    let urls: Vec<Result<DocUrl, _>> = lines.iter().map(|line| line.parse()).collect();
    let pin =
        |url: &Result<DocUrl, _>| url.clone().ok().and_then(|url| Some((url.id, url.version?)));
    let view = state.view_of(urls.iter().flatten().map(|url| &url.id)).await?;
    let mut advice =
        updates::check(&state, &view, &urls.iter().map(pin).collect::<Vec<_>>()).await?;

    updates::check_tools(&state, &mut advice, &digests).await?;

    let pinned =
        urls.iter().zip(&digests).filter_map(|(url, digest)| Some((url.clone().ok()?, *digest)));
    let pinned: Vec<_> = pinned.filter(|(url, _)| url.version.is_some()).collect();
    let feeds = pinned
        .chunks(links::MAX_PINS)
        .map(|pins| format!("{}{}", state.public_url, links::pins_feed(pins)));
    let rows = itertools::izip!(lines, urls, digests, advice)
        .map(|(text, url, digest, advice)| CheckedPin { text, url, digest, advice });
    UpdatesPage {
        text,
        rows: rows.collect(),
        feeds: feeds.collect(),
        staleness: state.crawler.freshness().warning(),
    }
    .page()
}
