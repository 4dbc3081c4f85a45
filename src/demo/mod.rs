//! A Seed gateway in memory, and a small signed network to fill it with. `seedrack demo`, the
//! tests and the benchmark crawl it through the ordinary code.

mod author;
mod gateway;
mod node;
mod story;

pub use author::{Author, AuthorError};
pub use gateway::{MockGateway, Running};
pub use story::publish_story;
