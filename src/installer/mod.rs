//! What an installer does with a file of pins: check them, update them, and tell others the news.

mod news;
mod pins_file;
mod source;
mod webhook;

pub(crate) use news::{Checked, Outcome};
pub(crate) use pins_file::PinsFile;
pub(crate) use source::Source;
pub(crate) use webhook::{Webhook, WebhookSecret};
