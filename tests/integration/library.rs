//! The documented library API refuses what it must. Its examples are in `docs/library.md`.

use seedrack::{ChangeKind, VerifiedTemplate, VerifyError};

const PINNED: &[u8] = include_bytes!("../data/proofs/pinned.car");
const OFFERED: &[u8] = include_bytes!("../data/proofs/offered.car");

fn verified(bundle: &[u8]) -> VerifiedTemplate {
    VerifiedTemplate::from_proof(bundle.to_vec(), None).unwrap()
}

#[test]
fn a_proof_of_another_version_or_with_a_changed_byte_is_refused() {
    let pin = verified(PINNED).manifest().unwrap().install_url.parse().unwrap();
    assert!(VerifiedTemplate::from_proof(PINNED.to_vec(), Some(&pin)).is_ok());
    let other = VerifiedTemplate::from_proof(OFFERED.to_vec(), Some(&pin));
    assert!(matches!(other, Err(VerifyError::Unexpected(..))));

    let mut damaged = PINNED.to_vec();
    damaged[PINNED.len() - 9] ^= 1;
    assert!(matches!(VerifiedTemplate::from_proof(damaged, None), Err(VerifyError::Proof(_))));
}

#[test]
fn an_update_by_the_same_key_names_only_what_changed() {
    let update = verified(PINNED).classify_update(&verified(OFFERED));
    let kinds = Vec::from_iter(update.changes.iter().map(|change| change.kind));
    assert_eq!(kinds, [ChangeKind::Origin, ChangeKind::Guide]);
    assert_eq!(verified(PINNED).classify_update(&verified(PINNED)).changes, []);
}
