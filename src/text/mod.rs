//! What a host is and who owns it, and which characters a reader cannot see or tell apart.

mod address;
mod encode;
mod encoding;
mod host;
mod invisible;
mod lookalike;

pub use address::{is_private_host, is_public_address};
pub(crate) use encode::{hex, number, percent_encoded};
pub(crate) use encoding::Encoding;
pub use host::{icann_domain, is_host_name, owner_domain, punycode, punycode_urls};
pub use invisible::{hidden_runs, is_invisible, is_unprintable, tag_letter, visible};
pub use lookalike::{fold, look_alike};
