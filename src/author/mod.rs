//! What an author does with a template, apart from linting it.

mod import;
mod key;
mod publish;
mod starter;
mod update;

pub(crate) use import::import;
pub(crate) use key::signing_key;
pub(crate) use publish::{Effect, Plan, Publication, PublishError};
pub(crate) use starter::from_starter;
pub(crate) use update::{compare, reauthorizations};
