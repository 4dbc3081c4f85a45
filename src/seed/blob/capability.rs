//! A Capability: a right in its signer's space, given to another key for good.

use serde::{Deserialize, Serialize};

use super::{BlobError, Fields};
use crate::seed::{DocPath, Principal};

const MAX_LABEL_BYTES: usize = 512;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[derive(strum::EnumString, strum::IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "UPPERCASE", const_into_str)]
pub enum Role {
    Writer,
    Agent,
}

#[derive(Debug)]
pub struct Capability {
    pub delegate: Principal,
    /// `None` for a role that Seed stores but that grants nothing.
    pub role: Option<Role>,
    pub scope: DocPath,
}

impl Capability {
    pub(super) fn read(mut fields: Fields) -> Result<Self, BlobError> {
        let role = fields.or_default("role", Fields::text)?;
        let read = Self {
            delegate: fields.required("delegate", Fields::principal)?,
            role: role.parse().ok(),
            scope: fields.or_default("path", Fields::path)?,
        };
        let label = fields.or_default("label", Fields::text)?;
        fields.optional("audience", Fields::principal)?;
        fields.finish()?;
        if label.len() > MAX_LABEL_BYTES || label.trim() != label {
            return Err(BlobError::Invalid("a label has at most 512 bytes and no padding"));
        }
        if read.role == Some(Role::Agent) && !read.scope.is_home() {
            return Err(BlobError::Invalid("an AGENT Capability has no path"));
        }
        Ok(read)
    }
}
