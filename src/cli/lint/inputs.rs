//! Turns the command's arguments into things to lint.

use std::path::{Path, PathBuf};

use anyhow::Context;

use crate::{cli::folder, net::remote::Link, seed::markdown::Form};

pub(super) enum Input {
    /// Named on the command line, so linted whatever it holds.
    File(PathBuf),
    /// Found in a folder, so linted only if it looks like a template.
    Candidate(PathBuf, Form),
    Url(Link),
}

impl Input {
    pub(super) fn named(argument: &Path) -> anyhow::Result<Self> {
        let is_url = |text: &&str| {
            ["hm://", "https://", "http://"].iter().any(|scheme| text.starts_with(scheme))
        };
        Ok(match argument.to_str().filter(is_url) {
            Some(url) => Self::Url(url.parse().context("this URL names no Seed document")?),
            None => Self::File(argument.to_owned()),
        })
    }
}

/// In the order given, with each folder's files sorted, and each file once.
pub(super) fn expand(arguments: &[PathBuf]) -> anyhow::Result<Vec<Input>> {
    let (mut inputs, mut has_links) = (Vec::new(), false);
    for argument in arguments {
        if !argument.is_dir() {
            inputs.push(Input::named(argument)?);
            continue;
        }
        for entry in folder::walk(argument) {
            let entry = entry?;
            has_links |= entry.path_is_symlink();
            if let Some(form) = folder::form_of(&entry) {
                inputs.push(Input::Candidate(entry.into_path(), form));
            }
        }
    }
    if has_links || arguments.len() > 1 {
        let mut seen = std::collections::HashSet::new();
        inputs.retain(|input| match input {
            Input::File(path) | Input::Candidate(path, _) => {
                seen.insert(path.canonicalize().unwrap_or_else(|_| path.clone()))
            }
            Input::Url(_) => true,
        });
    }
    Ok(inputs)
}
