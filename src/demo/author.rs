//! A throwaway key that publishes Markdown to an in-memory gateway.

use super::MockGateway;
use crate::seed::{
    AddressError, Blob, BlobError, DocId, Document, Draft, DraftError, Remark, Role, SigningKey,
    Timestamp, Version,
    markdown::{self, Form, SyntaxError},
};

#[derive(Debug, thiserror::Error)]
pub enum AuthorError {
    #[error(transparent)]
    Address(#[from] AddressError),
    #[error("the text does not parse: {0:?}")]
    Syntax(SyntaxError),
    #[error(transparent)]
    Draft(#[from] DraftError),
    #[error(transparent)]
    Blob(#[from] BlobError),
}

#[derive(Clone)]
pub struct Author {
    pub key: SigningKey,
    pub gateway: MockGateway,
    /// The date that it signs with.
    pub now: Timestamp,
}

impl Author {
    pub fn new(gateway: &MockGateway, secret: [u8; 32], now: Timestamp) -> Self {
        Self { key: SigningKey::from_secret(&secret), gateway: gateway.clone(), now }
    }

    /// With a key that is made now and then forgotten.
    pub(super) fn random(gateway: &MockGateway, now: Timestamp) -> Self {
        Self::new(gateway, std::array::from_fn(|_| fastrand::u8(..)), now)
    }

    /// Publishes the home document of one of the demo's publishers.
    pub(super) fn introduce(&self, name: &str) -> Result<(), AuthorError> {
        let text = format!("---\nname: {name}\n---\nA publisher in Seedrack's demo.\n");
        self.publish(&mut self.draft("")?, &text).map(drop)
    }

    /// An empty document at a path of its own space.
    pub fn draft(&self, path: &str) -> Result<Draft, AuthorError> {
        Ok(Draft::new(DocId { space: self.key.principal(), path: path.parse()? }))
    }

    /// Publishes the next version of a document, whether or not it may.
    pub fn publish(&self, draft: &mut Draft, text: &str) -> Result<Version, AuthorError> {
        if let Some(revision) = draft.revise(&self.key, &read(text)?, self.now)? {
            self.gateway.publish(revision.blobs);
        }
        Ok(draft.version().ok_or(DraftError::NoDocument)?.clone())
    }

    pub fn grant(&self, delegate: &Self, role: Role, scope: &str) -> Result<(), AuthorError> {
        self.gateway.publish([self.key.grant(
            delegate.key.principal(),
            role,
            &scope.parse()?,
            self.now,
        )?]);
        Ok(())
    }

    /// Comments on the draft's current version.
    pub fn comment(
        &self,
        draft: &Draft,
        remark: Remark<'_>,
        text: &str,
    ) -> Result<Blob, AuthorError> {
        let version = draft.version().ok_or(DraftError::NoDocument)?;
        let body = read(&format!("---\nname: Comment\n---\n{text}"))?.content;
        let comment = self.key.comment(draft.id(), version, remark, &body, self.now)?;
        self.gateway.publish([comment.clone()]);
        Ok(comment)
    }
}

fn read(text: &str) -> Result<Document, AuthorError> {
    Ok(markdown::parse(text, Form::Markdown).map_err(AuthorError::Syntax)?.into_document())
}
