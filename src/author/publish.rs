//! Signs a template, sends it to a gateway, and checks that it arrived.

use std::time::Duration;

use backon::{ExponentialBuilder, Retryable};

use super::compare;
use crate::{
    catalogue::{Claim, Difference, History},
    lint::{self, quote},
    net::{
        fetch::{FetchError, fetch_document},
        gateway::{Gateway, GatewayError},
    },
    seed::{
        BlobSet, BuiltIn, DocId, DocPath, Document, Draft, DraftError, Principal, Replayer,
        Resolution, SignedVersion, SigningKey, Timestamp, Version, Writers,
        proof::{ProofError, Proven},
    },
    template::is_template,
};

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
    #[error("the gateway shows no document there")]
    NotShown,
    #[error(
        "the key {0} may not write there; the space's owner can allow it with `seed-cli capability create --role WRITER --delegate {0} --path {1}`"
    )]
    MayNotWrite(Principal, DocPath),
    #[error("the image {} is a file that nobody else can fetch; give its https:// or ipfs:// address", quote(.0))]
    LocalImage(String),
    #[error("the gateway accepted version {0}, so it may be public, but it does not read back")]
    Unconfirmed(Version, #[source] Box<Self>),
}

pub(crate) enum Plan {
    /// The document there already matches.
    Unchanged(Version),
    /// Signed, and not yet sent.
    Send(SignedVersion, Effect),
}

pub(crate) enum Effect {
    /// No earlier version could be installed.
    New,
    /// The document there is no template.
    Replaces,
    /// What installers of the offered version will be told.
    Updates(Difference),
}

/// One address, the key that signs for it, and the gateway that takes the blobs.
pub(crate) struct Publication {
    pub gateway: Gateway,
    pub key: SigningKey,
    pub id: DocId,
}

impl Publication {
    /// Reads what is there, and sends nothing.
    pub(crate) async fn plan(&self, document: &Document) -> Result<Plan, PublishError> {
        let signer = self.key.principal();
        let (fetched, claim) = fetch_document(&self.gateway, &self.id, &[signer]).await?;
        let blobs = &fetched.held.blobs;
        if claim == Claim::Private {
            return Err(PublishError::Private);
        }
        // A gateway keeps an unauthorised Ref, and a later grant would bring it to life.
        if Writers::of(&self.id, blobs).chain(signer).is_none() {
            return Err(PublishError::MayNotWrite(signer, self.id.path.clone()));
        }

        let now = Timestamp::now();
        let mut draft = Draft::resume(self.id.clone(), blobs, now);
        if matches!(claim, Claim::Deleted | Claim::Redirect(_)) {
            draft.open_generation();
        }
        match (draft.revise(&self.key, document, now)?, local_image(document)) {
            (None, _) => {
                Ok(Plan::Unchanged(draft.version().ok_or(DraftError::NoDocument)?.clone()))
            }
            (_, Some(path)) => Err(PublishError::LocalImage(path.to_owned())),
            (Some(revision), _) => Ok(Plan::Send(revision, self.effect(document, blobs, now))),
        }
    }

    pub(crate) async fn send(
        &self,
        SignedVersion { version, blobs }: &SignedVersion,
    ) -> Result<(), PublishError> {
        let read_back = || self.read_back(version);
        match self.gateway.publish(blobs).await {
            Ok(()) => {
                let outcome = read_back.retry(READ_BACK).await;
                outcome.map_err(|cause| PublishError::Unconfirmed(version.clone(), cause.into()))
            }
            // A gateway can store the blobs and then fail to say so.
            Err(error) => read_back().await.map_err(|_| error.into()),
        }
    }

    fn effect(&self, document: &Document, blobs: &BlobSet, now: Timestamp) -> Effect {
        let releases = Resolution::of(&self.id, blobs).releases;
        let mut replayer = Replayer::new(blobs, now);
        let mut newest_first = (releases.iter().enumerate().rev())
            .filter_map(|(place, release)| Some((place, replayer.replay(&release.version).ok()?)))
            .peekable();
        let Some((_, newest)) = newest_first.peek() else { return Effect::New };
        let (genesis, was_template) = (newest.genesis, is_template(&newest.document));
        let installable = newest_first.find(|(_, it)| lint::check(&it.document).errors() == 0);
        let Some((place, earlier)) = installable else {
            return if was_template { Effect::New } else { Effect::Replaces };
        };
        let signers =
            |from| releases[from..].iter().flat_map(|release| release.new_signers.iter().copied());
        let own = Some(self.key.principal()).filter(|own| signers(0).all(|signer| signer != *own));
        let history = History {
            new_signers: signers(place + 1).chain(own).collect(),
            lineage: (earlier.genesis != genesis).then_some((earlier.genesis, genesis)),
        };
        Effect::Updates(compare(&earlier.document, document, &history))
    }

    /// A version is a hash of its content, so proving it shows that the content is the file's.
    async fn read_back(&self, version: &Version) -> Result<(), PublishError> {
        let (fetched, claim) = fetch_document(&self.gateway, &self.id, &[]).await?;
        Proven::of(&self.id, version, &fetched.held.blobs, Timestamp::now())?;
        (claim == Claim::Document).ok_or(PublishError::NotShown)
    }
}

fn local_image(document: &Document) -> Option<&str> {
    let keys = BuiltIn::keys().filter(|key| BuiltIn::at(&[key]) == Some(BuiltIn::Image));
    let in_guide =
        document.blocks().filter(|block| block.kind == "Image").map(|block| &*block.link);
    keys.filter_map(|key| document.text(key)).chain(in_guide).find(|link| {
        match url::Url::parse(link) {
            // A Windows drive reads as a scheme.
            Ok(url) => url.scheme() == "file" || url.scheme().len() == 1,
            Err(_) => link.contains(['.', '/', '\\']),
        }
    })
}
