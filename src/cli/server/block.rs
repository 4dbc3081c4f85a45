use std::process::ExitCode;

use anyhow::{Context, bail};

use super::{Storage, print};
use crate::{
    catalogue::{Domain, Takedown, TakedownTarget},
    seed::{CommentId, DocUrl, Principal},
    text::visible,
};

const EXAMPLES: &str = "\
Running servers follow within a second. The reason is public: installers are told it.

Examples:
  seedrack block hm://z6Mk…/crm --reason 'Sends tokens to a third party'
  seedrack block 'hm://z6Mk…/crm?v=bafy…' --reason 'Leaks a key'
  seedrack block --space z6Mk… --reason Spam
  seedrack block --signer z6Mk… --reason 'Stolen key'
  seedrack block --host bad.example --reason 'Steals tokens'
  seedrack block --review z6Mk…/z6LF… --reason Abuse
  seedrack block --list";

#[derive(clap::Args)]
#[group(id = "subject", multiple = false)]
struct Target {
    /// A template's URL, one version's (with ?v=), a space's, or a review's id
    target: Option<String>,
    /// Everything in a space
    #[arg(long, value_name = "UID")]
    space: Option<Principal>,
    /// Every release that rests on a key, and its reviews
    #[arg(long, value_name = "UID")]
    signer: Option<Principal>,
    /// Every version that reaches a domain or one below it, under any key
    #[arg(long, value_name = "DOMAIN")]
    host: Option<Domain>,
    /// One review
    #[arg(long, value_name = "SIGNER/TSID")]
    review: Option<CommentId>,
}

/// Take a template, a version, a space, a signer, a host or a review down
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(in crate::cli) struct BlockArgs {
    #[command(flatten)]
    target: Target,
    /// Why, in words for installers
    #[arg(long, required_unless_present = "list")]
    reason: Option<String>,
    /// Print what is blocked
    #[arg(long, conflicts_with_all = ["subject", "reason"])]
    list: bool,
    #[command(flatten)]
    storage: Storage,
}

/// Lift a block
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  seedrack unblock hm://z6Mk…/crm\n  seedrack unblock --signer z6Mk…"
)]
pub(in crate::cli) struct UnblockArgs {
    #[command(flatten)]
    target: Target,
    #[command(flatten)]
    storage: Storage,
}

impl Target {
    fn read(self) -> anyhow::Result<TakedownTarget> {
        let flagged = (self.space.map(TakedownTarget::Space))
            .or(self.signer.map(TakedownTarget::Signer))
            .or(self.host.map(TakedownTarget::Host))
            .or(self.review.map(TakedownTarget::Review));
        let Some(text) = self.target else {
            return flagged
                .context("name a template's URL, or pass --space, --signer, --host or --review");
        };
        if text.parse::<Principal>().is_ok() {
            bail!("a key can be a space or a signer; pass --space or --signer before it");
        } else if let Ok(review) = text.parse() {
            return Ok(TakedownTarget::Review(review));
        }
        Ok(match text.parse()? {
            DocUrl { id, version: Some(version) } => TakedownTarget::Version(id, version),
            DocUrl { id, version: None } if id.path.is_home() => TakedownTarget::Space(id.space),
            DocUrl { id, version: None } => TakedownTarget::Template(id),
        })
    }
}

pub(super) fn block(args: BlockArgs) -> anyhow::Result<ExitCode> {
    super::block_on(async {
        let store = args.storage.open_existing().await?;
        if let Some(reason) = args.reason.as_deref().map(str::trim) {
            anyhow::ensure!(!reason.is_empty(), "give a --reason, which installers are told");
            let target = args.target.read()?;
            let reach = match store.block(&target, reason).await? {
                0 => "Nothing stored matches it yet, and it holds for whatever does.".to_owned(),
                count => format!("Stored documents affected: {count}."),
            };
            print(&format!("Blocked {target}. {reach}\n"))?;
        } else {
            for Takedown { target, reason, time } in store.takedowns().await? {
                print(&format!("{time}  {target}  {}\n", visible(&reason)))?;
            }
        }
        store.close().await;
        Ok(ExitCode::SUCCESS)
    })
}

pub(super) fn unblock(args: UnblockArgs) -> anyhow::Result<ExitCode> {
    let target = args.target.read()?;
    super::block_on(async {
        let store = args.storage.open_existing().await?;
        let was_blocked = store.unblock(&target).await?;
        store.close().await;
        if !was_blocked {
            anstream::eprintln!(
                "error: {target} is not blocked; `seedrack block --list` shows what is"
            );
            return Ok(ExitCode::FAILURE);
        }
        print(&format!("Unblocked {target}.\n"))?;
        Ok(ExitCode::SUCCESS)
    })
}
