//! What an agents server needs to install one version.

use std::fmt::Display;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::{Auth, CodeTool, Executor, Mode, Param, Role, Service, Template, code_tools};
use crate::{
    seed::{Cid, DocId, Document, Version, markdown::render_blocks},
    text::{hex, is_invisible, percent_encoded},
};

/// One version of a template, ready to install.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
#[deny(missing_docs)]
pub struct Manifest {
    /// The template's address.
    pub id: DocId,
    /// The version to pin.
    pub version: Version,
    /// The address with its version.
    pub install_url: String,
    /// The author's name for it.
    pub name: String,
    /// What runs it.
    pub executor: Option<Executor>,
    /// Where the service is.
    pub service: Option<Service>,
    /// How the installer signs in.
    pub auth: Option<Auth>,
    /// The credentials to ask for.
    pub roles: Vec<Role>,
    /// The values to ask for.
    pub params: Vec<Param>,
    /// Whether the agent may write.
    pub mode: Mode,
    /// Bind the credential to this, once its params are filled in. Null if there is no credential,
    /// or if it is a DSN that names its own host.
    pub credential_origin: Option<String>,
    /// A stem for the names of its tools. It comes from the space and the document's first Change,
    /// so no edit or move changes it.
    pub tool_prefix: String,
    /// The author's message, if it is deprecated.
    pub deprecated: Option<String>,
    /// The template to use instead.
    pub replaced_by: Option<DocId>,
    /// What this release changed.
    pub notes: Option<String>,
    /// The registry entry that it was copied from.
    pub mirrored_from: Option<String>,
    /// What the agent reads, as Markdown.
    pub guide: String,
    /// The tools of a `code` template.
    pub code_tools: Vec<CodeTool>,
}

impl Manifest {
    /// `genesis` is the first Change of the version's history.
    pub fn new(
        id: DocId,
        version: Version,
        genesis: Cid,
        template: Template,
        document: &Document,
    ) -> Self {
        let Template { name, executor, service, auth, roles, params, mode, deprecated, .. } =
            template;
        let origin = service.as_ref().map(|service| service.origin.clone());
        let digest = Sha256::digest(format!("{} {genesis}", id.space));
        Self {
            install_url: install_url(&id, &version),
            credential_origin: origin.filter(|_| !roles.is_empty()),
            tool_prefix: format!("hm_{}", hex(&digest[..8])),
            replaced_by: template.replaced_by,
            notes: template.notes,
            mirrored_from: template.mirrored_from,
            guide: render_blocks(&document.content),
            code_tools: code_tools(document),
            id,
            version,
            name,
            executor,
            service,
            auth,
            roles,
            params,
            mode,
            deprecated,
        }
    }
}

/// The pinned link that people are handed, from a [`DocId`] and a [`Version`] or their text. A space
/// or an invisible character would not survive being shown and copied, so it is percent-encoded.
pub(crate) fn install_url(id: impl Display, version: impl Display) -> String {
    let is_fragile = |c: char| c.is_whitespace() || (!c.is_ascii() && is_invisible(c));
    let url = format!("{id}?v={version}");
    if !url.contains(is_fragile) {
        return url;
    }
    let encode = |c: char| match is_fragile(c) {
        true => percent_encoded(&c.to_string()).to_string(),
        false => c.to_string(),
    };
    url.chars().map(encode).collect()
}
