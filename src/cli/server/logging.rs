//! The log on standard error.

use std::io::IsTerminal;

use tracing_subscriber::{EnvFilter, fmt::writer::BoxMakeWriter};

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum LogFormat {
    #[default]
    Text,
    Json,
}

#[derive(Default, clap::Args)]
pub(super) struct Logging {
    /// The form of the log on standard error. SEEDRACK_LOG sets its level, such as `warn`
    #[arg(long, env = "SEEDRACK_LOG_FORMAT", value_name = "FORMAT", default_value = "text")]
    log_format: LogFormat,
}

impl Logging {
    pub(super) fn start(&self, writer: BoxMakeWriter) {
        let filter =
            EnvFilter::try_from_env("SEEDRACK_LOG").unwrap_or_else(|_| "warn,seedrack=info".into());
        let log = tracing_subscriber::fmt()
            .with_env_filter(filter)
            .with_target(false)
            .with_writer(writer);
        match self.log_format {
            LogFormat::Text => log.with_ansi(std::io::stderr().is_terminal()).init(),
            LogFormat::Json => log.json().flatten_event(true).init(),
        }
    }

    pub(super) fn start_on_stderr(&self) {
        self.start(BoxMakeWriter::new(std::io::stderr));
    }
}
