//! A Profile: an account's self-chosen name, or an alias for another account.

use super::{BlobError, Fields};

pub(super) fn check(mut fields: Fields) -> Result<(), BlobError> {
    if fields.optional("alias", Fields::principal)?.is_none() {
        fields.optional("name", Fields::text)?.ok_or(BlobError::Invalid("a Profile has a name"))?;
        fields.optional("description", Fields::text)?;
        fields.optional("account", Fields::principal)?;
        let avatar = fields.optional("avatar", Fields::text)?;
        if avatar.is_some_and(|url| !url.starts_with("ipfs://")) {
            return Err(BlobError::Invalid("an avatar is an ipfs:// link"));
        }
    }
    fields.finish()
}
