//! `seedrack import`

use std::{path::PathBuf, process::ExitCode};

use anyhow::Context;

use super::files;
use crate::{author::import, mcp::ServerJson, text::visible};

const EXAMPLES: &str = "\
What was dropped or guessed goes to standard error. A secret is never copied.
Exits 0 with a template, 1 if the server cannot be one, and 2 if the file cannot be read.

Example:
  seedrack import server.json --output crm.md";

/// Turn an MCP Registry server.json into a template
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// A server.json, or `-` for standard input
    file: PathBuf,
    /// Which of its remotes to use, counting from 1 [default: the first that fits, Streamable HTTP before SSE]
    #[arg(long, value_name = "N")]
    remote: Option<usize>,
    /// Write this file, which must not exist, instead of printing
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

pub(super) fn run(args: Args) -> anyhow::Result<ExitCode> {
    let name = files::name(&args.file);
    let server = ServerJson::read(&files::read(&args.file)?);
    match import(&server.with_context(|| format!("{name} is not a server.json"))?, args.remote) {
        Ok(imported) => {
            imported.notes.iter().for_each(|(kind, note)| eprintln!("{kind}: {note}"));
            files::emit(&imported.text, args.output.as_deref())?;
            Ok(ExitCode::SUCCESS)
        }
        Err(refusal) => {
            eprintln!("error: {} cannot become a template: {refusal}", visible(&name));
            Ok(ExitCode::FAILURE)
        }
    }
}
