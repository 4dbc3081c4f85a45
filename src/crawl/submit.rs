//! Crawls one document on request, from the configured gateways only.

use std::{sync::Arc, time::Duration};

use futures_util::{StreamExt, stream::FuturesUnordered};
use tokio::time::{Instant, timeout_at};

use super::{
    Crawler, Shortfall,
    derive::newest_document,
    job::{Job, has_room},
    source::Source,
};
use crate::{
    net::gateway::{Claim, GatewayError},
    seed::{DocId, Resolution, Timestamp},
    store::{Content, StoreError},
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
    Unfetched(#[from] Shortfall),
    #[error(transparent)]
    Store(#[from] StoreError),
}

impl Crawler {
    /// Returns once one gateway has given the template. The others go on behind it.
    pub async fn submit(&self, id: &DocId) -> Result<(), SubmitError> {
        if !self.scope.has_space(id.space) {
            return Err(SubmitError::OutOfScope);
        }
        if let Some(reason) = self.store.block_reason(id).await? {
            return Err(SubmitError::Blocked(reason));
        }
        let is_known = !self.store.known_among(vec![id]).await?.is_empty();
        if !is_known && !has_room(id.space, &mut self.store.count_in(id.space).await?) {
            return Err(SubmitError::SpaceIsFull);
        }
        let submit = |source| tokio::spawn(Source::submit(Arc::clone(source), id.clone()));
        let mut answers: FuturesUnordered<_> = self.sources.iter().map(submit).collect();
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

impl Source {
    /// Gives whether this gateway brought anything new.
    async fn submit(self: Arc<Self>, id: DocId) -> Result<bool, SubmitError> {
        let (scope, inherited) = (self.scope.clone(), self.inherited_type(&id).await?);
        let is_wanted = move |Content { derived, .. }: &Content| {
            !derived.releases.is_empty()
                && scope.has_type(derived.profile.schema.as_deref().or(inherited.as_deref()))
        };
        let visited = self
            .visit(Job { only_if: Some(Box::new(is_wanted)), ..Job::thorough(id.clone()) })
            .await?;
        let is_answered = visited.is_changed || visited.shortfall.is_none();
        if is_answered && self.store.is_template(&id).await? {
            for other in self.with_context(&id).filter(|other| *other != id) {
                self.visit(Job::new(other)).await?;
            }
            return Ok(visited.is_changed);
        }
        Err(match visited.shortfall {
            Some(shortfall) => shortfall.into(),
            None if visited.claim.as_ref().is_some_and(Claim::is_gone) => SubmitError::Gone,
            None if visited.is_found => SubmitError::NotATemplate,
            None => {
                // Older gateways cannot, and the answer is the same.
                drop(self.gateway.discover(&id).await);
                SubmitError::NotFound
            }
        })
    }

    /// The parent's verified `childrenSchema`, read without storing anything.
    async fn inherited_type(&self, id: &DocId) -> Result<Option<String>, Shortfall> {
        let Some(parent) = self.scope.parent_of(id) else { return Ok(None) };
        let blobs = super::fetch_document(&self.gateway, &parent).await?.blobs;
        let document = newest_document(&Resolution::of(&parent, &blobs), &blobs, Timestamp::now());
        Ok(document
            .and_then(|document| crate::template::child_schema_of(&document).map(str::to_owned)))
    }
}
