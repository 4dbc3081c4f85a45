//! Crawls one document on request, from the configured gateways only.

use std::{sync::Arc, time::Duration};

use futures_util::{StreamExt, stream::FuturesUnordered};
use tokio::time::{Instant, timeout_at};

use super::{
    Crawler, GatewayCrawler,
    plan::{Job, Reason, has_room},
};
use crate::{
    catalogue::{Claim, Derived, Newest},
    net::{
        fetch::{FetchError, fetch_document},
        gateway::GatewayError,
    },
    seed::{DocId, Resolution, Timestamp},
    store::StoreError,
    template::child_schema_of,
};

/// How long a submission waits for gateways. What they bring later is still stored.
const PATIENCE: Duration = Duration::from_secs(25);

#[derive(Debug, thiserror::Error)]
pub enum SubmitError {
    #[error("this marketplace covers only certain spaces and types, and not this document's")]
    OutOfScope,
    #[error("the operator has blocked this address: {0}")]
    Blocked(String),
    #[error("this space has as many templates as one space may have")]
    SpaceIsFull,
    #[error(
        "no configured gateway has a document at this address; if it is new, try again in a minute"
    )]
    NotFound,
    #[error("a gateway says that this document is deleted, moved or private")]
    Gone,
    #[error(
        "no verified version of this document has an `executor`, so it is no template of a type that this marketplace covers"
    )]
    NotATemplate,
    #[error("the document could not be fetched: {0}")]
    Unfetched(#[from] FetchError),
    #[error(transparent)]
    Store(#[from] StoreError),
}

impl Crawler {
    /// Returns once one gateway has given the template. The others go on behind it.
    pub async fn submit(&self, id: &DocId) -> Result<(), SubmitError> {
        if !self.scope.has_space(id.space) {
            return Err(SubmitError::OutOfScope);
        }
        if let Some(reason) = self.takedowns.refresh().await?.of_template(id) {
            return Err(SubmitError::Blocked(reason.to_owned()));
        }
        let is_known = self.store.summary(id).await?.is_some();
        if !is_known
            && !has_room(
                id.space,
                &mut self.store.count_in(id.space).await?,
                self.limits.documents_per_space,
            )
        {
            return Err(SubmitError::SpaceIsFull);
        }
        let submit =
            |crawler| tokio::spawn(GatewayCrawler::submit(Arc::clone(crawler), id.clone()));
        let mut answers: FuturesUnordered<_> = self.crawlers.iter().map(submit).collect();
        let deadline = Instant::now() + PATIENCE;
        let (mut refusal, mut is_confirmed) = (SubmitError::NotFound, false);
        while let Some(answer) = timeout_at(deadline, answers.next()).await.transpose() {
            match answer {
                Ok(Ok(Ok(true))) => return Ok(()),
                Ok(Ok(Ok(false))) => is_confirmed = true,
                Ok(Ok(Err(SubmitError::NotFound)) | Err(_)) => {}
                Ok(Ok(Err(error))) => refusal = error,
                Err(_) => {
                    refusal = SubmitError::Unfetched(GatewayError::TimedOut.into());
                    break;
                }
            }
        }
        if is_confirmed { Ok(()) } else { Err(refusal) }
    }
}

impl GatewayCrawler {
    /// Gives whether this gateway brought anything new.
    async fn submit(self: Arc<Self>, id: DocId) -> Result<bool, SubmitError> {
        let (scope, inherited) = (&self.scope, self.inherited_type(&id).await?);
        let is_wanted = |derived: &Derived| {
            !derived.releases.is_empty()
                && scope.has_type(derived.profile.schema.as_deref().or(inherited.as_deref()))
        };
        let visited = self
            .visit(Job { id: id.clone(), reason: Reason::Doubt(None) }, Some(&is_wanted), None)
            .await?;
        let is_answered = visited.is_changed || visited.error.is_none();
        if is_answered && self.store.summary(&id).await?.is_some_and(|stored| stored.is_template) {
            for other in self.scope.with_context(&id).filter(|other| *other != id) {
                self.visit(Job { id: other, reason: Reason::Context }, None, None).await?;
            }
            return Ok(visited.is_changed);
        }
        Err(match visited.error {
            Some(error) => error.into(),
            None if visited.claim.as_ref().is_some_and(Claim::is_gone) => SubmitError::Gone,
            None if visited.is_found => SubmitError::NotATemplate,
            None => {
                // Older gateways cannot, and the answer is the same.
                drop(self.gateway.discover(&id).await);
                SubmitError::NotFound
            }
        })
    }

    /// The parent's verified type for its children, read without storing anything.
    async fn inherited_type(&self, id: &DocId) -> Result<Option<String>, FetchError> {
        let Some(parent) = self.scope.parent_of(id) else { return Ok(None) };
        let held = fetch_document(&self.gateway, &parent, &[]).await?.0.held;
        let resolution = Resolution::of(&parent, &held.blobs);
        let newest = Newest::of(&resolution, &held.blobs, &held.invalid, Timestamp::now()).release;
        Ok(newest.and_then(|newest| child_schema_of(&newest.document).map(str::to_owned)))
    }
}
