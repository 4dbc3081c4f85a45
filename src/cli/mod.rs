//! The command line: a file for each subcommand.

mod explain;
mod files;
mod folder;
mod import;
mod key;
mod lint;
mod new;
mod options;
mod outdated;
mod profile;
mod publish;
#[cfg_attr(not(feature = "server"), path = "no_server.rs")]
mod server;
mod verify;

use std::{
    io::{self, Write},
    process::ExitCode,
};

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

/// The exit code of a command that could not do its job. 1 means that it did, and found a fault.
const COULD_NOT_RUN: u8 = 2;

const EXAMPLES: &str = "\
Examples:
  seedrack demo                           Browse a sample marketplace, offline
  seedrack new --output crm.md            Start a template
  seedrack lint .                         Check every template in a folder
  seedrack publish crm.md --path /crm     Sign it and send it to a gateway";

/// A verifying marketplace and linter for Connector templates on the Seed Hypermedia network
#[derive(Parser)]
#[command(name = "seedrack", bin_name = "seedrack", version, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    #[command(flatten)]
    Server(server::Command),
    Lint(lint::Args),
    Explain(explain::Args),
    New(new::Args),
    Import(import::Args),
    Key(key::Args),
    Profile(profile::Args),
    Publish(publish::Args),
    /// Print the JSON Schema of a template's keys, for editors
    #[command(after_help = "Example:\n  seedrack schema > template.schema.json")]
    Schema,
    Verify(verify::Args),
    Outdated(outdated::Args),
    /// Print a completion script for a shell
    #[command(after_help = "Example:\n  source <(seedrack completions bash)")]
    Completions {
        shell: clap_complete::Shell,
    },
}

pub fn main() -> ExitCode {
    let outcome = match parse().command {
        Command::Lint(args) => lint::run(args),
        Command::Explain(args) => explain::run(args),
        Command::New(args) => new::run(args),
        Command::Import(args) => import::run(args),
        Command::Key(args) => key::run(args),
        Command::Profile(args) => profile::run(args),
        Command::Publish(args) => publish::run(args),
        Command::Schema => schema(),
        Command::Server(command) => server::run(command),
        Command::Outdated(args) => outdated::run(args),
        Command::Verify(args) => verify::run(args),
        Command::Completions { shell } => completions(shell),
    };
    outcome.unwrap_or_else(|error| {
        complain(&error);
        ExitCode::from(COULD_NOT_RUN)
    })
}

fn complain(error: &anyhow::Error) {
    anstream::eprintln!("error: {error:#}");
}

fn schema() -> anyhow::Result<ExitCode> {
    print(&format!("{:#}\n", crate::lint::json_schema()))?;
    Ok(ExitCode::SUCCESS)
}

/// An empty variable, as compose and systemd files give, counts as unset.
fn parse() -> Cli {
    let is_empty =
        |name: &std::ffi::OsStr| std::env::var_os(name).is_some_and(|value| value.is_empty());
    let unless_empty =
        |arg: clap::Arg| if arg.get_env().is_some_and(is_empty) { arg.env(None) } else { arg };
    let command = Cli::command().mut_subcommands(|command| command.mut_args(unless_empty));
    Cli::from_arg_matches(&command.get_matches()).unwrap_or_else(|error| error.exit())
}

fn completions(shell: clap_complete::Shell) -> anyhow::Result<ExitCode> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "seedrack", &mut script);
    print(&String::from_utf8(script)?)?;
    Ok(ExitCode::SUCCESS)
}

/// Starts a runtime, which commands that need no network never pay for.
pub fn block_on<T>(work: impl Future<Output = anyhow::Result<T>>) -> anyhow::Result<T> {
    tokio::runtime::Runtime::new()?.block_on(work)
}

/// On one line.
fn json(value: &impl serde::Serialize) -> String {
    serde_json::to_string(value).unwrap_or_default() + "\n"
}

/// Writes to standard output. A reader that has seen enough, such as `head`, is no failure.
fn print(text: &str) -> io::Result<()> {
    match io::stdout().lock().write_all(text.as_bytes()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        outcome => outcome,
    }
}
