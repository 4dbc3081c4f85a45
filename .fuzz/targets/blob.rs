//! Any bytes as a blob: as they are, and signed, and then replayed and linted if that gives a Change.
#![no_main]

use libfuzzer_sys::fuzz_target;
use seedrack::{
    lint,
    seed::{BlobSet, Replayer, Timestamp},
};
use seedrack_fuzz::{sign, verify};

fuzz_target!(|bytes: &[u8]| {
    verify(bytes.to_vec());
    let Ok(fields) = serde_ipld_dagcbor::from_slice(bytes) else { return };
    let Some(blob) = sign(fields, false) else { return };
    let (version, blobs) = (blob.cid().into(), BlobSet::from_iter([blob]));
    if let Ok(replayed) = Replayer::new(&blobs, Timestamp(i64::MAX)).replay(&version) {
        lint::check(&replayed.document);
    }
});
