//! Entries about what probes saw at a template's endpoint.

use super::atom::{Item, iri};
use crate::{
    catalogue::{Entry, Probe, ProbeOutcome, ToolDifference, ToolsDigest},
    seed::Timestamp,
    web::links,
};

/// Of the list that replaced `before` at some time.
pub(super) fn tools_item(
    entry: &Entry,
    (before, after): (Option<ToolsDigest>, ToolsDigest),
    difference: &ToolDifference,
    time: Timestamp,
) -> Item {
    let page = match before {
        Some(before) if !difference.changes.is_empty() => {
            links::tools_diff(&entry.id, &before, &after)
        }
        _ => links::tab(&entry.id, "tools"),
    };
    let summary =
        format!("{difference} The risk is {}. Its tools digest is now {after}.", difference.risk);
    Item { summary, page, ..item(entry, "tools", difference.to_string(), time) }
}

/// `None` if the endpoint has always answered as it does now.
pub(super) fn endpoint_item(entry: &Entry, probe: &Probe) -> Option<Item> {
    let news = match probe.outcome {
        ProbeOutcome::Reachable => "Its endpoint now answers without sign-in.",
        ProbeOutcome::NeedsSignIn => "Its endpoint now answers, and needs sign-in.",
        ProbeOutcome::NeedsClientId => "Its endpoint now answers, and needs a client id.",
        ProbeOutcome::NotMcp => "Its endpoint is not an MCP server.",
        ProbeOutcome::Unreachable => "Its endpoint is unreachable.",
    };
    Some(item(entry, "endpoint", news.to_owned(), probe.changed?))
}

fn item(entry: &Entry, subject: &str, news: String, time: Timestamp) -> Item {
    Item::about(entry, format!("{}#{subject}-{}", iri(&entry.id, None), time.0), news, time)
}
