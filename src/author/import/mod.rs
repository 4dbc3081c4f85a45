//! Turns what people have into templates: registries, `server.json` files, clients' configs and
//! live servers. Each becomes a [`Candidate`], which `convert` maps.

mod candidate;
mod client_config;
mod convert;
mod names;
mod online;
mod read;
mod stamp;

pub(crate) use candidate::{Candidate, newest_of_each};
pub(crate) use convert::{Imported, import};
pub(crate) use online::{read_registry, read_server};
pub(crate) use read::{MAX_SOURCE_BYTES, read_source};
pub(crate) use stamp::{is_unedited, stamped};
