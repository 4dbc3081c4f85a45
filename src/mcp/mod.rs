//! Other tools' formats: what MCP clients are handed for a template.

mod clients;
mod secret;

pub(crate) use clients::{ClientConfigs, Connection, REDIRECT_URIS};
pub(crate) use secret::{SecretHeader, is_literal};
