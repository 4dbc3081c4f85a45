//! What an address holds now, and what its installers would be told of a new version.

use super::PublishError;
use crate::{
    author::compare,
    catalogue::{Claim, Difference, History},
    lint,
    net::{fetch::fetch_document, gateway::Gateway},
    seed::{BlobSet, DocId, Document, Draft, Principal, Replayer, Resolution, Timestamp, Writers},
    template::is_template,
};

pub(crate) enum Effect {
    /// No earlier version could be installed.
    New,
    /// The document there is no template.
    Replaces,
    /// What installers of the offered version will be told.
    Updates(Difference),
}

pub(in crate::author) struct Published {
    pub draft: Draft,
    /// Whether it was deleted or moved away.
    pub(super) is_gone: bool,
    blobs: BlobSet,
}

impl Published {
    pub(super) async fn fetch(
        gateway: &Gateway,
        id: DocId,
        signer: Principal,
    ) -> Result<Self, PublishError> {
        let (fetched, claim) = fetch_document(gateway, &id, &[signer]).await?;
        let blobs = fetched.held.blobs;
        if claim == Claim::Private {
            return Err(PublishError::Private);
        }
        // A gateway keeps an unauthorised Ref, and a later grant would bring it to life.
        if Writers::of(&id, &blobs).chain(signer).is_none() {
            return Err(PublishError::MayNotWrite(signer, id.path));
        }
        let is_gone = claim.is_gone() || Claim::from(&Resolution::of(&id, &blobs).state).is_gone();
        let mut draft = Draft::resume(id, &blobs, Timestamp::now());
        if is_gone {
            draft.open_generation();
        }
        Ok(Self { draft, is_gone, blobs })
    }

    pub(super) fn live(&self) -> Option<&Document> {
        self.draft.document().filter(|_| !self.is_gone)
    }

    /// Whether its history holds the other's newest version, as after half a move.
    pub(super) fn continues(&self, other: &Self) -> bool {
        let is_held = |head| self.blobs.change(head).is_some();
        self.live().is_some()
            && other.draft.version().is_some_and(|version| version.heads().iter().all(is_held))
    }

    pub(super) fn effect(&self, document: &Document, signer: Principal) -> Effect {
        let releases = Resolution::of(self.draft.id(), &self.blobs).releases;
        let mut replayer = Replayer::new(&self.blobs, Timestamp::now());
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
        let own = Some(signer).filter(|own| signers(0).all(|other| other != *own));
        let history = History {
            new_signers: signers(place + 1).chain(own).collect(),
            lineage: (earlier.genesis != genesis).then_some((earlier.genesis, genesis)),
        };
        Effect::Updates(compare(&earlier.document, document, &history))
    }
}
