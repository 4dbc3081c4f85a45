//! `seedrack publish`

use std::{io, path::PathBuf, process::ExitCode, time::Duration};

use anyhow::{Context, anyhow, bail, ensure};

use super::{
    files,
    lint::{against, has_colour},
};
use crate::{
    catalogue::{TextDiff, diff},
    crawl::fetch_document,
    lint::{self, Format, Report},
    net::gateway::{Claim, Gateway, GatewayUrl, Options},
    seed::{
        Blob, BlobSet, DocId, DocPath, Document, Draft, Principal, SigningKey, Timestamp, Version,
        Writers, proof::Proven,
    },
    template::is_template,
};

const MNEMONIC: &str = "SEED_CLI_MNEMONIC";
/// A gateway may index what it has stored a moment later.
const READ_BACK_PAUSES_MS: [u64; 6] = [100, 250, 500, 1000, 2000, 4000];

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
    /// The document's type, for marketplaces that list only one. Sets `schema`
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
    document
        .metadata
        .extend(args.schema.map(|schema| ("schema".to_owned(), schema.as_str().into())));

    // The variable's own error would quote it.
    let words = std::env::var(MNEMONIC)
        .map_err(|_| anyhow!("set {MNEMONIC} to the mnemonic of the key that signs"))?;
    let key = SigningKey::from_mnemonic(&words).context(MNEMONIC)?;
    let id = DocId { space: args.space.unwrap_or(key.principal()), path: args.path };
    let url = super::block_on(async {
        let publisher =
            Publisher { gateway: Gateway::new(args.gateway, Options::default())?, key, id };
        let outcome = publisher.publish(&document, args.dry_run).await;
        outcome.with_context(|| {
            format!("cannot publish {} through {}", publisher.id, publisher.gateway.url())
        })
    })?;
    super::print(&format!("{url}\n"))?;
    Ok(ExitCode::SUCCESS)
}

struct Publisher {
    gateway: Gateway,
    key: SigningKey,
    id: DocId,
}

impl Publisher {
    /// Gives the URL to print.
    async fn publish(&self, document: &Document, is_dry_run: bool) -> anyhow::Result<String> {
        let Self { gateway, key, id } = self;
        let mut fetched = fetch_document(gateway, id).await?;
        ensure!(fetched.claim != Claim::Private, "the document there is private");
        self.check_authority(&mut fetched.blobs).await?;

        let now = Timestamp::now();
        let mut draft = Draft::resume(id.clone(), &fetched.blobs, now);
        if matches!(fetched.claim, Claim::Deleted | Claim::Redirect(_)) {
            draft.open_generation();
        }
        let current = draft
            .version()
            .map(|version| Proven::of(id, version, &fetched.blobs, now))
            .transpose()?;
        let Some(revision) = draft.revise(key, document, now)? else {
            eprintln!("Nothing changed, so nothing was signed.");
            return Ok(id.pinned(draft.version().context("there is no document")?));
        };
        match current.map(|proven| proven.replayed.document) {
            Some(current) if is_template(&current) => {
                eprint!("{}", against::in_words(&against::compare(&current, document)))
            }
            Some(_) => eprintln!("This replaces a document that is not a template."),
            None => eprintln!("This is a new template."),
        }
        if is_dry_run {
            eprintln!("Dry run: nothing was sent.");
            return Ok(id.to_string());
        }
        gateway.publish(&revision.blobs).await?;

        let mut outcome = self.read_back(&revision.version, document).await;
        for pause in READ_BACK_PAUSES_MS {
            if outcome.is_err() {
                tokio::time::sleep(Duration::from_millis(pause)).await;
                outcome = self.read_back(&revision.version, document).await;
            }
        }
        outcome.with_context(|| {
            format!("version {} was sent, but does not read back", revision.version)
        })?;
        eprintln!("Signed by {}, published and verified.", key.principal());
        Ok(id.pinned(&revision.version))
    }

    /// A gateway keeps an unauthorised Ref, and a later grant would bring it to life.
    async fn check_authority(&self, blobs: &mut BlobSet) -> anyhow::Result<()> {
        let signer = self.key.principal();
        let may_write = |blobs: &BlobSet| Writers::of(&self.id, blobs).chain(signer).is_some();
        if !may_write(blobs) {
            self.add_grants(&self.id, blobs).await?;
        }
        for delegate in Vec::from_iter(Writers::of(&self.id, blobs).direct()) {
            if !may_write(blobs) {
                self.add_grants(&DocId::home(delegate), blobs).await?;
            }
        }
        if !may_write(blobs) {
            bail!(
                "the key {signer} may not write there; the space's owner can allow it with `seed-cli capability create --role WRITER --delegate {signer} --path {}`",
                self.id.path
            );
        }
        Ok(())
    }

    async fn add_grants(&self, id: &DocId, blobs: &mut BlobSet) -> anyhow::Result<()> {
        for (cid, _) in self.gateway.capabilities(id).await? {
            if blobs.get(&cid).is_none()
                && let Ok(grant) = Blob::verify(cid, self.gateway.blob(cid).await?)
            {
                blobs.insert(grant);
            }
        }
        Ok(())
    }

    async fn read_back(&self, version: &Version, document: &Document) -> anyhow::Result<()> {
        let fetched = fetch_document(&self.gateway, &self.id).await?;
        ensure!(fetched.claim == Claim::Document, "the gateway shows no document there");
        let proven = Proven::of(&self.id, version, &fetched.blobs, Timestamp::now())?;
        ensure!(
            diff(&proven.replayed.document, document) == TextDiff::default(),
            "it differs from the file"
        );
        Ok(())
    }
}
