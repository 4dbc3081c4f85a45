//! What an author does with a template, apart from linting it.

mod images;
pub(crate) mod import;
mod key;
mod profile;
mod publish;
mod starter;
mod update;

pub(crate) use images::attach_images;
pub(crate) use key::{create_key, default_key_file, signing_key};
pub(crate) use profile::Profile;
pub(crate) use publish::{
    Action, Allow, DOCUMENTS_AT_ONCE, Effect, Folder, Publisher, Step, Wanted,
};
pub(crate) use starter::from_starter;
pub(crate) use update::{compare, reauthorizations};
