//! The key that an author signs with.

use anyhow::{Context, anyhow};

use crate::seed::SigningKey;

/// Where `seed-cli` looks too.
const MNEMONIC: &str = "SEED_CLI_MNEMONIC";

pub(crate) fn signing_key() -> anyhow::Result<SigningKey> {
    // The variable's own error would quote it.
    let words = std::env::var(MNEMONIC)
        .map_err(|_| anyhow!("set {MNEMONIC} to the mnemonic of the key that signs"))?;
    SigningKey::from_mnemonic(&words).context(MNEMONIC)
}
