//! The Seed Hypermedia protocol, with no I/O.

mod address;
mod authority;
mod blob;
mod blob_set;
mod built_in;
mod car;
mod cid;
mod document;
mod draft;
mod edit;
mod file;
pub mod markdown;
mod principal;
pub mod proof;
mod replay;
mod resolve;
mod signing;
mod text_form;
mod time;
mod value;
mod version;

pub use address::{AddressError, DocId, DocPath, DocUrl};
pub use authority::Writers;
pub use blob::{
    Blob, BlobError, Capability, Change, Comment, CommentId, MAX_BLOB_BYTES, Redirect, Ref, Role,
    Signed,
};
pub use blob_set::BlobSet;
pub use built_in::BuiltIn;
pub use cid::{Cid, CidError, HashKind};
pub use document::{Annotation, Block, Document};
pub use draft::{Draft, DraftError, SignedVersion};
pub use file::File;
pub use principal::{Principal, PrincipalError};
pub use replay::{ReplayError, Replayed, Replayer};
pub use resolve::{PathState, Published, RefFault, Resolution};
pub use signing::{MnemonicError, Remark, SigningKey};
pub(crate) use text_form::text_form;
pub use time::Timestamp;
pub use value::{Attributes, Value};
pub use version::{Version, VersionError};
