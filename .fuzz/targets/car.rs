//! Any bytes as a proof bundle.
#![no_main]

use libfuzzer_sys::fuzz_target;
use seedrack::seed::{Timestamp, proof::Proven};

fuzz_target!(|bytes: &[u8]| {
    drop(Proven::from_bundle(&bytes.to_vec().into(), Timestamp(i64::MAX)));
});
