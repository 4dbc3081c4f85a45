//! The rules of `docs/architecture.md` that the compiler cannot check.

use std::{collections::BTreeSet, fs, path::Path};

use regex::Regex;

/// In the order in which they may use each other.
const MODULES: [&str; 17] = [
    "seed",
    "text",
    "template",
    "lint",
    "mcp",
    "catalogue",
    "net",
    "author",
    "installer",
    "store",
    "crawl",
    "probe",
    "search",
    "web",
    "server",
    "demo",
    "cli",
];

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// The other top-level modules that one names.
fn used_by(module: &str) -> BTreeSet<&'static str> {
    let paths = Regex::new(r"crate::(\w+|\{[^;]*;)").unwrap();
    let files = ignore::Walk::new(root().join("src").join(module));
    let code: String =
        files.filter_map(|file| fs::read_to_string(file.unwrap().path()).ok()).collect();
    let heads = paths.captures_iter(&code).flat_map(|path| {
        let mut depth = 0;
        let outer = path[1].replace(
            |c| {
                depth += i32::from(c == '{') - i32::from(c == '}');
                depth > 1
            },
            "",
        );
        Vec::from_iter(
            outer
                .split(',')
                .map(|it| it.trim_matches(['{', ' ', '\n']).split("::").next().unwrap().to_owned()),
        )
    });
    let heads: BTreeSet<String> = heads.collect();
    MODULES.into_iter().filter(|other| *other != module && heads.contains(*other)).collect()
}

#[test]
fn a_module_uses_only_those_above_it() {
    assert!(used_by("crawl").contains("store"));
    for (place, module) in MODULES.into_iter().enumerate() {
        let below =
            Vec::from_iter(used_by(module).into_iter().filter(|it| !MODULES[..place].contains(it)));
        assert_eq!(below, [""; 0], "{module}");
    }
}

#[test]
fn the_fingerprint_covers_every_folder_that_derives() {
    let (script, mut pending) =
        (fs::read_to_string(root().join("build.rs")).unwrap(), vec!["catalogue"]);
    let mut deriving = BTreeSet::from(["store"]);
    while let Some(module) = pending.pop() {
        if deriving.insert(module) {
            pending.extend(used_by(module));
        }
    }
    assert!(deriving.contains("seed"));
    for module in deriving {
        assert!(
            script.contains(&format!("\"src/{module}\"")),
            "build.rs does not fingerprint src/{module}"
        );
    }
}
