//! The HTTP client for a Seed gateway. It gives hints and bytes, and none of it is trusted.

mod documents;
mod error;
mod events;
mod files;
mod hints;
mod limits;
mod lookups;
mod paging;
mod refs;
mod reply;
mod transport;
mod url;

pub use documents::{DocumentFilter, Row};
pub use error::GatewayError;
pub use events::{Event, EventKind, EventQuery};
pub use files::FileId;
pub use hints::{ChangeTag, Hints};
pub use limits::Limits;
pub use lookups::{Resource, SiteConfig};
pub use paging::Pager;
pub use transport::{Gateway, Options, client_builder, read_limited};
pub(super) use transport::{client_builder_for, retry_after};
pub use url::{GatewayUrl, GatewayUrlError};
