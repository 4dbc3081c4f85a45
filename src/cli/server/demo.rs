use std::{
    collections::{HashMap, HashSet},
    io,
    net::SocketAddr,
    path::PathBuf,
    process::ExitCode,
    time::Duration,
};

use anyhow::ensure;

use super::{
    Logging,
    serve::{DEFAULT_ADDRESS, address, model, serve},
};
use crate::{
    cli::{complain, files, folder, lint::has_colour},
    demo::{Preview, prepare},
    lint::{self, Format, Report},
    search::ModelSource,
    seed::DocPath,
};

const LOOK_EVERY: Duration = Duration::from_millis(400);

const EXAMPLES: &str = "\
Examples:
  seedrack demo
  seedrack demo connectors --listen 127.0.0.1:3000";

/// Serve a sample marketplace, or a preview of your own templates, offline
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(in crate::cli) struct Args {
    /// Show the templates in this folder, and follow each save. They are sent nowhere
    #[arg(value_name = "DIR")]
    folder: Option<PathBuf>,
    /// Where to listen. Port 0 picks a free one
    #[arg(long, env = "SEEDRACK_LISTEN", value_name = "ADDR", default_value = DEFAULT_ADDRESS, value_parser = address)]
    listen: SocketAddr,
    /// A folder with the search model, or `none` [default: Hugging Face's cache, if that has it]
    #[arg(long, env = "SEEDRACK_MODEL", value_name = "DIR|none", value_parser = model)]
    model: Option<ModelSource>,
}

pub(super) fn run(args: Args) -> anyhow::Result<ExitCode> {
    Logging::default().start_on_stderr();
    let watcher = args.folder.map(Watcher::start).transpose()?;
    let data = tempfile::Builder::new().prefix("seedrack-demo-").tempdir()?;
    let model = args.model.unwrap_or_else(ModelSource::cached);
    super::block_on(async {
        let preview = watcher.as_ref().map(|watcher| &watcher.preview);
        let (gateway, store, config) = prepare(args.listen, model, data.path(), preview).await?;
        let url = &gateway.url;
        match watcher {
            Some(watcher) => drop(std::thread::spawn(|| watcher.follow())),
            None => tracing::info!(
                "The demo's gateway is {url}. It takes `seedrack publish --gateway {url}`, and serves one forged Ref"
            ),
        }
        serve(store, config).await
    })
}

struct Watcher {
    folder: PathBuf,
    preview: Preview,
    /// Each file as it was last read.
    seen: HashMap<DocPath, Vec<u8>>,
}

impl Watcher {
    fn start(folder: PathBuf) -> anyhow::Result<Self> {
        ensure!(folder.is_dir(), "{} is no folder", folder.display());
        let mut watcher = Self { folder, preview: Preview::new()?, seen: HashMap::new() };
        watcher.look()?;
        Ok(watcher)
    }

    fn follow(mut self) {
        let mut has_failed = false;
        loop {
            std::thread::sleep(LOOK_EVERY);
            let failure = self.look().err();
            failure.iter().filter(|_| !has_failed).for_each(complain);
            has_failed = failure.is_some();
        }
    }

    /// A version with errors is published too, since its page shows them.
    fn look(&mut self) -> anyhow::Result<()> {
        let found = folder::templates(&self.folder, &DocPath::default())?;
        let home = DocPath::default();
        // Looking for a file reads its whole folder.
        let present: HashSet<&DocPath> = found.iter().map(|file| &file.path).collect();
        let is_gone = |path: &DocPath| {
            !present.contains(path) && !folder::has_file(&self.folder, &home, path)
        };
        for (path, _) in self.seen.extract_if(|path, _| is_gone(path)) {
            self.preview.remove(&path)?;
        }
        for file in found {
            if self.seen.insert(file.path.clone(), file.bytes.clone()).as_ref() == Some(&file.bytes)
            {
                continue;
            }
            let name = files::name(&file.file);
            let report = Report::new(vec![lint::check_bytes(&name, &file.bytes)]);
            if report.errors + report.warnings > 0 {
                eprint!("{}", report.render(Format::Text, has_colour(&io::stderr())));
            }
            match lint::read_document(&name, &file.bytes)
                .map(|it| self.preview.show(&file.path, &it))
            {
                Some(Ok(page)) => eprintln!("{name} is at {page}"),
                Some(Err(error)) => eprintln!("error: cannot show {name}: {error}"),
                None => {}
            }
        }
        Ok(())
    }
}
