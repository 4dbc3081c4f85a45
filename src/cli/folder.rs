//! The templates in a folder, and the address that each gets.

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
};

use anyhow::{Context, bail};
use ignore::WalkBuilder;
use itertools::Itertools;

use super::files;
use crate::{
    lint::looks_like_template,
    seed::{DocPath, markdown::Form},
};

pub(super) struct TemplateFile {
    pub file: PathBuf,
    pub bytes: Vec<u8>,
    pub path: DocPath,
}

/// Sorted, through links, and without what is hidden or ignored.
pub(super) fn walk(folder: &Path) -> impl Iterator<Item = anyhow::Result<ignore::DirEntry>> {
    let entries = WalkBuilder::new(folder)
        .require_git(false)
        .follow_links(true)
        .sort_by_file_name(Ord::cmp)
        .build();
    entries
        .filter(|entry| !entry.as_ref().is_err_and(leads_nowhere))
        .map(move |entry| entry.with_context(|| format!("cannot list {}", folder.display())))
}

/// `None` for what cannot be a template.
pub(super) fn form_of(entry: &ignore::DirEntry) -> Option<Form> {
    Form::of(&entry.file_name().to_string_lossy())
        .filter(|_| entry.file_type().is_some_and(|it| it.is_file()))
}

/// A link to a folder above it, or to nothing.
fn leads_nowhere(error: &ignore::Error) -> bool {
    match error {
        ignore::Error::WithDepth { err, .. } => leads_nowhere(err),
        ignore::Error::WithPath { path, .. } => path.is_symlink() && !path.exists(),
        other => matches!(other, ignore::Error::Loop { .. }),
    }
}

/// Each is at `base`, and then its path in the folder without the extension.
pub(super) fn templates(folder: &Path, base: &DocPath) -> anyhow::Result<Vec<TemplateFile>> {
    let (mut templates, mut taken) = (Vec::new(), HashMap::new());
    for entry in walk(folder) {
        let entry = entry?;
        let Some(form) = form_of(&entry) else { continue };
        let (bytes, name) = (files::read(entry.path())?, files::name(entry.path()));
        if looks_like_template(&bytes, form) {
            let stem = entry.path().strip_prefix(folder)?.with_extension("");
            let path =
                format!("{base}/{}", stem.iter().map(|part| part.to_string_lossy()).join("/"));
            let path: DocPath = path.parse().with_context(|| format!("rename {name}"))?;
            if let Some(other) = taken.insert(path.clone(), name.clone()) {
                bail!("{other} and {name} would both be at {path}");
            }
            templates.push(TemplateFile { file: entry.into_path(), bytes, path });
        }
    }
    Ok(templates)
}

/// Whether any file would be at `path`, template or not.
pub(super) fn has_file(folder: &Path, base: &DocPath, path: &DocPath) -> bool {
    let below = path.as_str()[base.as_str().len()..].trim_start_matches('/');
    let (parent, stem) = below.rsplit_once('/').unwrap_or(("", below));
    let entries = folder.join(parent).read_dir().into_iter().flatten().flatten();
    entries.map(|entry| entry.file_name().to_string_lossy().into_owned()).any(|name| {
        name.rsplit_once('.').is_some_and(|(own, _)| own == stem) && Form::of(&name).is_some()
    })
}
