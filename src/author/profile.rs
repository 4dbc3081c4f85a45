//! A space's name, site and icon, which are attributes of its home document.

use std::path::Path;

use anyhow::{bail, ensure};

use super::{Action, Publisher, Step, Wanted, images::attach};
use crate::{
    lint::mask_text,
    seed::{DocPath, Timestamp},
    template::limits::MAX_NAME_CHARS,
};

/// Each is left as it is if `None`, and removed if empty.
pub(crate) struct Profile {
    pub name: Option<String>,
    pub site: Option<String>,
    pub icon: Option<String>,
}

impl Publisher {
    /// Keeps the rest of the home document.
    pub(crate) async fn plan_profile(
        &self,
        Profile { name, site, mut icon }: Profile,
    ) -> anyhow::Result<Step> {
        if let Some(name) = &name {
            ensure!(
                name.chars().count() <= MAX_NAME_CHARS,
                "a name has at most {MAX_NAME_CHARS} characters"
            );
        }
        let upload = icon.as_mut().map(|icon| attach(icon, Path::new(""))).transpose()?.flatten();
        let there = self.look_at(&DocPath::default()).await?;
        let mut document = there.draft.document().cloned().unwrap_or_default();
        for (key, value) in [("name", name), ("siteUrl", site), ("icon", icon)] {
            match value.as_deref().map(str::trim) {
                Some("") => drop(document.metadata.remove(key)),
                Some(text) if mask_text(text) != text => bail!("the {key} holds a credential"),
                Some(text) => drop(document.metadata.insert(key.to_owned(), text.into())),
                None => {}
            }
        }
        // Seed's apps read an account's name from a blob of its own.
        let avatar = document.text("icon").filter(|icon| icon.starts_with("ipfs://"));
        let name = document.text("name").filter(|_| self.space == self.key.principal());
        let account = name
            .map(|name| self.key.profile(name, avatar.unwrap_or_default(), Timestamp::now()))
            .transpose()?;
        let wanted = Wanted { path: DocPath::default(), document, files: Vec::from_iter(upload) };
        let mut step = self.step(wanted, there, None)?;
        step.blobs.extend(account.filter(|_| !matches!(step.action, Action::Keep)));
        Ok(step)
    }
}
