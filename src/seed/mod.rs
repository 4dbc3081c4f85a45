//! The Seed Hypermedia protocol, with no I/O.

mod address;
mod cid;
mod document;
mod principal;
mod text_form;
mod time;
mod value;
mod version;

pub use address::{AddressError, DocId, DocPath, DocUrl};
pub use cid::{Cid, CidError, HashKind};
pub use document::{Annotation, Block, Document};
pub use principal::{Principal, PrincipalError};
pub use time::Timestamp;
pub use value::{Attributes, Value};
pub use version::{Version, VersionError};
