//! Fingerprints the code that derives the catalogue from blobs, so that a build with other rules
//! or records derives it again, with no version number for anyone to forget.

use std::{
    fs,
    hash::{DefaultHasher, Hash, Hasher},
    io,
    path::Path,
};

/// `catalogue` and all that it uses, and the store that keeps what it derives.
const DERIVING_CODE: &[&str] =
    &["src/seed", "src/text", "src/template", "src/lint", "src/catalogue", "src/store"];

fn main() -> io::Result<()> {
    let mut hasher = DefaultHasher::new();
    // A library's update can change what is derived.
    for file in ["Cargo.toml", "Cargo.lock"].map(Path::new).into_iter().filter(|it| it.exists()) {
        println!("cargo::rerun-if-changed={}", file.display());
        fs::read(file)?.hash(&mut hasher);
    }
    for folder in DERIVING_CODE {
        println!("cargo::rerun-if-changed={folder}");
        hash_folder(Path::new(folder), &mut hasher)?;
    }
    println!("cargo::rustc-env=SEEDRACK_DERIVATION={:016x}", hasher.finish());
    Ok(())
}

fn hash_folder(folder: &Path, hasher: &mut DefaultHasher) -> io::Result<()> {
    let mut paths =
        fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    paths.sort();
    for path in paths {
        if path.is_dir() {
            hash_folder(&path, hasher)?;
        } else {
            fs::read(path)?.hash(hasher);
        }
    }
    Ok(())
}
