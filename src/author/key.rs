//! The key that an author signs with, and Seed's `.hmkey.json` form of it.

use std::{
    env, fs,
    io::Write,
    path::{Path, PathBuf},
};

use anyhow::{Context, bail, ensure};
use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use serde_json::{Value, json};

use crate::{
    seed::{SigningKey, Timestamp},
    text::Encoding,
};

/// Where `seed-cli` looks too: a key file's text, and a mnemonic.
const KEY_FILE: &str = "SEED_CLI_KEYFILE";
const MNEMONIC: &str = "SEED_CLI_MNEMONIC";

/// Outside any repository, so that it is not committed by mistake.
pub(crate) fn default_key_file() -> Option<PathBuf> {
    let named = env::var_os("XDG_CONFIG_HOME").filter(|it| !it.is_empty()).map(PathBuf::from);
    Some(named.or_else(|| Some(env::home_dir()?.join(".config")))?.join("seedrack/key.hmkey.json"))
}

/// From `file`, else the environment, else the default file. No error quotes any of them.
pub(crate) fn signing_key(file: Option<&Path>) -> anyhow::Result<SigningKey> {
    let variable = |name| env::var(name).ok().filter(|text| !text.trim().is_empty());
    let read = |path: &Path| {
        let key = fs::read(path)
            .map_err(Into::into)
            .and_then(|bytes| from_json(&Encoding::decode(&bytes).0));
        key.with_context(|| format!("cannot use the key file {}", path.display()))
    };
    match (file, variable(KEY_FILE), variable(MNEMONIC), default_key_file()) {
        (Some(path), ..) => read(path),
        (_, Some(_), Some(_), _) => bail!("set only one of {KEY_FILE} and {MNEMONIC}"),
        (_, Some(text), ..) => from_json(&text).context(KEY_FILE),
        (_, _, Some(words), _) => SigningKey::from_mnemonic(&words).context(MNEMONIC),
        (.., Some(path)) if path.exists() => read(&path),
        _ => bail!(
            "there is no key to sign with: run `seedrack key new`, pass --key FILE, or set {MNEMONIC}"
        ),
    }
}

fn from_json(text: &str) -> anyhow::Result<SigningKey> {
    let file: Value = serde_json::from_str(text.trim_start_matches('\u{feff}'))
        .context("it is not the JSON of a .hmkey.json")?;
    ensure!(file["encryption"].is_null(), "it is encrypted; export the key again with no password");
    let secret = file["keyB64"]
        .as_str()
        .and_then(|text| BASE64_URL_SAFE_NO_PAD.decode(text.trim_end_matches('=')).ok());
    let secret = secret
        .and_then(|bytes| bytes.try_into().ok())
        .context("its `keyB64` is not 32 bytes in base64url")?;
    let key = SigningKey::from_secret(&secret);
    let named = file["publicKey"].as_str().filter(|id| !id.is_empty());
    ensure!(
        named.is_none_or(|id| id == key.principal().to_string()),
        "its `publicKey` is not its key's"
    );
    Ok(key)
}

/// Writes a new key to a file that does not exist yet, and that only its owner can read.
pub(crate) fn create_key(path: &Path) -> anyhow::Result<SigningKey> {
    let mut secret = [0; 32];
    getrandom::fill(&mut secret)
        .map_err(|error| anyhow::anyhow!("the system gives no random bytes: {error}"))?;
    let key = SigningKey::from_secret(&secret);
    let json = json!({
        "createTime": Timestamp::now().to_string(),
        "publicKey": key.principal(),
        "keyB64": BASE64_URL_SAFE_NO_PAD.encode(secret),
    });
    let folder = path.parent().unwrap_or(path);
    let write = || {
        fs::create_dir_all(folder)?;
        // A temporary file is made with the mode 600.
        let mut file = tempfile::NamedTempFile::new_in(folder)?;
        writeln!(file, "{json:#}")?;
        file.as_file().sync_all()?;
        file.persist_noclobber(path).map_err(|failure| failure.error)
    };
    ensure!(!path.exists(), "{} already exists, and a key is never overwritten", path.display());
    write().with_context(|| format!("cannot create {}", path.display()))?;
    Ok(key)
}
