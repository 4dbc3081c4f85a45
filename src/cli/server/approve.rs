use std::{collections::HashSet, fmt::Write as _, process::ExitCode};

use anyhow::{Context, bail, ensure};

use super::{Storage, print};
use crate::{
    catalogue::{Approval, Entry, NotInstallable, Scope},
    crawl,
    seed::{DocId, DocUrl, Version},
    store::Store,
    text::visible,
    web::{PublicUrl, links},
};

const EXAMPLES: &str = "\
Running servers follow within a second. An approval ends when its version is blocked or yanked, and
when the template is withdrawn or moves.

Examples:
  seedrack approve --list
  seedrack approve 'hm://z6Mk…/crm?v=bafy…' --reason 'Ticket SEC-12'
  seedrack approve --revoke 'hm://z6Mk…/crm?v=bafy…'
  seedrack approve --history";

/// Let a marketplace that runs with --curated offer one version
#[derive(clap::Args)]
#[command(after_help = EXAMPLES, group = clap::ArgGroup::new("job").required(true).args(["pin", "list", "history"]))]
pub(in crate::cli) struct Args {
    /// A version's URL, with ?v=
    pin: Option<DocUrl>,
    /// Why, for your own records
    #[arg(long, requires = "pin", conflicts_with_all = ["revoke", "list", "history"])]
    reason: Option<String>,
    /// End its approval
    #[arg(long, conflicts_with_all = ["list", "history"])]
    revoke: bool,
    /// Print the versions that wait for approval
    #[arg(long)]
    list: bool,
    /// Print every approval, with its time and reason
    #[arg(long)]
    history: bool,
    /// The site's address, for links to diffs
    #[arg(
        long,
        env = "SEEDRACK_PUBLIC_URL",
        value_name = "URL",
        default_value = "http://127.0.0.1:8080"
    )]
    public_url: PublicUrl,
    #[command(flatten)]
    storage: Storage,
}

pub(super) fn run(args: Args) -> anyhow::Result<ExitCode> {
    super::block_on(async {
        let store = args.storage.open_existing().await?;
        let text = match args.pin {
            None if args.list => waiting(&store, &args.public_url).await?,
            None => store.approvals().await?.iter().map(record).collect(),
            Some(DocUrl { version: None, .. }) => {
                bail!(
                    "an approval is of one version; `seedrack approve --list` gives URLs with ?v="
                )
            }
            Some(DocUrl { id, version: Some(version) }) if args.revoke => {
                ensure!(
                    store.revoke(&id, &version).await?,
                    "{} is not approved",
                    id.pinned(&version)
                );
                format!("Revoked the approval of {}.\n", id.pinned(&version))
            }
            Some(DocUrl { id, version: Some(version) }) => {
                check(&store, &id, &version)
                    .await
                    .with_context(|| format!("cannot approve {}", id.pinned(&version)))?;
                store.approve(&id, &version, args.reason).await?;
                format!("Approved {}.\n", id.pinned(&version))
            }
        };
        store.close().await;
        print(&text)?;
        Ok(ExitCode::SUCCESS)
    })
}

async fn check(store: &Store, id: &DocId, version: &Version) -> anyhow::Result<()> {
    let mut catalogue = store.empty_catalogue(Scope::default());
    crawl::complete(store, &mut catalogue, vec![id.clone()]).await?;
    let entry = catalogue.get(id).context("no template is verified at this address")?;
    let pin = entry.find(entry.asked(Some(version)).map_err(NotInstallable::from)?);
    let pin = pin.context("no release of this template has that version")?;
    Ok(entry.access(pin).map_err(NotInstallable::from)?.installable()?)
}

fn record(Approval { id, version, reason, time, ended }: &Approval) -> String {
    let ended = ended.map(|time| format!("  ended {time}")).unwrap_or_default();
    let reason = reason.as_deref().map(|text| format!("  {}", visible(text))).unwrap_or_default();
    format!("{time}  {}{ended}{reason}\n", id.pinned(version))
}

/// What an open marketplace would offer, wherever that is not approved.
async fn waiting(store: &Store, site: &PublicUrl) -> anyhow::Result<String> {
    let (catalogue, approvals) =
        (store.catalogue(Scope::default()).await?, store.approvals().await?);
    ensure!(
        catalogue.is_whole(),
        "the database is still being upgraded; let `seedrack serve` finish that"
    );
    let standing = approvals.iter().filter(|approval| approval.ended.is_none());
    let approved: HashSet<_> = standing.map(|it| (&it.id, &it.version)).collect();
    let mut text = String::new();
    for entry in catalogue.listed() {
        describe(&mut text, entry, site, |version| approved.contains(&(&entry.id, version)))?;
    }
    Ok(if text.is_empty() { "Nothing waits for approval.\n".to_owned() } else { text })
}

fn describe(
    text: &mut String,
    entry: &Entry,
    site: &PublicUrl,
    is_approved: impl Fn(&Version) -> bool,
) -> std::fmt::Result {
    let offer = entry.offer().filter(|offer| !is_approved(offer.pin().version));
    let Some((offer, template)) = offer.zip(entry.template.as_deref()) else { return Ok(()) };
    let (id, version) = (&entry.id, offer.pin().version);
    let host = template.host().unwrap_or("a host that the installer names");
    writeln!(
        text,
        "{}\n  {}, which reaches {}",
        id.pinned(version),
        visible(&template.name),
        visible(host)
    )?;
    let last = entry.releases().iter().rposition(|release| is_approved(&release.version));
    match last.and_then(|place| entry.pin(place)) {
        Some(last) => {
            let difference = entry.difference(last, offer);
            writeln!(text, "  {}: {}", difference.risk, visible(&difference.to_string()))?;
            writeln!(text, "  {site}{}", links::diff(id, last.version, version))
        }
        None => writeln!(
            text,
            "  new: no version is approved. `seedrack verify URL --gateway GATEWAY --format json` prints all of it"
        ),
    }
}
