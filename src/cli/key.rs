//! `seedrack key`

use std::{path::PathBuf, process::ExitCode};

use anyhow::Context;

use crate::author::{create_key, default_key_file, signing_key};

const EXAMPLES: &str = "\
Both print the key's id, which is also that of its space.

Examples:
  seedrack key new
  seedrack key new ci.hmkey.json
  seedrack key show";

/// Make a key to sign with, or print its id
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Write a new .hmkey.json, which only you can read
    New(KeyFile),
    /// Print the id of a key file, or of the key that `publish` would use
    Show(KeyFile),
}

#[derive(clap::Args)]
struct KeyFile {
    /// [default: ~/.config/seedrack/key.hmkey.json]
    file: Option<PathBuf>,
    /// The same as FILE
    #[arg(
        long,
        short = 'o',
        visible_alias = "output",
        value_name = "FILE",
        conflicts_with = "file"
    )]
    key: Option<PathBuf>,
}

pub(super) fn run(args: Args) -> anyhow::Result<ExitCode> {
    let key = match args.command {
        Command::Show(KeyFile { file, key }) => signing_key(file.or(key).as_deref())?,
        Command::New(KeyFile { file, key }) => {
            let path = file.or(key).or_else(default_key_file).context("name a file for the key")?;
            let key = create_key(&path)?;
            eprintln!(
                "Wrote {}. Back it up and never commit it: nobody can recover or revoke it.",
                path.display()
            );
            key
        }
    };
    super::print(&format!("{}\n", key.principal()))?;
    Ok(ExitCode::SUCCESS)
}
