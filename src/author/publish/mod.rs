//! Makes a space's documents match an author's files: looks at what is there, plans, sends, and
//! checks that it arrived.

mod plan;
mod published;

use std::time::Duration;

use backon::{ExponentialBuilder, Retryable};
pub(crate) use plan::{Action, Allow, Folder, Step, Wanted};
pub(crate) use published::Effect;

use self::published::Published;
use crate::{
    catalogue::Claim,
    net::{
        fetch::{FetchError, fetch_document},
        gateway::{DocumentFilter, Gateway, GatewayError, Pager},
    },
    seed::{
        DocId, DocPath, DraftError, Principal, SigningKey, Timestamp, Version,
        proof::{ProofError, Proven},
    },
};

pub(crate) const DOCUMENTS_AT_ONCE: usize = 16;
/// A gateway may index what it has stored a moment later.
const READ_BACK: ExponentialBuilder =
    ExponentialBuilder::new().with_min_delay(Duration::from_millis(125)).with_max_times(6);

#[derive(Debug, thiserror::Error)]
pub(crate) enum PublishError {
    #[error(transparent)]
    Fetch(#[from] FetchError),
    #[error(transparent)]
    Gateway(#[from] GatewayError),
    #[error(transparent)]
    Draft(#[from] DraftError),
    #[error(transparent)]
    Proof(#[from] ProofError),
    #[error("the document there is private")]
    Private,
    #[error("the gateway does not show the change")]
    NotShown,
    #[error(
        "the key {0} may not write there; the space's owner can allow it with `seed-cli capability create --role WRITER --delegate {0} --path {1}`"
    )]
    MayNotWrite(Principal, DocPath),
    #[error("the gateway accepted it, so it may be public, but it does not read back")]
    Unconfirmed(#[source] Box<Self>),
}

/// A space, the key that signs for it, and the gateway that takes the blobs.
pub(crate) struct Publisher {
    pub gateway: Gateway,
    pub key: SigningKey,
    pub space: Principal,
}

impl Publisher {
    pub(crate) fn id(&self, path: &DocPath) -> DocId {
        DocId { space: self.space, path: path.clone() }
    }

    fn failure(&self, path: &DocPath, error: impl Into<PublishError>) -> anyhow::Error {
        let context = format!("cannot publish {} through {}", self.id(path), self.gateway.url());
        anyhow::Error::new(error.into()).context(context)
    }

    pub(super) async fn look_at(&self, path: &DocPath) -> anyhow::Result<Published> {
        let published = Published::fetch(&self.gateway, self.id(path), self.key.principal()).await;
        published.map_err(|error| self.failure(path, error))
    }

    /// The gateway's word on which of the space's documents are templates.
    async fn listed_templates(&self) -> Result<Vec<DocPath>, GatewayError> {
        let filters = vec![
            DocumentFilter::SpaceMatch { space: self.space },
            DocumentFilter::Exists { key: "executor" },
        ];
        let (filter, mut pager, mut rows) =
            (DocumentFilter::And { filters }, Pager::new(1000), Vec::new());
        loop {
            match self.gateway.documents(&filter, &mut pager).await {
                Ok(Some(page)) => rows.extend(page),
                Ok(None) => break,
                Err(GatewayError::NotFound) => {
                    rows = self.gateway.documents_in(self.space).await?;
                    break;
                }
                Err(error) => return Err(error),
            }
        }
        Ok(rows
            .into_iter()
            .filter(|row| row.id.space == self.space)
            .map(|row| row.id.path)
            .collect())
    }

    /// One request carries the whole step, so an interruption leaves nothing half done.
    pub(crate) async fn send(&self, step: &Step) -> anyhow::Result<()> {
        let read_back = || async {
            self.read_back(&step.path, step.version.as_ref()).await?;
            match &step.moved_from {
                Some(path) => self.read_back(path, None).await,
                None => Ok(()),
            }
        };
        let outcome = match self.gateway.publish(&step.blobs, &step.files).await {
            Ok(()) => read_back
                .retry(READ_BACK)
                .await
                .map_err(|cause| PublishError::Unconfirmed(cause.into())),
            // A gateway can store the blobs and then fail to say so.
            Err(error) => read_back().await.map_err(|_| error.into()),
        };
        outcome.map_err(|error| self.failure(&step.path, error))
    }

    /// A version is a hash of its content, so proving it shows that the content is the file's.
    async fn read_back(
        &self,
        path: &DocPath,
        version: Option<&Version>,
    ) -> Result<(), PublishError> {
        let id = self.id(path);
        let Some(version) = version else {
            return self.gateway.resource(&id).await?.claim.is_gone().ok_or(PublishError::NotShown);
        };
        let (fetched, claim) = fetch_document(&self.gateway, &id, &[]).await?;
        Proven::of(&id, version, &fetched.held.blobs, Timestamp::now())?;
        (claim == Claim::Document).ok_or(PublishError::NotShown)
    }
}
