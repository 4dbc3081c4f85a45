//! `seedrack publish`

use std::{
    io,
    path::{Path, PathBuf},
    process::ExitCode,
};

use anyhow::{Context, ensure};
use futures_util::{StreamExt, stream};
use rayon::prelude::*;

use super::{
    files,
    folder::{self, TemplateFile},
    lint::{against, has_colour},
    options::Signing,
};
use crate::{
    author::{
        Action, Allow, DOCUMENTS_AT_ONCE, Effect, Folder, Publisher, Step, Wanted, attach_images,
    },
    lint::{self, Format, Report},
    seed::DocPath,
    template::{SCHEMA_KEYS, install_url},
    text::visible,
};

const EXAMPLES: &str = "\
Prints each template's pinned hm:// URL on standard output, a line each.
Exits 0 when all is published, 1 if lint or a missing --allow refuses the plan, and 2 on any other
failure. Running it again finishes the job.

Examples:
  seedrack publish crm.md --path /connectors/crm --dry-run
  seedrack publish connectors --path /connectors --prune";

/// Lint templates, sign what differs, send it to a gateway and verify the result
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// A template, a folder of them, or `-` for standard input
    #[arg(value_name = "FILE|DIR")]
    input: PathBuf,
    /// Where in the space it goes. A folder's templates go below it, without their extensions
    #[arg(long, value_name = "/PATH", value_parser = path)]
    path: DocPath,
    /// Delete the templates below --path whose files are gone
    #[arg(long)]
    prune: bool,
    /// Go ahead with what is refused by default. Repeat it, or separate with commas
    #[arg(long, value_enum, value_delimiter = ',')]
    allow: Vec<Allow>,
    /// The document's type, for marketplaces that list only one. Sets `attributesSchema`
    #[arg(long = "type", value_name = "URL", value_parser = super::options::schema)]
    schema: Option<String>,
    /// Say what would change, and send nothing
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    signing: Signing,
}

fn path(text: &str) -> anyhow::Result<DocPath> {
    Ok(match text.trim_matches('/') {
        "" if !text.is_empty() => DocPath::default(),
        inner => format!("/{inner}").parse()?,
    })
}

pub(super) fn run(args: Args) -> anyhow::Result<ExitCode> {
    let Some(wanted) = args.lint(args.files()?) else {
        eprintln!("Nothing was signed: a published mistake cannot be taken back.");
        return Ok(ExitCode::FAILURE);
    };
    super::block_on(async {
        let publisher = args.signing.publisher()?;
        let has_file = |path: &DocPath| folder::has_file(&args.input, &args.path, path);
        let folder = Folder { path: &args.path, prunes: args.prune, has_file: &has_file };
        let steps = publisher.plan(wanted, args.input.is_dir().then_some(folder)).await?;
        steps.iter().for_each(|step| eprint!("{}", in_words(step)));
        let refusals = args.refusals(&steps);
        if !refusals.is_empty() {
            eprintln!("Nothing was signed:\n  {}", refusals.join("\n  "));
            return Ok(ExitCode::FAILURE);
        }
        match args.dry_run {
            true => eprintln!("Dry run: nothing was sent."),
            false => send(&publisher, &steps).await?,
        }
        let urls = steps.iter().filter_map(|step| {
            let (id, version) = (publisher.id(&step.path), step.version.as_ref()?);
            let exists = !args.dry_run || step.blobs.is_empty();
            Some(if exists { install_url(id, version) } else { id.to_string() } + "\n")
        });
        super::print(&urls.collect::<String>())?;
        Ok(ExitCode::SUCCESS)
    })
}

impl Args {
    fn files(&self) -> anyhow::Result<Vec<TemplateFile>> {
        let (input, path) = (&self.input, self.path.clone());
        if input.is_dir() {
            let found = folder::templates(input, &path)?;
            ensure!(
                !found.is_empty(),
                "found no template in {}, so nothing was published or pruned",
                input.display()
            );
            return Ok(found);
        }
        let bytes = files::read(input)?;
        ensure!(!self.prune, "--prune needs a folder");
        ensure!(
            !path.is_home(),
            "`/` is the space's home document; give a --path such as /connectors/crm"
        );
        Ok(vec![TemplateFile { file: input.clone(), bytes, path }])
    }

    /// `None` once it has said what is wrong.
    fn lint(&self, found: Vec<TemplateFile>) -> Option<Vec<Wanted>> {
        let check = |it: &TemplateFile| lint::check_bytes(&files::name(&it.file), &it.bytes);
        let report = Report::new(found.par_iter().map(check).collect());
        if report.errors + report.warnings > 0 {
            eprint!("{}", report.render(Format::Text, has_colour(&io::stderr())));
        }
        let found = (report.errors == 0).then_some(found)?.into_iter();
        found
            .map(|it| self.wanted(it))
            .collect::<anyhow::Result<_>>()
            .inspect_err(super::complain)
            .ok()
    }

    fn wanted(&self, TemplateFile { file, bytes, path }: TemplateFile) -> anyhow::Result<Wanted> {
        let name = files::name(&file);
        let mut document =
            lint::read_document(&name, &bytes).with_context(|| format!("cannot read {name}"))?;
        if let Some(schema) = &self.schema {
            document.metadata.retain(|key, _| !SCHEMA_KEYS.contains(&key.as_str()));
            document.metadata.insert(SCHEMA_KEYS[0].to_owned(), schema.as_str().into());
        }
        let files =
            attach_images(&mut document, file.parent().unwrap_or(Path::new(""))).context(name)?;
        Ok(Wanted { path, document, files })
    }

    fn refusals(&self, steps: &[Step]) -> Vec<String> {
        let checks = [
            (
                Allow::Reauthorize,
                "would make its installers authorise it again; if that is meant, pass --allow reauthorize",
            ),
            (Allow::Revive, "was deleted or moved; to publish there again, pass --allow revive"),
        ];
        let missing = checks.into_iter().filter(|(allow, _)| !self.allow.contains(allow));
        let refused = missing.flat_map(|(allow, why)| {
            steps
                .iter()
                .filter(move |step| step.needs(allow))
                .map(move |step| format!("{} {why}", step.path))
        });
        let deletes = |step: &Step| matches!(step.action, Action::Delete);
        let is_new =
            |step: &Step| matches!(step.action, Action::Publish(Effect::New | Effect::Replaces));
        let is_foreign =
            steps.iter().any(deletes) && steps.iter().all(|step| deletes(step) || is_new(step));
        let foreign = is_foreign.then(|| {
            "this folder has none of the templates that are published there, so it may be the wrong one; \
             if it is right, publish it once without --prune".to_owned()
        });
        refused.chain(foreign).collect()
    }
}

fn in_words(step: &Step) -> String {
    let path = visible(step.path.as_str());
    let (verb, details) = match &step.action {
        Action::Keep => return String::new(),
        Action::Delete => ("delete", String::new()),
        Action::Publish(Effect::New) => ("new", String::new()),
        Action::Publish(Effect::Replaces) => {
            ("replace", "This replaces a document that is not a template.\n".to_owned())
        }
        Action::Publish(Effect::Updates(difference)) => ("update", against::in_words(difference)),
    };
    let heading = match &step.moved_from {
        Some(from) => format!("move    {} to {path}\n", visible(from.as_str())),
        None => format!("{:<8}{path}\n", if step.revives { "revive" } else { verb }),
    };
    details.lines().fold(heading, |text, line| text + "  " + line + "\n")
}

/// Deletes only once all else is in place.
async fn send(publisher: &Publisher, steps: &[Step]) -> anyhow::Result<()> {
    let pending = steps.iter().filter(|step| !step.blobs.is_empty());
    let (deletions, others): (Vec<_>, Vec<_>) =
        pending.partition(|step| matches!(step.action, Action::Delete));
    let (total, mut done) = (deletions.len() + others.len(), 0);
    for round in [others, deletions] {
        let sends = stream::iter(round).map(async |step| publisher.send(step).await.map(|()| step));
        let mut sends = sends.buffer_unordered(DOCUMENTS_AT_ONCE);
        while let Some(sent) = sends.next().await {
            let step = sent.with_context(|| {
                format!("{done} of {total} steps are done, and running this again does the rest")
            })?;
            done += 1;
            if total > 1 {
                eprintln!("[{done}/{total}] {}", visible(step.path.as_str()));
            }
        }
    }
    match (total, steps.len() - total) {
        (0, _) => eprintln!("Nothing changed, so nothing was signed."),
        (_, 0) => eprintln!("Signed by {}, published and verified.", publisher.key.principal()),
        (_, kept) => eprintln!(
            "Signed by {}, published and verified. {kept} did not change.",
            publisher.key.principal()
        ),
    }
    Ok(())
}
