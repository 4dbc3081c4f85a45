//! What kind of heavy work a request is, which decides its budget and whether it is rate-limited.

use std::time::Duration;

use axum::{
    body::HttpBody,
    extract::Request,
    http::{Method, StatusCode},
    response::Response,
};
use percent_encoding::percent_decode_str;

use super::{AppState, api::Problem};
use crate::{
    budget::Budget,
    catalogue::{Catalogue, ToolList},
    seed::{DocId, DocUrl, Version},
};

/// Bounds a long queue of submissions.
const POST_TIMEOUT: Duration = Duration::from_secs(60);
/// What a list of a template's releases takes for each.
const BYTES_PER_RELEASE: usize = 512;
/// A file of nothing but nested lists takes far more memory than another of its size.
const LINT_WEIGHT: usize = 32;
/// Counts any list of the MCP Registry, or call to `/mcp`, as large, since its size is not known in advance.
const REGISTRY_LIST_BYTES: usize = 512 << 10;

/// A search by sentence keeps a core busy, so its budget holds one for each.
pub(super) const SENTENCE_BYTES: usize = 128 << 10;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Lint,
    UpdateCheck,
    /// Showing releases.
    Document,
    /// Showing a version that is no release.
    Replay,
    Diff,
    Proof,
    /// A search that is long, or needs the model.
    Sentence,
}

pub(crate) struct Budgets([Budget; 7]);

impl Default for Budgets {
    fn default() -> Self {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        Self([
            Budget::new("lints", 4 << 20),
            Budget::new("update checks", 8 << 20),
            Budget::new("documents shown", 8 << 20),
            Budget::new("replays", 8 << 20),
            Budget::new("diffs", 8 << 20),
            Budget::new("proofs", 16 << 20),
            Budget::new("searches by sentence", (cores.min(16) * SENTENCE_BYTES) as u32),
        ])
    }
}

impl Budgets {
    pub(super) fn of(&self, kind: Kind) -> &Budget {
        &self.0[kind as usize]
    }
}

/// Its kind and the bytes of its input. `None` for a light request.
fn weigh(
    request: &Request,
    subject: Option<(DocId, Option<Version>)>,
    catalogue: &Catalogue,
) -> Option<(Kind, usize)> {
    let (path, sent) = (request.uri().path(), request.body().size_hint().lower() as usize);
    match path {
        "/lint" | "/api/v1/lint" => return Some((Kind::Lint, sent.saturating_mul(LINT_WEIGHT))),
        "/updates" | "/api/v1/updates" | "/feeds/pins.atom" => {
            return Some((Kind::UpdateCheck, sent));
        }
        "/mcp" => return Some((Kind::UpdateCheck, sent.max(REGISTRY_LIST_BYTES))),
        _ if path.starts_with("/v0.1/") => return Some((Kind::Document, REGISTRY_LIST_BYTES)),
        _ => {}
    }
    let (id, version) = subject?;
    let entry = catalogue.get(&id)?;
    let view = percent_decode_str(path).decode_utf8_lossy();
    if path == "/api/v1/tools" || view.contains("/:tools") {
        let listed = entry.probe.as_ref().and_then(|probe| probe.tools.as_ref()).map(|it| it.bytes);
        let mut fields =
            url::form_urlencoded::parse(request.uri().query().unwrap_or_default().as_bytes());
        let compares = fields.any(|(name, _)| name == "from" || name == "to");
        // An earlier list may be of any size.
        return Some(match (listed, compares) {
            (Some(_), true) => (Kind::Diff, ToolList::MAX_BYTES),
            _ => (Kind::Document, listed.unwrap_or(entry.history_bytes())),
        });
    }
    let kind = match path {
        "/api/v1/proof" => Kind::Proof,
        "/api/v1/diff" => Kind::Diff,
        _ if view.contains("/:diff") => Kind::Diff,
        _ if version.is_some_and(|version| entry.find(&version).is_none()) => Kind::Replay,
        _ => Kind::Document,
    };
    Some((kind, sent + entry.history_bytes().max(entry.releases().len() * BYTES_PER_RELEASE)))
}

/// The template that a page's, a feed's or the API's URL names, and the version that it asks for.
fn subject(request: &Request) -> Option<(DocId, Option<Version>)> {
    let uri = request.uri();
    let field = |name: &str| {
        let mut fields = url::form_urlencoded::parse(uri.query()?.as_bytes());
        fields.find_map(|(key, value)| (key == name && !value.is_empty()).then_some(value))
    };
    let (id, version) = match uri.path().starts_with("/hm/") {
        true => (uri.path().parse::<DocUrl>().ok()?.id, field("v")),
        false => (field("id")?.parse::<DocId>().ok()?, field("version")),
    };
    Some((id, version.and_then(|version| version.parse().ok())))
}

pub(super) fn is_rate_limited(state: &AppState, request: &Request) -> bool {
    let is_costly = |(kind, _)| matches!(kind, Kind::Replay | Kind::Diff | Kind::Proof);
    // A template's plain page is the commonest request, and is spared a look-up.
    let (uri, is_post) = (request.uri(), request.method() == Method::POST);
    let is_plain = uri.query().is_none() && !uri.path().contains([':', '%']);
    is_post
        || uri.path().starts_with("/feeds/")
        || (!is_plain
            && weigh(request, subject(request), &state.view().catalogue).is_some_and(is_costly))
}

/// Has a request answered, within its budget and, for a POST, its time.
pub(super) async fn answer<F: Future<Output = Response> + Send + 'static>(
    state: &AppState,
    request: Request,
    next: impl FnOnce(Request) -> F,
) -> Result<Response, Problem> {
    let subject = subject(&request);
    let view = state.view_of(subject.as_ref().map(|(id, _)| id)).await?;
    let (work, is_post) =
        (weigh(&request, subject, &view.catalogue), request.method() == Method::POST);
    drop(view);
    let answer = async {
        match work {
            Some((kind, bytes)) => {
                Ok(state.limits.budgets.of(kind).run(bytes, next(request)).await?)
            }
            None => Ok(next(request).await),
        }
    };
    if !is_post {
        return answer.await;
    }
    let too_slow =
        |_| Problem::new(StatusCode::REQUEST_TIMEOUT, "it was not answered within a minute");
    tokio::time::timeout(POST_TIMEOUT, answer).await.map_err(too_slow)?
}
