//! Reading and writing the files that commands are given.

use std::{
    fs::{self, File},
    io::{self, Read, Write},
    path::Path,
};

use anyhow::Context;

use crate::lint::MAX_FILE_BYTES;

/// Reads a template's file.
pub(super) fn read(path: &Path) -> anyhow::Result<Vec<u8>> {
    read_up_to(path, MAX_FILE_BYTES)
}

/// Reads a file, or standard input for `-`, to one byte past the largest size that is accepted.
pub(super) fn read_up_to(path: &Path, limit: usize) -> anyhow::Result<Vec<u8>> {
    let read = || {
        let source: Box<dyn Read> =
            if path == "-" { Box::new(io::stdin()) } else { Box::new(File::open(path)?) };
        let mut bytes = Vec::with_capacity(8 << 10);
        source.take(limit as u64 + 1).read_to_end(&mut bytes)?;
        io::Result::Ok(bytes)
    };
    read().with_context(|| format!("cannot read {}", name(path)))
}

/// What reports call a file.
pub(super) fn name(path: &Path) -> String {
    match path.strip_prefix(".").unwrap_or(path) {
        _ if path == "-" => "<stdin>".to_owned(),
        short => short.display().to_string(),
    }
}

/// Replaces a file in one step, so that an interruption loses nothing.
pub(super) fn replace(path: &Path, bytes: &[u8]) -> anyhow::Result<()> {
    let replace = || {
        let path = path.canonicalize()?;
        let permissions = fs::metadata(&path)?.permissions();
        if permissions.readonly() {
            return Err(io::ErrorKind::PermissionDenied.into());
        }
        let mut next = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(&path))?;
        next.write_all(bytes)?;
        next.as_file().set_permissions(permissions)?;
        next.persist(&path)?;
        io::Result::Ok(())
    };
    replace().with_context(|| format!("cannot write {}", name(path)))
}

/// Prints a new template, or writes it to a file that does not exist yet.
pub(super) fn emit(text: &str, output: Option<&Path>) -> anyhow::Result<()> {
    let Some(path) = output.filter(|path| *path != "-") else { return Ok(super::print(text)?) };
    let file = name(path);
    anyhow::ensure!(
        crate::seed::markdown::Form::of(&file) != Some(crate::seed::markdown::Form::Yaml),
        "a template with a guide is Markdown: end the name {file} in `.md`"
    );
    let written = File::create_new(path).and_then(|mut file| file.write_all(text.as_bytes()));
    let exists =
        written.as_ref().is_err_and(|error| error.kind() == std::io::ErrorKind::AlreadyExists);
    anyhow::ensure!(
        !exists,
        "{file} already exists, and is never overwritten; choose another name"
    );
    written.with_context(|| format!("cannot create {file}"))?;
    eprintln!("Wrote {file}. Edit it, then run `seedrack lint {file}`.");
    Ok(())
}
