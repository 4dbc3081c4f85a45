//! The commands that need a database, and so the `server` feature.

mod approve;
mod block;
mod crawl;
mod demo;
mod logging;
mod network;
mod serve;
mod storage;

use self::{logging::Logging, network::Network, storage::Storage};
use super::{
    block_on,
    options::{duration, schema},
    print,
};

#[derive(clap::Subcommand)]
pub(super) enum Command {
    Demo(demo::Args),
    Serve(Box<serve::Args>),
    Crawl(crawl::Args),
    Block(block::BlockArgs),
    Unblock(block::UnblockArgs),
    Approve(approve::Args),
}

pub(super) fn run(command: Command) -> anyhow::Result<std::process::ExitCode> {
    match command {
        Command::Demo(args) => demo::run(args),
        Command::Serve(args) => serve::run(*args),
        Command::Crawl(args) => crawl::run(args),
        Command::Block(args) => block::block(args),
        Command::Unblock(args) => block::unblock(args),
        Command::Approve(args) => approve::run(args),
    }
}
