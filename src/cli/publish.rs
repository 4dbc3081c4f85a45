//! `seedrack publish`

use std::{io, path::PathBuf, process::ExitCode};

use anyhow::{Context, ensure};

use super::{
    files,
    lint::{against, has_colour},
};
use crate::{
    author::{Effect, Plan, Publication, PublishError, signing_key},
    lint::{self, Format, Report},
    net::gateway::{Gateway, GatewayUrl, Options},
    seed::{DocId, DocPath, Document, Principal},
    template::{SCHEMA_KEYS, install_url},
};

const EXAMPLES: &str = "\
The key comes from the BIP-39 mnemonic in SEED_CLI_MNEMONIC, as seed-cli's does.
The last line on standard output is the pinned hm:// URL.
Exits 0 when that is published, 1 if the template has errors, and 2 on any other failure.

Examples:
  seedrack publish crm.md --path /connectors/crm --dry-run
  seedrack publish crm.md --path /connectors/crm --space z6Mk…";

/// Lint a template, sign it, send it to a gateway and verify the result
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// The template, or `-` for standard input
    file: PathBuf,
    /// Where in the space it goes. The document there comes to match the file
    #[arg(long, value_name = "/PATH", value_parser = path)]
    path: DocPath,
    /// The space, if the key is its delegate [default: the key's own]
    #[arg(long, value_name = "UID")]
    space: Option<Principal>,
    /// The Seed gateway to publish through
    #[arg(long, value_name = "URL", env = "SEEDRACK_GATEWAY", hide_env_values = true, default_value = GatewayUrl::DEFAULT)]
    gateway: GatewayUrl,
    /// The document's type, for marketplaces that list only one. Sets `attributesSchema`
    #[arg(long = "type", value_name = "URL", value_parser = super::options::schema)]
    schema: Option<String>,
    /// Say what would change, and send nothing
    #[arg(long)]
    dry_run: bool,
}

fn path(text: &str) -> anyhow::Result<DocPath> {
    let text = text.trim_matches('/');
    ensure!(
        !text.is_empty(),
        "that is the space's home document; give a path such as /connectors/crm"
    );
    Ok(format!("/{text}").parse()?)
}

pub(super) fn run(args: Args) -> anyhow::Result<ExitCode> {
    let (name, bytes) = (files::name(&args.file), files::read(&args.file)?);
    let report = Report::new(vec![lint::check_bytes(&name, &bytes)]);
    if report.errors + report.warnings > 0 {
        eprint!("{}", report.render(Format::Text, has_colour(&io::stderr())));
    }
    let Some(mut document) = lint::read_document(&name, &bytes).filter(|_| report.errors == 0)
    else {
        eprintln!("Nothing was signed: a published mistake cannot be taken back.");
        return Ok(ExitCode::FAILURE);
    };
    if let Some(schema) = args.schema {
        document.metadata.retain(|key, _| !SCHEMA_KEYS.contains(&key.as_str()));
        document.metadata.insert(SCHEMA_KEYS[0].to_owned(), schema.as_str().into());
    }

    let key = signing_key()?;
    let id = DocId { space: args.space.unwrap_or(key.principal()), path: args.path };
    super::block_on(async {
        let publication =
            Publication { gateway: Gateway::new(args.gateway, Options::default())?, key, id };
        match publish(&publication, &document, args.dry_run).await {
            Ok(url) => Ok(super::print(&format!("{url}\n")).map(|()| ExitCode::SUCCESS)?),
            Err(error @ PublishError::LocalImage(_)) => {
                eprintln!("Nothing was sent: {error}.");
                Ok(ExitCode::FAILURE)
            }
            Err(error @ PublishError::Unconfirmed(..)) => Err(error.into()),
            Err(error) => Err(error).context(format!(
                "cannot publish {} through {}",
                publication.id,
                publication.gateway.url()
            )),
        }
    })
}

/// Gives the URL to print.
async fn publish(
    publication: &Publication,
    document: &Document,
    is_dry_run: bool,
) -> Result<String, PublishError> {
    let (revision, effect) = match publication.plan(document).await? {
        Plan::Send(revision, effect) => (revision, effect),
        Plan::Unchanged(version) => {
            eprintln!("Nothing changed, so nothing was signed.");
            return Ok(install_url(&publication.id, &version));
        }
    };
    match effect {
        Effect::Updates(difference) => eprint!("{}", against::in_words(&difference)),
        Effect::Replaces => eprintln!("This replaces a document that is not a template."),
        Effect::New => eprintln!("This is a new template."),
    }
    if is_dry_run {
        eprintln!("Dry run: nothing was sent.");
        return Ok(publication.id.to_string());
    }
    publication.send(&revision).await?;
    eprintln!("Signed by {}, published and verified.", publication.key.principal());
    Ok(install_url(&publication.id, &revision.version))
}
