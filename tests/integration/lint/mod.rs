//! The linter, through its library and its commands.

mod commands;
mod corpus;
mod files;
mod import;
mod instructions;
mod limits;
mod markdown;
mod masking;
mod properties;
mod publish;
mod reports;
mod rules;

use std::{
    io::Write,
    path::Path,
    process::{Command, Stdio},
};

use seedrack::{
    lint::{Finding, check_source},
    seed::{
        Document,
        markdown::{Form, parse},
    },
};

const GUIDE: &str = "Look a record up before you quote it.\n";

/// A clean `mcp` template, in which `keys` replace or join the usual ones.
pub(crate) fn template(keys: &str, guide: &str) -> String {
    let usual = [
        "name: Acme",
        "executor: mcp",
        "service:\n  url: https://mcp.acme.example/mcp",
        "auth: oauth",
    ];
    let is_replaced =
        |entry: &&str| keys.lines().any(|line| line.split(':').next() == entry.split(':').next());
    let lines: Vec<&str> =
        usual.into_iter().filter(|entry| !is_replaced(entry)).chain(keys.lines()).collect();
    format!("---\n{}\n---\n{guide}", lines.join("\n"))
}

fn keys(keys: &str) -> String {
    template(keys, GUIDE)
}

fn guide(guide: &str) -> String {
    template("", guide)
}

fn url(url: &str, params: &[&str]) -> String {
    let params: String = params.iter().map(|name| format!("\n  {name}: Ask your admin")).collect();
    keys(&format!(
        "service:\n  url: '{url}'{}{params}",
        if params.is_empty() { "" } else { "\nparams:" }
    ))
}

fn code(source: &str) -> String {
    let keys = "executor: code\nservice:\n  url: https://api.acme.example\nauth: secret";
    template(keys, &format!("Lists orders.\n\n```ts\n{source}\n```\n"))
}

/// Put together here, so that no scanner takes this repository for a leak.
fn token(prefix: &str, length: usize) -> String {
    prefix.chars().chain("a8Kq3ZxT7mWb2LpR9vNc4HdY6sGf1JeU5".chars().cycle().take(length)).collect()
}

pub(crate) fn document(text: &str) -> Document {
    parse(text, Form::Markdown).unwrap().into_document()
}

fn findings(text: &str) -> Vec<Finding> {
    check_source("t.md", text).findings
}

fn rules(text: &str) -> Vec<&'static str> {
    findings(text).iter().map(|finding| finding.rule.into_str()).collect()
}

pub(crate) struct Output {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

pub(crate) fn command(folder: &Path, arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_seedrack"));
    command
        .current_dir(folder)
        .args(arguments)
        .env("XDG_CONFIG_HOME", folder.join("config"))
        .env_remove("SEEDRACK_SERVER")
        .env_remove("SEEDRACK_WEBHOOK")
        .env_remove("SEED_CLI_KEYFILE")
        .env_remove("SEED_CLI_MNEMONIC")
        .env_remove("SEEDRACK_GATEWAY");
    command
}

pub(crate) fn finish(command: &mut Command, input: &str) -> Output {
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    // A command that refuses its arguments reads nothing.
    let _ = child.stdin.take().unwrap().write_all(input.as_bytes());
    let output = child.wait_with_output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Output {
        code: output.status.code().unwrap(),
        stdout: text(output.stdout),
        stderr: text(output.stderr),
    }
}

pub(crate) fn seedrack(arguments: &[&str], input: &str) -> Output {
    finish(&mut command(Path::new("."), arguments), input)
}
