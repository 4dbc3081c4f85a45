//! The whole `seedrack lint` process, beside `ajv` checking the front matter against a small schema.

use std::{
    fs,
    process::{Command, Stdio},
};

use seedrack::seed::markdown::front_matter;
use serde_json::json;
use tempfile::TempDir;

use crate::{
    network::Texts,
    process::{beside_the_benchmark, seedrack, timed},
    report::{alone, beside, lacking, median, time},
};

pub(crate) fn run(texts: &Texts) -> anyhow::Result<()> {
    let folder = TempDir::new()?;
    let place = |name: &str| folder.path().join(name);
    fs::create_dir(place("md")).and_then(|()| fs::create_dir(place("yaml")))?;
    for (number, text) in texts.0.iter().enumerate() {
        fs::write(place(&format!("md/{number}.md")), text)?;
        fs::write(place(&format!("yaml/{number}.yaml")), front_matter(text).unwrap_or_default())?;
    }
    let schema = json!({
        "type": "object",
        "required": ["name", "executor", "auth"],
        "properties": {
            "executor": { "enum": ["mcp", "sql", "code"] },
            "auth": { "enum": ["oauth", "secret", "none"] },
            "mode": { "enum": ["read", "all"] },
        },
    });
    fs::write(place("schema.json"), schema.to_string())?;

    let repeat = |command: &mut Command, times| -> anyhow::Result<_> {
        command.current_dir(folder.path()).stderr(Stdio::null());
        Ok(median((0..times).map(|_| timed(command)).collect::<Result<_, _>>()?))
    };
    let empty = repeat(&mut Command::new("/usr/bin/true"), 51)?;
    alone("Start an empty process, which the next rows leave out", time(empty));
    let (ajv, all) =
        (beside_the_benchmark("node_modules/.bin/ajv"), format!("Lint {} files", texts.0.len()));
    for (work, ours, theirs) in
        [("Lint one file", "md/0.md", "yaml/0.yaml"), (&all, "md", "yaml/*.yaml")]
    {
        let ours = repeat(seedrack().args(["lint", ours]), 51)?.saturating_sub(empty);
        if ajv.exists() {
            let theirs = repeat(
                Command::new(&ajv).args(["validate", "-s", "schema.json", "-d", theirs]),
                11,
            )? - empty;
            beside(
                work,
                time(ours),
                format!("ajv-cli, {}", time(theirs)),
                theirs.div_duration_f64(ours),
            );
        } else {
            lacking(work, time(ours), "ajv-cli");
        }
    }
    Ok(())
}
