//! Other tools' formats: `server.json`, and what MCP clients are handed for a template.

mod clients;
mod export;
mod name;
mod secret;
mod server_json;

pub(crate) use clients::{ClientConfigs, Connection, REDIRECT_URIS};
pub(crate) use name::registry_name;
pub(crate) use secret::{SecretHeader, is_literal};
pub(crate) use server_json::{Input, Remote, ServerJson};
