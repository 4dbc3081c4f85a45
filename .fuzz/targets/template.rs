//! Any bytes as a template file, checked and fixed.
#![no_main]

use libfuzzer_sys::fuzz_target;
use seedrack::lint::{check_bytes, fix};

fuzz_target!(|bytes: &[u8]| {
    for path in ["template.md", "template.yaml"] {
        if check_bytes(path, bytes).findings.iter().any(|finding| finding.fixable) {
            fix(path, bytes.to_vec());
        }
    }
});
