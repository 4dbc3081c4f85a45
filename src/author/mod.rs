//! What an author does with a template, apart from linting it.

mod publish;

pub use publish::{Effect, Plan, PublishError, Publisher};
