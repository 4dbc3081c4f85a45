//! An author's own files, published with a throwaway key as they are saved.

use std::collections::HashMap;

use super::{Author, AuthorError, MockGateway};
use crate::seed::{DocPath, Document, Draft, Timestamp};

pub(crate) struct Preview {
    author: Author,
    drafts: HashMap<DocPath, Draft>,
}

impl Preview {
    pub(crate) fn new() -> Result<Self, AuthorError> {
        let author = Author::new(&MockGateway::default(), [0x50; 32], Timestamp::now());
        author.publish(&mut author.draft("")?, "---\nname: Your preview\n---\n")?;
        Ok(Self { author, drafts: HashMap::new() })
    }

    pub(crate) fn gateway(&self) -> &MockGateway {
        &self.author.gateway
    }

    /// Gives the path of its page.
    pub(crate) fn show(
        &mut self,
        path: &DocPath,
        document: &Document,
    ) -> Result<String, AuthorError> {
        let fresh = self.author.draft(path.as_str())?;
        let draft = self.drafts.entry(path.clone()).or_insert(fresh);
        let signed = draft.revise(&self.author.key, document, Timestamp::now())?;
        self.author.gateway.publish(signed.into_iter().flat_map(|signed| signed.blobs));
        Ok(draft.id().web_path())
    }

    pub(crate) fn remove(&mut self, path: &DocPath) -> Result<(), AuthorError> {
        let tombstone =
            self.drafts.get_mut(path).map(|draft| draft.delete(&self.author.key, Timestamp::now()));
        self.author.gateway.publish(tombstone.transpose()?);
        Ok(())
    }
}
