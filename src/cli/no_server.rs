//! Stands in for the commands that a build without the `server` feature leaves out.

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Left out of this build, which has no `server` feature
    #[command(visible_aliases = ["demo", "crawl", "block", "unblock", "approve"], disable_help_flag = true)]
    Serve {
        #[arg(allow_hyphen_values = true, hide = true)]
        _arguments: Vec<std::ffi::OsString>,
    },
}

pub(super) fn run(_: Command) -> anyhow::Result<std::process::ExitCode> {
    anyhow::bail!(
        "this command needs the `server` feature, which this build leaves out; \
         install Seedrack again with `cargo install`, and without `--no-default-features`"
    )
}
