//! `seedrack lint`

pub(super) mod against;
mod inputs;

use std::{
    io,
    path::{Path, PathBuf},
    process::ExitCode,
};

use anyhow::{Context, bail, ensure};
use rayon::prelude::*;

use self::inputs::Input;
use super::{COULD_NOT_RUN, files, options::GatewayOption};
use crate::{
    author::{compare, reauthorizations},
    catalogue::{Difference, History},
    lint::{self, FileReport, Format, Report, RuleId, Severity},
    net::remote::Link,
    seed::{Document, proof::Proven},
    template::is_template,
};

/// Fewer inputs are done before a pool of threads would have started.
const MIN_INPUTS_FOR_THREADS: usize = 16;

const EXAMPLES: &str = "\
Exits 0 with no errors, 1 with errors, and 2 if it could not run or found no template.

Examples:
  seedrack lint                           Every template in this folder
  seedrack lint crm.md --fix
  seedrack lint connectors --format github --deny-warnings
  seedrack lint crm.md --against hm://z6Mk…/connectors/crm";

/// Check templates for mistakes before they are signed
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// Files, folders, `-` for standard input, or hm:// and Seed web URLs
    #[arg(value_name = "INPUT", default_value = ".")]
    inputs: Vec<PathBuf>,
    /// How to print the findings
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Correct in place what can be corrected safely. Standard input is corrected to standard output
    #[arg(long)]
    fix: bool,
    /// Silence a warning. Repeat it, or separate rules with commas
    #[arg(long, value_name = "RULE", value_delimiter = ',', value_parser = warning)]
    allow: Vec<RuleId>,
    /// Exit 1 on warnings too
    #[arg(long)]
    deny_warnings: bool,
    /// Show what installers of this earlier version will be told
    #[arg(long, value_name = "FILE|URL")]
    against: Option<PathBuf>,
    #[command(flatten)]
    gateway: GatewayOption,
}

fn warning(text: &str) -> anyhow::Result<RuleId> {
    let rule = super::explain::rule(text)?;
    ensure!(
        rule.severity() == Severity::Warning,
        "it is an error, and errors cannot be switched off"
    );
    Ok(rule)
}

struct Linted {
    report: FileReport,
    difference: Option<Difference>,
    fixes: usize,
}

pub(super) fn run(args: Args) -> anyhow::Result<ExitCode> {
    let inputs = inputs::expand(&args.inputs)?;
    let earlier = args.against.as_deref().map(|argument| args.earlier(argument)).transpose()?;
    let lint = |input| args.lint(input, earlier.as_ref()).transpose();
    let outcomes: Vec<_> = match inputs.len() < MIN_INPUTS_FOR_THREADS {
        true => inputs.iter().filter_map(lint).collect(),
        false => inputs.par_iter().filter_map(lint).collect(),
    };
    ensure!(
        !outcomes.is_empty(),
        "found no template: in a folder, that is a .md or .yaml file with a top-level `executor` key"
    );
    ensure!(
        earlier.is_none() || outcomes.len() == 1,
        "`--against` compares one template, and there are {}",
        outcomes.len()
    );

    let (mut files, mut difference, mut fixes, mut is_complete) = (Vec::new(), None, 0, true);
    for outcome in outcomes {
        match outcome {
            Ok(mut linted) => {
                linted.report.findings.retain(|finding| !args.allow.contains(&finding.rule));
                files.push(linted.report);
                (difference, fixes) = (linted.difference, fixes + linted.fixes);
            }
            Err(error) => {
                super::complain(&error);
                is_complete = false;
            }
        }
    }
    if fixes > 0 {
        eprintln!("Applied {fixes} {}.", if fixes == 1 { "fix" } else { "fixes" });
    }
    let report = Report::new(files);
    if !report.files.is_empty() {
        args.print(&report, difference.as_ref())?;
    }
    Ok(match report.errors > 0 || (args.deny_warnings && report.warnings > 0) {
        _ if !is_complete => ExitCode::from(COULD_NOT_RUN),
        true => ExitCode::FAILURE,
        false => ExitCode::SUCCESS,
    })
}

pub(super) fn has_colour(stream: &impl anstream::stream::RawStream) -> bool {
    anstream::AutoStream::choice(stream) != anstream::ColorChoice::Never && stream.is_terminal()
}

impl Args {
    fn print(&self, report: &Report, difference: Option<&Difference>) -> io::Result<()> {
        let render = |colour| match difference {
            Some(difference) => against::render(report, difference, self.format, colour),
            None => report.render(self.format, colour),
        };
        if self.fix && self.inputs.iter().any(|input| input == "-") {
            eprint!("{}", render(has_colour(&io::stderr())));
            return Ok(());
        }
        super::print(&render(has_colour(&io::stdout())))
    }

    fn earlier(&self, argument: &Path) -> anyhow::Result<Document> {
        match Input::named(argument)? {
            Input::Url(link) => Ok(self.gateway.replay(&link)?.replayed.document),
            _ => {
                let (name, bytes) = (files::name(argument), files::read(argument)?);
                match lint::read_document(&name, &bytes) {
                    Some(document) if is_template(&document) => Ok(document),
                    _ => bail!(
                        "cannot compare with {name}, which is no template; `seedrack lint {name}` says why"
                    ),
                }
            }
        }
    }

    /// `None` for a file in a folder that is no template.
    fn lint(&self, input: &Input, earlier: Option<&Document>) -> anyhow::Result<Option<Linted>> {
        let path = match input {
            Input::Url(link) => return self.lint_url(link, earlier).map(Some),
            Input::File(path) | Input::Candidate(path, _) => path,
        };
        let (name, mut bytes) = (files::name(path), files::read(path)?);
        if matches!(input, Input::Candidate(_, form) if !lint::looks_like_template(&bytes, *form)) {
            return Ok(None);
        }
        let mut fixes = 0;
        if self.fix {
            (bytes, fixes) = lint::fix(&name, bytes);
            if path == "-" {
                io::Write::write_all(&mut io::stdout(), &bytes)
                    .context("cannot print the corrected template")?;
            } else if fixes > 0 {
                files::replace(path, &bytes)?;
            }
        }
        let difference = earlier.and_then(|earlier| {
            Some(compare(earlier, &lint::read_document(&name, &bytes)?, &History::default()))
        });
        let changes = difference.as_ref().map(reauthorizations).unwrap_or_default();
        Ok(Some(Linted { report: lint::check_update(&name, &bytes, &changes), difference, fixes }))
    }

    fn lint_url(&self, link: &Link, earlier: Option<&Document>) -> anyhow::Result<Linted> {
        let Proven { id, replayed, .. } = self.gateway.replay(link)?;
        let difference =
            earlier.map(|earlier| compare(earlier, &replayed.document, &History::default()));
        let mut findings = lint::check(&replayed.document).findings;
        findings
            .extend(difference.iter().flat_map(reauthorizations).map(|change| change.finding()));
        Ok(Linted {
            report: FileReport::new(id.pinned(&replayed.version), findings),
            difference,
            fixes: 0,
        })
    }
}
