//! The model's files: where they are looked for, fetching them, and checking each against its digest.

use std::{
    env, fs,
    io::{self, Write},
    path::{Path, PathBuf},
    time::Duration,
};

use regex::{Captures, Regex};
use reqwest::redirect::Policy;
use sha2::{Digest, Sha256};
use tokio::task::spawn_blocking;

use crate::{
    net::gateway::{client_builder, read_limited},
    text::hex,
};

pub(super) const REPOSITORY: &str = "Xenova/all-MiniLM-L6-v2";
const REVISION: &str = "751bff37182d3f1213fa05d7196b954e230abad9";
const STALL_TIMEOUT: Duration = Duration::from_secs(300);

pub(super) struct ModelFile {
    path: &'static str,
    bytes: usize,
    pub(super) sha256: &'static str,
}

pub(super) const WEIGHTS: ModelFile = ModelFile {
    path: "onnx/model_quantized.onnx",
    bytes: 22_972_370,
    sha256: "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
};
pub(super) const TOKENIZER: ModelFile = ModelFile {
    path: "tokenizer.json",
    bytes: 711_661,
    sha256: "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
};

/// Where the search model comes from.
#[derive(Clone, Debug, PartialEq)]
pub enum ModelSource {
    None,
    Folder(PathBuf),
    /// Hugging Face's cache, and the hub for what that lacks.
    Hub,
}

impl ModelSource {
    /// The cache if it has the model, and otherwise none.
    pub fn cached() -> Self {
        let is_whole = |folder: &PathBuf| {
            [WEIGHTS, TOKENIZER].iter().all(|file| folder.join(file.path).exists())
        };
        let folder = cache_folder().filter(is_whole);
        folder.map_or(Self::None, Self::Folder)
    }
}

fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}

/// The cache that Hugging Face's own client uses. That expands `~` and variables, which a unit
/// file or an image's `ENV` leaves as they are.
fn hub_cache(variable: impl Fn(&str) -> Option<String>, home: Option<PathBuf>) -> Option<PathBuf> {
    let under = |name, below: &str| Some(variable(name)? + below);
    let path = (variable("HF_HUB_CACHE").or_else(|| variable("HUGGINGFACE_HUB_CACHE")))
        .or_else(|| under("HF_HOME", "/hub"))
        .or_else(|| under("XDG_CACHE_HOME", "/huggingface/hub"))
        .unwrap_or_else(|| "~/.cache/huggingface/hub".to_owned());
    let reference = Regex::new(r"\$(?:(\w+)|\{([^}]*)\})").ok()?;
    let path = reference.replace_all(&path, |found: &Captures| {
        let (whole, [name]) = found.extract();
        variable(name).unwrap_or_else(|| whole.to_owned())
    });
    match Path::new(&*path).strip_prefix("~") {
        Ok(below) => Some(home?.join(below)),
        Err(_) => Some(PathBuf::from(&*path)),
    }
}

fn cache_folder() -> Option<PathBuf> {
    let hub = hub_cache(variable, env::home_dir())?;
    Some(hub.join(format!("models--{}/snapshots/{REVISION}", REPOSITORY.replace('/', "--"))))
}

impl ModelFile {
    /// Its checked content.
    pub(super) async fn get(&'static self, source: &ModelSource) -> anyhow::Result<Vec<u8>> {
        let read = |folder: PathBuf| spawn_blocking(move || self.read(&folder));
        if let ModelSource::Folder(folder) = source {
            return read(folder.clone()).await?;
        }
        if let Some(folder) = cache_folder()
            && let Ok(bytes) = read(folder).await?
        {
            return Ok(bytes);
        }
        let bytes = self.download().await?;
        spawn_blocking(move || {
            let bytes = self.checked(bytes, "the download")?;
            if let Some(Err(error)) = cache_folder().map(|folder| save(&folder.join(self.path), &bytes)) {
                tracing::warn!("The search model could not be cached, and will be fetched again at the next start: {error}");
            }
            Ok(bytes)
        })
        .await?
    }

    fn read(&self, folder: &Path) -> anyhow::Result<Vec<u8>> {
        let path = folder.join(self.path);
        let bytes = fs::read(&path)
            .map_err(|error| anyhow::anyhow!("cannot read {}: {error}", path.display()))?;
        self.checked(bytes, &path.display().to_string())
    }

    fn checked(&self, bytes: Vec<u8>, source: &str) -> anyhow::Result<Vec<u8>> {
        let is_sound = hex(&Sha256::digest(&bytes)) == self.sha256;
        anyhow::ensure!(is_sound, "{source} is cut short, or is not {} of {REPOSITORY}", self.path);
        Ok(bytes)
    }

    async fn download(&self) -> anyhow::Result<Vec<u8>> {
        let is_offline = (variable("HF_HUB_OFFLINE").or_else(|| variable("TRANSFORMERS_OFFLINE")))
            .is_some_and(|it| ["1", "on", "yes", "true"].contains(&&*it.to_lowercase()));
        anyhow::ensure!(
            !is_offline,
            "it is not in the cache, and HF_HUB_OFFLINE or TRANSFORMERS_OFFLINE is set"
        );
        let hub = variable("HF_ENDPOINT").unwrap_or_else(|| "https://huggingface.co".to_owned());
        let url =
            format!("{}/{REPOSITORY}/resolve/{REVISION}/{}", hub.trim_end_matches('/'), self.path);
        tracing::info!("Fetching {} of the search model {REPOSITORY}", self.path);
        let client =
            client_builder().redirect(Policy::default()).read_timeout(STALL_TIMEOUT).build()?;
        Ok(read_limited(client.get(url).send().await?.error_for_status()?, self.bytes)
            .await?
            .into())
    }
}

/// Whole or not at all, since other processes share the cache.
fn save(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let folder = path.parent().unwrap_or(path);
    fs::create_dir_all(folder)?;
    // A temporary file's own mode would hide it from the cache's other users.
    let mut file = tempfile::Builder::new().make_in(folder, |path| fs::File::create_new(path))?;
    file.write_all(bytes)?;
    file.persist(path)?;
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_cache_is_where_hugging_face_s_client_has_it() {
        for (variables, expected) in [
            ("", "/home/a/.cache/huggingface/hub"),
            ("XDG_CACHE_HOME=/x", "/x/huggingface/hub"),
            ("XDG_CACHE_HOME=/x HF_HOME=~/hf", "/home/a/hf/hub"),
            ("HF_HOME=/hf HUGGINGFACE_HUB_CACHE=/old", "/old"),
            ("HUGGINGFACE_HUB_CACHE=/old HF_HUB_CACHE=$A/${B}c/$UNSET A=/a B=b", "/a/bc/$UNSET"),
        ] {
            let variable = |name: &str| {
                let mut pairs = variables.split(' ').filter_map(|pair| pair.split_once('='));
                pairs.find(|(own, _)| *own == name).map(|(_, value)| value.to_owned())
            };
            assert_eq!(hub_cache(variable, Some("/home/a".into())), Some(expected.into()));
        }
    }

    #[test]
    fn a_cached_file_is_as_readable_as_any_new_one() {
        let folder = tempfile::tempdir().unwrap();
        let [cached, plain] = ["onnx/cached", "plain"].map(|name| folder.path().join(name));
        save(&cached, b"x").unwrap();
        fs::write(&plain, b"x").unwrap();
        let permissions = |path| fs::metadata(path).unwrap().permissions();
        assert_eq!(permissions(cached), permissions(plain));
    }
}
