//! `seedrack import`

use std::{
    fs, io,
    path::{Path, PathBuf},
    process::ExitCode,
};

use anyhow::{Context, ensure};
use itertools::Itertools;
use rayon::prelude::*;
use url::Url;

use super::{files, folder, options::web_url};
use crate::author::import::{
    Candidate, Imported, MAX_SOURCE_BYTES, import, is_unedited, newest_of_each, read_registry,
    read_server, read_source, stamped,
};

const EXAMPLES: &str = "\
What was dropped or guessed goes to standard error. A secret is never copied.
Exits 0 with a template, 1 if no server can be one, and 2 if the source cannot be read.

Examples:
  seedrack import server.json --output crm.md
  seedrack import https://mcp.acme.example/mcp --output crm.md
  seedrack import .vscode/mcp.json --output-dir connectors
  seedrack import --registry https://registry.example --output-dir connectors";

/// Turn MCP servers into templates: from a registry, a client's config or a live URL
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// A server.json, a registry's list reply, a config of VS Code, Cursor or Claude, a folder of
    /// those, a running server's URL, or `-` for standard input
    #[arg(required_unless_present = "registry")]
    source: Option<PathBuf>,
    /// Page through this MCP registry
    #[arg(long, value_name = "URL", conflicts_with = "source", value_parser = web_url)]
    registry: Option<Url>,
    /// Which of a server's remotes to use, counting from 1 [default: the first that fits, Streamable HTTP before SSE]
    #[arg(long, value_name = "N")]
    remote: Option<usize>,
    /// Write this file, which must not exist, instead of printing
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Write a file for each server here. A later import updates those that you have not edited
    #[arg(long, value_name = "DIR", conflicts_with = "output")]
    output_dir: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, strum::Display, strum::VariantArray)]
#[strum(serialize_all = "lowercase")]
enum Fate {
    Created,
    Updated,
    Unchanged,
    #[strum(to_string = "kept as edited")]
    Edited,
    Skipped,
}

pub(super) fn run(args: Args) -> anyhow::Result<ExitCode> {
    let candidates = newest_of_each(match (&args.registry, args.source.as_deref()) {
        (Some(url), _) => {
            super::block_on(read_registry(url)).context("cannot read the registry")?
        }
        (None, source) => read(source.unwrap_or(Path::new("-")))?,
    });
    ensure!(!candidates.is_empty(), "the source lists no server");
    let outcomes: Vec<_> = candidates.par_iter().map(|it| (it, import(it, args.remote))).collect();
    let count = outcomes.iter().filter(|(_, outcome)| outcome.is_ok()).count();
    match &args.output_dir {
        Some(folder) => write_all(folder, &outcomes)?,
        None => {
            ensure!(
                count <= 1,
                "{count} servers can be templates; pass --output-dir DIR to write a file for each"
            );
            for (candidate, outcome) in &outcomes {
                match outcome {
                    Ok(imported) => {
                        imported.notes.iter().for_each(|(kind, note)| eprintln!("{kind}: {note}"));
                        files::emit(&imported.text, args.output.as_deref())?;
                    }
                    Err(why) => eprintln!("skipped {}: {why}", candidate.label()),
                }
            }
        }
    }
    Ok(if count > 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn read(source: &Path) -> anyhow::Result<Vec<Candidate>> {
    let read_file = |path: &Path| {
        let bytes = files::read_up_to(path, MAX_SOURCE_BYTES)?;
        read_source(&bytes).with_context(|| format!("cannot import {}", files::name(path)))
    };
    if let Some(url) = source.to_str().and_then(|text| web_url(text).ok()) {
        let context = || format!("cannot import from {}", url.origin().ascii_serialization());
        return Ok(vec![super::block_on(read_server(&url)).with_context(context)?]);
    } else if !source.is_dir() {
        return read_file(source);
    }
    let listed: Vec<_> = folder::walk(source).map_ok(|entry| entry.into_path()).try_collect()?;
    let configs =
        [".mcp.json", ".vscode/mcp.json", ".cursor/mcp.json"].map(|name| source.join(name));
    let is_json = |path: &PathBuf| {
        path.extension()
            .is_some_and(|end| ["json", "jsonc"].iter().any(|it| end.eq_ignore_ascii_case(it)))
    };
    let mut all = Vec::new();
    for path in listed.into_iter().chain(configs).filter(|path| is_json(path) && path.is_file()) {
        match read_file(&path) {
            Ok(found) => all.extend(found),
            Err(error) => eprintln!("warning: {error:#}"),
        }
    }
    // Nobody is the vendor of a whole folder of entries.
    let is_collection = all.iter().filter(|it| it.is_entry()).count() > 1;
    all.iter_mut().for_each(|it| it.is_mirror |= is_collection && it.is_entry());
    Ok(all)
}

fn write_all(
    folder: &Path,
    outcomes: &[(&Candidate, anyhow::Result<Imported>)],
) -> anyhow::Result<()> {
    fs::create_dir_all(folder).with_context(|| format!("cannot create {}", folder.display()))?;
    let (mut fates, mut written, mut remarks) = (Vec::new(), Vec::new(), String::new());
    for (candidate, outcome) in outcomes {
        let (label, path) = (candidate.label(), folder.join(candidate.file_name()));
        let fate =
            outcome.as_ref().map_or(Ok(Fate::Skipped), |it| write(&path, &stamped(&it.text)))?;
        match (outcome, fate) {
            (Err(why), _) => remarks += &format!("skipped {label}: {why}\n"),
            (_, Fate::Edited) => {
                remarks += &format!("kept {}, which was edited\n", files::name(&path))
            }
            (Ok(it), Fate::Created | Fate::Updated) => written.push((label, it)),
            _ => {}
        }
        fates.push(fate);
    }
    let count = |fate: &Fate| format!("{} {fate}", fates.iter().filter(|it| *it == fate).count());
    let notes = notes_of(&written);
    eprintln!(
        "{notes}{remarks}{}.",
        <Fate as strum::VariantArray>::VARIANTS.iter().map(count).join(", ")
    );
    Ok(())
}

/// A line for each, but what holds for every server is said once.
fn notes_of(servers: &[(String, &Imported)]) -> String {
    let first = servers.first().filter(|_| servers.len() > 1);
    let shared = first.into_iter().flat_map(|(_, first)| &first.notes);
    let shared =
        Vec::from_iter(shared.filter(|note| servers.iter().all(|(_, it)| it.notes.contains(note))));
    let own = servers.iter().flat_map(|(label, it)| {
        it.notes
            .iter()
            .filter(|note| !shared.contains(note))
            .map(move |note| (label.as_str(), note))
    });
    let notes = own.chain(shared.iter().map(|&note| ("each server", note)));
    notes.map(|(label, (kind, note))| format!("{label}: {kind}: {note}\n")).collect()
}

fn write(path: &Path, text: &str) -> anyhow::Result<Fate> {
    match fs::read(path).map(|bytes| String::from_utf8_lossy(&bytes).into_owned()) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => {
            fs::write(path, text).map(|()| Fate::Created)
        }
        Ok(old) if !is_unedited(&old) => Ok(Fate::Edited),
        // The second line holds the digest of the rest.
        Ok(old) if old.lines().nth(1) == text.lines().nth(1) => Ok(Fate::Unchanged),
        Ok(_) => return files::replace(path, text.as_bytes()).map(|()| Fate::Updated),
        Err(error) => Err(error),
    }
    .with_context(|| format!("cannot write {}", files::name(path)))
}
