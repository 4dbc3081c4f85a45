//! `seedrack outdated`

mod report;

use std::{
    collections::HashSet,
    path::PathBuf,
    process::ExitCode,
    time::{Duration, Instant},
};

use anyhow::{Context, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use url::Url;

use self::report::Format;
use super::{files, options::web_url};
use crate::{
    catalogue::Risk,
    installer::{Outcome, PinsFile, Source, Webhook, WebhookSecret},
    net::{
        gateway::{Gateway, GatewayUrl, Options},
        marketplace::Marketplace,
    },
};

/// Room for 100,000 pins with their digests.
const MAX_FILE_BYTES: usize = 64 << 20;
const PAUSE_AFTER_FAILURE: Duration = Duration::from_secs(2);
/// The file may have been edited, which no log tells.
const RECHECK_AFTER: Duration = Duration::from_secs(30);
/// Neither a flag nor its error may repeat it.
const SECRET_VARIABLE: &str = "SEEDRACK_WEBHOOK_SECRET";

const EXAMPLES: &str = "\
FILE has a pinned hm:// URL a line, perhaps followed by its tools digest. `#` starts a comment.
Exits 1 if a change's risk reaches --fail-on, or a pin is gone, blocked, yanked, invalid or unknown,
and 2 if it could not check. With SEEDRACK_WEBHOOK_SECRET set to `whsec_…`, webhooks are signed.

Examples:
  seedrack outdated connectors.pins --server https://rack.example
  seedrack outdated connectors.pins --update
  seedrack outdated connectors.pins --server https://rack.example --watch --webhook \"$SLACK_URL\"";

/// Say which pinned connectors have changed, and how much that matters
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// The pins, or `-` for standard input
    file: PathBuf,
    /// The Seedrack to ask. Without one, the pins are verified from --gateway, which knows no tools or takedowns
    #[arg(long, value_name = "URL", env = "SEEDRACK_SERVER", hide_env_values = true, value_parser = web_url)]
    server: Option<Url>,
    /// The Seed gateway to verify from, if there is no --server
    #[arg(long, value_name = "URL", env = "SEEDRACK_GATEWAY", hide_env_values = true, default_value = GatewayUrl::DEFAULT)]
    gateway: GatewayUrl,
    /// The lowest risk that fails the check
    #[arg(long, value_name = "RISK", default_value = "review",
        value_parser = PossibleValuesParser::new(["routine", "review", "reauthorize"]).try_map(|word| serde_json::from_value::<Risk>(word.into())))]
    fail_on: Risk,
    /// How to print the results
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Rewrite the pins whose risk is below --fail-on, and add the tools digests that they lack
    #[arg(long)]
    update: bool,
    /// Keep running, and report each piece of news once
    #[arg(long, requires = "server")]
    watch: bool,
    /// Post the news to this URL, such as a Slack channel's
    #[arg(long, value_name = "URL", env = "SEEDRACK_WEBHOOK", hide_env_values = true, value_parser = web_url)]
    webhook: Option<Url>,
}

pub(super) fn run(args: Args) -> anyhow::Result<ExitCode> {
    ensure!(
        args.file != *"-" || !(args.update || args.watch),
        "--update and --watch need a file, not standard input"
    );
    let secret = std::env::var(SECRET_VARIABLE).ok().filter(|secret| !secret.is_empty());
    let secret =
        secret.map(|text| text.parse::<WebhookSecret>()).transpose().context(SECRET_VARIABLE)?;
    super::block_on(async {
        let webhook = args.webhook.clone().map(|url| Webhook::new(url, secret)).transpose()?;
        let source = match &args.server {
            Some(url) => Source::Marketplace(Marketplace::new(url.clone())?),
            None => Source::Gateway(Gateway::new(args.gateway.clone(), Options::default())?.into()),
        };
        let mut run =
            Run { args: &args, source: &source, webhook, printed: None, posted: HashSet::new() };
        if let (true, Source::Marketplace(server)) = (args.watch, &source) {
            files::read_up_to(&args.file, MAX_FILE_BYTES)?;
            run.watch(server).await;
        }
        let fails = run.check().await?.results.iter().any(|checked| checked.fails);
        Ok(if fails { ExitCode::FAILURE } else { ExitCode::SUCCESS })
    })
}

struct Run<'a> {
    args: &'a Args,
    source: &'a Source,
    webhook: Option<Webhook>,
    /// The identities of the news that has been told, and still holds. `None` before the first check.
    printed: Option<HashSet<String>>,
    posted: HashSet<String>,
}

impl Run<'_> {
    async fn check(&mut self) -> anyhow::Result<Outcome> {
        let Args { file: path, fail_on, format, .. } = self.args;
        let (name, bytes) = (files::name(path), files::read_up_to(path, MAX_FILE_BYTES)?);
        ensure!(bytes.len() <= MAX_FILE_BYTES, "{name} is larger than 64 MiB");
        let file = PinsFile::read(&bytes);
        let mut outcome = Outcome::of(&file, self.source, *fail_on).await?;
        if let Some(updated) = self.args.update.then(|| outcome.update(&file, *fail_on)).flatten() {
            ensure!(
                files::read_up_to(path, MAX_FILE_BYTES)? == bytes,
                "{name} was edited meanwhile, so it is not updated"
            );
            files::replace(path, &updated)?;
        }
        if self.printed.as_ref().is_none_or(|told| !outcome.untold(told).is_empty()) {
            super::print(&format.render(&name, &outcome, self.printed.as_ref()))?;
        }
        self.printed = Some(outcome.identities());
        let untold = outcome.untold(&self.posted);
        if let Some(webhook) = self.webhook.as_ref().filter(|_| !untold.is_empty()) {
            webhook.post(&untold).await?;
        }
        self.posted = outcome.identities();
        Ok(outcome)
    }

    async fn watch(&mut self, server: &Marketplace) -> ! {
        let mut last_failure = String::new();
        loop {
            let Err(error) = self.follow(server, &mut last_failure).await;
            if std::mem::replace(&mut last_failure, format!("{error:#}")) != last_failure {
                eprintln!("warning: {last_failure}; trying again");
            }
            tokio::time::sleep(PAUSE_AFTER_FAILURE).await;
        }
    }

    /// The cursor is taken before the first check, so nothing falls between them.
    async fn follow(
        &mut self,
        server: &Marketplace,
        last_failure: &mut String,
    ) -> anyhow::Result<std::convert::Infallible> {
        let context = || format!("cannot follow {}", server.origin());
        let mut cursor = server.changes(None).await.with_context(context)?.cursor;
        loop {
            let outcome = self.check().await?;
            last_failure.clear();
            let ids = outcome.results.iter().flat_map(|checked| {
                checked
                    .result
                    .id
                    .clone()
                    .into_iter()
                    .chain(checked.result.moved_to.as_ref().map(ToString::to_string))
            });
            let ids: HashSet<String> = ids.collect();
            let checked = Instant::now();
            loop {
                let page = server.changes(Some(&cursor)).await.with_context(context)?;
                cursor = page.cursor;
                if page.items.is_empty()
                    || page.items.iter().any(|item| ids.contains(&item.id.to_string()))
                    || checked.elapsed() > RECHECK_AFTER
                {
                    break;
                }
            }
        }
    }
}
