//! The versions that the Registry API lists, and their status there.

use serde::Serialize;
use serde_json::value::{RawValue, to_raw_value};

use super::name;
use crate::{
    catalogue::{Entry, Release, Visible},
    mcp::ServerJson,
    seed::{DocId, Principal, Timestamp, Version},
    store::StoreError,
    template::one_line,
    web::{AppState, links},
};

const MAX_MESSAGE_CHARS: usize = 499;
const MAX_REPLY_BYTES: usize = 1 << 20;
const READ_AT_ONCE: usize = 16;

/// One `mcp` version that is free of errors.
pub(super) struct ServerVersion<'a> {
    pub(super) entry: &'a Entry,
    pub(super) version: &'a Version,
    /// `None` if its content may not be shown.
    visible: Option<Visible<'a>>,
}

#[derive(Serialize)]
struct Reply {
    server: ServerJson,
    #[serde(rename = "_meta")]
    meta: Meta,
}

#[derive(Serialize)]
struct Meta {
    #[serde(rename = "io.modelcontextprotocol.registry/official")]
    official: Official,
    #[serde(rename = "hm.seedrack/template")]
    template: Provenance,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Official {
    status: Lifecycle,
    #[serde(skip_serializing_if = "Option::is_none")]
    status_message: Option<String>,
    published_at: String,
    updated_at: String,
    is_latest: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
enum Lifecycle {
    Active,
    Deprecated,
    Deleted,
}

#[derive(Serialize)]
struct Provenance {
    id: DocId,
    #[serde(skip_serializing_if = "Option::is_none")]
    signer: Option<Principal>,
}

impl<'a> ServerVersion<'a> {
    /// Oldest first.
    pub(super) fn all_of(entry: &'a Entry) -> impl DoubleEndedIterator<Item = Self> {
        let releases = entry.releases().iter().enumerate();
        let releases = releases.filter(|(_, release)| {
            release.verdict.suits_mcp_clients() && entry.state.was_approved(&release.version)
        });
        let releases = releases.map(|(place, release)| (&release.version, entry.visible(place)));
        let recalled = entry.recalled.iter().map(|version| (version, None));
        releases.chain(recalled).map(move |(version, visible)| Self { entry, version, visible })
    }

    fn release(&self) -> Option<&'a Release> {
        self.entry.releases().get(self.visible?.pin().place)
    }

    pub(super) fn is_deleted(&self) -> bool {
        let is_offered =
            self.entry.offered().is_some_and(|offer| offer.verdict.suits_mcp_clients());
        self.visible.is_none() || !is_offered
    }

    pub(super) fn is_latest(&self) -> bool {
        self.entry.offered().is_some_and(|offer| offer.version == *self.version)
    }

    /// Any change to the template can change a version's status, or which one is the latest.
    pub(super) fn updated(&self) -> Timestamp {
        self.entry.logged_at
    }

    fn official(&self) -> Official {
        let deprecated = [self.entry.offered(), self.release()].into_iter().flatten();
        let message = deprecated.filter_map(|release| release.verdict.digests.deprecated()).next();
        let yanked = self.release().and_then(|release| self.entry.yank_reason(&release.version));
        let (status, message) = match yanked.or(message) {
            _ if self.is_deleted() => (Lifecycle::Deleted, None),
            Some(message) => (Lifecycle::Deprecated, Some(one_line(message, MAX_MESSAGE_CHARS))),
            None => (Lifecycle::Active, None),
        };
        Official {
            status,
            status_message: message,
            published_at: self
                .release()
                .map_or(self.entry.first_seen, |release| release.seen)
                .to_string(),
            updated_at: self.updated().to_string(),
            is_latest: self.is_latest(),
        }
    }
}

/// Of as many of `items` as one reply has room for, and of one at least.
pub(super) async fn replies(
    state: &AppState,
    items: &[ServerVersion<'_>],
) -> Result<Vec<Box<RawValue>>, StoreError> {
    let (mut replies, mut bytes) = (Vec::new(), 0);
    for batch in items.chunks(READ_AT_ONCE) {
        for reply in read(state, batch).await? {
            if bytes >= MAX_REPLY_BYTES {
                return Ok(replies);
            }
            let json = to_raw_value(&reply)?;
            bytes += json.get().len();
            replies.push(json);
        }
    }
    Ok(replies)
}

async fn read(state: &AppState, items: &[ServerVersion<'_>]) -> Result<Vec<Reply>, StoreError> {
    let visible: Vec<_> = items.iter().filter_map(|item| item.visible).collect();
    let mut templates = state.store.templates(&visible).await?.into_iter();
    let reply = |item: &ServerVersion<'_>| {
        let (id, signer) = (item.entry.id.clone(), item.release().map(|release| release.signer));
        let template = item.visible.and_then(|_| templates.next()?);
        Reply {
            server: ServerJson {
                name: name::of(item.entry),
                version: Some(name::of_version(item.version)),
                website: Some(format!("{}{}", state.public_url, links::version(&id, item.version))),
                ..ServerJson::export(&id, template)
            },
            meta: Meta { official: item.official(), template: Provenance { id, signer } },
        }
    };
    Ok(items.iter().map(reply).collect())
}
