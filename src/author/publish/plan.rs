//! The steps from what is published to what is wanted. Making them sends nothing.

use std::collections::{HashMap, HashSet};

use anyhow::Context;
use futures_util::{StreamExt, TryStreamExt, stream};
use itertools::Itertools;

use super::{DOCUMENTS_AT_ONCE, Effect, Published, Publisher};
use crate::{
    catalogue::Risk,
    seed::{Blob, DocPath, Document, DraftError, File, Timestamp, Version, markdown},
    template::is_template,
};

/// What is seldom meant, and cannot be taken back.
#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub(crate) enum Allow {
    /// A change that drops installers' credentials
    Reauthorize,
    /// Publishing at an address that was deleted or moved
    Revive,
}

pub(crate) struct Wanted {
    pub path: DocPath,
    pub document: Document,
    /// The images that it links to.
    pub files: Vec<File>,
}

/// Says that what is wanted is all that belongs below a path.
pub(crate) struct Folder<'a> {
    pub path: &'a DocPath,
    pub prunes: bool,
    /// Whether an address still has a file, though it may be ignored or no longer a template.
    pub has_file: &'a dyn Fn(&DocPath) -> bool,
}

pub(crate) enum Action {
    Keep,
    Publish(Effect),
    Delete,
}

pub(crate) struct Step {
    pub path: DocPath,
    pub action: Action,
    pub moved_from: Option<DocPath>,
    /// Whether the address was deleted or moved.
    pub revives: bool,
    /// `None` for a deletion.
    pub version: Option<Version>,
    pub blobs: Vec<Blob>,
    pub files: Vec<File>,
}

impl Step {
    pub(crate) fn needs(&self, allow: Allow) -> bool {
        match (allow, &self.action) {
            (Allow::Revive, _) => self.revives,
            (_, Action::Publish(Effect::Updates(difference))) => {
                difference.risk == Risk::Reauthorize
            }
            _ => false,
        }
    }
}

impl Publisher {
    /// A step for each of `wanted`, in order, and then the deletions.
    pub(crate) async fn plan(
        &self,
        wanted: Vec<Wanted>,
        folder: Option<Folder<'_>>,
    ) -> anyhow::Result<Vec<Step>> {
        let there = self.look_at_all(wanted.iter().map(|it| &it.path)).await?;
        let prunes = folder.as_ref().is_some_and(|folder| folder.prunes);
        let mut orphans = match folder {
            Some(folder) if prunes || there.iter().any(|it| it.live().is_none()) => {
                self.orphans(&wanted, folder).await?
            }
            _ => Vec::new(),
        };
        let origins = renames(&wanted, &there, &mut orphans, prunes);
        let mut steps = Vec::new();
        for ((wanted, there), origin) in wanted.into_iter().zip(there).zip(origins) {
            let path = wanted.path.clone();
            steps.push(
                self.step(wanted, there, origin).map_err(|error| self.failure(&path, error))?,
            );
        }
        for mut orphan in orphans.into_iter().flatten().filter(|_| prunes) {
            steps.push(Step {
                path: orphan.draft.id().path.clone(),
                action: Action::Delete,
                moved_from: None,
                revives: false,
                version: None,
                blobs: vec![orphan.draft.delete(&self.key, Timestamp::now())?],
                files: Vec::new(),
            });
        }
        Ok(steps)
    }

    async fn look_at_all(
        &self,
        paths: impl Iterator<Item = &DocPath>,
    ) -> anyhow::Result<Vec<Published>> {
        stream::iter(paths)
            .map(|path| self.look_at(path))
            .buffered(DOCUMENTS_AT_ONCE)
            .try_collect()
            .await
    }

    /// The verified templates below the folder's path whose files are gone.
    async fn orphans(
        &self,
        wanted: &[Wanted],
        folder: Folder<'_>,
    ) -> anyhow::Result<Vec<Option<Published>>> {
        let wanted: HashSet<_> = wanted.iter().map(|it| &it.path).collect();
        let listed = self.listed_templates().await;
        let mut listed =
            listed.with_context(|| format!("cannot list the space on {}", self.gateway.url()))?;
        listed.retain(|path| {
            folder.path.covers(path)
                && path != folder.path
                && !wanted.contains(path)
                && !(folder.has_file)(path)
        });
        let orphans = self.look_at_all(listed.iter().sorted().dedup()).await?.into_iter();
        Ok(orphans.filter(|it| it.live().is_some_and(is_template)).map(Some).collect())
    }

    pub(in crate::author) fn step(
        &self,
        wanted: Wanted,
        there: Published,
        mut origin: Option<Published>,
    ) -> Result<Step, DraftError> {
        let (Wanted { path, document, files }, now) = (wanted, Timestamp::now());
        let source = origin.as_ref().filter(|_| there.live().is_none());
        let mut draft =
            source.map_or_else(|| there.draft.clone(), |it| it.draft.continued_at(&there.draft));
        let mut blobs =
            draft.revise(&self.key, &document, now)?.map_or_default(|signed| signed.blobs);
        let effect = || source.unwrap_or(&there).effect(&document, self.key.principal());
        let action = if blobs.is_empty() && origin.is_none() {
            Action::Keep
        } else {
            Action::Publish(effect())
        };
        if let Some(origin) = &mut origin {
            blobs.push(origin.draft.redirect(&self.key, draft.id(), now)?);
        }
        Ok(Step {
            path,
            action,
            moved_from: origin.map(|it| it.draft.id().path.clone()),
            revives: there.is_gone,
            version: draft.version().cloned(),
            blobs,
            files,
        })
    }
}

/// Takes from `orphans` the one that each wanted template was before its file was renamed: one
/// with the same content or, where orphans would otherwise be deleted, the only one of that name.
fn renames(
    wanted: &[Wanted],
    there: &[Published],
    orphans: &mut [Option<Published>],
    prunes: bool,
) -> Vec<Option<Published>> {
    let half_moved = |there: &Published| {
        orphans.iter_mut().find_map(|orphan| orphan.take_if(|orphan| there.continues(orphan)))
    };
    let mut origins: Vec<_> = there.iter().map(half_moved).collect();
    let likenesses: [fn(&Document) -> String; 2] =
        [markdown::render, |document| document.text("name").unwrap_or_default().to_owned()];
    for likeness in likenesses.into_iter().take(if prunes { 2 } else { 1 }) {
        let known = orphans
            .iter()
            .enumerate()
            .filter_map(|(at, it)| Some((likeness(it.as_ref()?.live()?), at)));
        let known: HashMap<String, Vec<usize>> = known.into_group_map();
        let new = (0..wanted.len())
            .filter(|&at| !known.is_empty() && there[at].live().is_none() && origins[at].is_none());
        for (key, places) in new.into_group_map_by(|&at| likeness(&wanted[at].document)) {
            if let (&[place], Some(&[orphan])) = (&places[..], known.get(&key).map(Vec::as_slice)) {
                origins[place] = orphans[orphan].take();
            }
        }
    }
    origins
}
