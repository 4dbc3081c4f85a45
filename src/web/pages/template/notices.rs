//! What a reader must know about a version before anything else.

use askama::Template;
use axum::http::StatusCode;

use crate::{
    catalogue::{Entry, Hidden, Pin, Risk, Status, Withdrawal, Withheld},
    search::{Shared, Standing},
    seed::DocId,
    web::links,
    web::pages::{error::ErrorPage, text::clip},
};

#[derive(Template)]
#[template(path = "template/notice.html")]
pub(super) struct Notice {
    tone: &'static str,
    headline: &'static str,
    text: String,
    links: Vec<(String, &'static str)>,
}

impl Notice {
    fn new(tone: &'static str, headline: &'static str, text: impl Into<String>) -> Self {
        Self { tone, headline, text: text.into(), links: Vec::new() }
    }

    fn linking(mut self, href: String, label: &'static str) -> Self {
        self.links.push((href, label));
        self
    }
}

fn why_withdrawn(Withdrawal { cause, gateway }: &Withdrawal) -> String {
    match gateway {
        Some(gateway) => format!(
            "{gateway} says that {cause}. That is the gateway’s word, which no signature proves."
        ),
        None => format!("It is proven by its signed history that {cause}."),
    }
}

pub(super) fn unapproved(title: &'static str) -> ErrorPage {
    ErrorPage::new(
        StatusCode::GONE,
        title,
        "This marketplace offers only what its operator has approved.",
    )
}

pub(super) fn blocked(title: &'static str, reason: &str) -> ErrorPage {
    let text = format!("This marketplace’s operator took it down: {reason}");
    ErrorPage::new(StatusCode::GONE, title, text)
}

/// The page of a template that may not be shown at all.
pub(super) fn concealed(entry: &Entry) -> ErrorPage {
    let (title, text) = match (entry.state.withheld(), &entry.state.withdrawal) {
        (Some(Withheld::Unapproved), _) => return unapproved("This connector is not approved"),
        (Some(Withheld::Blocked(reason)), _) => {
            return blocked("This connector is blocked", reason);
        }
        (None, _) if let Some(target) = &entry.state.moved_to => {
            let page = ErrorPage::new(
                StatusCode::GONE,
                "This connector has moved",
                format!("It is now at {}.", target.path),
            );
            return page.linking(links::template(target), "Go to its new address");
        }
        (None, Some(withdrawal)) => ("This connector is withdrawn", why_withdrawn(withdrawal)),
        (None, None) => (
            "This connector cannot be shown",
            "None of its versions is a template that may be shown.".to_owned(),
        ),
    };
    ErrorPage::new(StatusCode::GONE, title, text)
}

fn of_template(entry: &Entry) -> Vec<Notice> {
    let status = match (entry.state.status, &entry.state.moved_to, &entry.state.withdrawal) {
        (_, Some(target), withdrawal) => {
            let evidence = withdrawal.as_ref().map(why_withdrawn).unwrap_or_default();
            let text = format!(
                "The same document is now at {}, in the same space. {evidence}",
                target.path
            );
            Some(
                Notice::new("info", "It has moved.", text)
                    .linking(links::template(target), "Go to its new address"),
            )
        }
        (_, None, Some(withdrawal)) => {
            Some(Notice::new("error", "Withdrawn.", why_withdrawn(withdrawal)))
        }
        (Status::Invalid, ..) => {
            let text = "Every release of this document has lint errors, so it is neither searched nor proposed as an update.";
            Some(Notice::new("error", "No version is on offer.", text))
        }
        _ => None,
    };
    let unverified = entry.unverified().map(|why| {
        Notice::new(
            "warning",
            "A newer version could not be verified.",
            format!("This marketplace will try again. The cause: {why}"),
        )
    });
    status.into_iter().chain(unverified).collect()
}

pub(super) fn of_copy(standing: Standing<&DocId>) -> Option<Notice> {
    let Standing::Copy(shared, original) = standing else { return None };
    let text = match shared {
        Shared::Name => {
            "Another publisher has the better claim to this name. Check who signed this one, and where it sends your credential."
        }
        Shared::Url => {
            "Another publisher has the better claim to this URL. This one’s publisher writes the guide that your agent follows."
        }
    };
    Some(
        Notice::new("warning", "This is not the original.", text)
            .linking(links::template(original), "Open the one that comes first"),
    )
}

pub(super) fn of_earlier_address(earlier: &Entry) -> Notice {
    let text = format!(
        "The same document was at {}, which keeps what came before.",
        clip(earlier.id.path.as_str(), 100)
    );
    Notice::new("plain", "It has moved here.", text)
        .linking(links::tab(&earlier.id, "versions"), "Earlier releases")
        .linking(links::tab(&earlier.id, "reviews"), "Earlier reviews")
}

pub(super) fn of_version(entry: &Entry, pin: &Pin) -> Vec<Notice> {
    let (id, mut notices) = (&entry.id, of_template(entry));
    let newest = entry.pin(entry.releases().len().saturating_sub(1));
    match entry.offer().map(|offer| (offer, offer.pin())) {
        Some((offer, offered)) if pin.rank() < offered.rank() => {
            let difference = entry.difference(*pin, offer);
            let tone = match difference.risk {
                Risk::Routine => "info",
                risk => risk.into_str(),
            };
            let text = clip(&difference.to_string(), 400);
            let notice = Notice::new(tone, "A newer version exists.", text);
            let notice = notice.linking(links::template(id), "Open it");
            notices.push(
                notice.linking(links::diff(id, pin.version, offered.version), "See what changed"),
            );
        }
        Some((_, offered)) if pin.rank() > offered.rank() => {
            let is_approved = entry.access(*pin).is_ok();
            let headline = if is_approved {
                "This version is not on offer."
            } else {
                "This version is not approved."
            };
            let text =
                if is_approved { "An earlier one is." } else { "An earlier one is on offer." };
            let notice = Notice::new("error", headline, text);
            notices.push(notice.linking(links::template(id), "Open the offered version"));
        }
        Some((_, offered)) => {
            notices.extend(newest.filter(|newest| newest.place > offered.place).map(|newest| {
                let why = match entry.access(newest) {
                    Err(Hidden::Unapproved) => "is not approved here",
                    Err(_) => "is blocked",
                    Ok(_) => "has lint errors",
                };
                let text = format!("Release {} {why}, so this one is offered.", newest.place + 1);
                Notice::new("warning", "The newest release is held back.", text)
                    .linking(links::tab(id, "versions"), "See the versions")
            }))
        }
        None => {}
    }
    let deprecated = |message| Notice::new("warning", "Deprecated by its publisher:", message);
    notices.extend(entry.deprecation(pin).map(deprecated));
    let yanked = |reason| Notice::new("error", "Yanked by its publisher:", clip(reason, 300));
    notices.extend(entry.yank_reason(pin.version).map(yanked));
    let successor = entry.offered().and_then(|release| release.verdict.digests.replaced_by());
    notices.extend(successor.map(|other| {
        let text = if other.space == id.space {
            "It is in the same space."
        } else {
            "It is another publisher’s."
        };
        Notice::new("warning", "Its publisher names a replacement.", text)
            .linking(links::template(other), "Open the replacement")
    }));
    notices
}
