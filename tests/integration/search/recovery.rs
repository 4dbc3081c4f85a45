//! An index is resumed only when it can be trusted.

use std::{fs, path::Path};

use seedrack::search::{IndexFolder, SearchError};
use tempfile::TempDir;

use super::{first_ten, listing};

/// The number of hits in an index of one template, once reopened.
fn reopened(damage: impl Fn(&Path), source: &str) -> usize {
    let path = TempDir::new().unwrap();
    let folder = IndexFolder::lock(path.path()).unwrap();
    let mut index = folder.open("one".into()).unwrap();
    index.put(&listing(1, "Ledger", "a.example", "")).unwrap();
    index.commit().unwrap();
    drop(index);
    fs::read_dir(path.path()).unwrap().for_each(|entry| damage(&entry.unwrap().path()));
    let index = folder.open(source.into()).unwrap();
    index.snapshot().search(&first_ten("ledger")).unwrap().total
}

#[test]
fn a_sound_index_is_resumed() {
    assert_eq!(reopened(|_| {}, "one"), 1);
}

#[test]
fn an_index_of_another_store_starts_again() {
    assert_eq!(reopened(|_| {}, "another"), 0);
}

#[test]
fn an_index_with_a_lost_truncated_or_altered_file_starts_again() {
    let damages: [fn(&Path, Vec<u8>); 4] = [
        |path, _| fs::remove_file(path).unwrap(),
        |path, _| fs::write(path, []).unwrap(),
        |path, bytes| fs::write(path, &bytes[..bytes.len() / 2]).unwrap(),
        |path, bytes| fs::write(path, [&[!bytes[0]], &bytes[1..]].concat()).unwrap(),
    ];
    for ending in ["meta.json", ".idx", ".term", ".store"] {
        for damage in damages {
            let damage = |path: &Path| {
                if path.to_string_lossy().ends_with(ending) {
                    damage(path, fs::read(path).unwrap());
                }
            };
            assert_eq!(reopened(damage, "one"), 0, "{ending}");
        }
    }
}

#[test]
fn a_second_user_of_the_folder_is_told_what_to_do() {
    let path = TempDir::new().unwrap();
    let _first = IndexFolder::lock(path.path()).unwrap();
    let error = IndexFolder::lock(path.path()).err().unwrap();
    assert!(matches!(error, SearchError::InUse(_)));
    assert!(error.to_string().contains("--data"));
}
