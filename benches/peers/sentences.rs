//! Search by sentence, beside ONNX Runtime with the same model.

use std::{fs, path::Path, process::Command};

use seedrack::{search::ModelSource, template::Template};

use crate::{
    load::wrk,
    network::Network,
    process::{Server, beside_the_benchmark},
    report::{beside, lacking, time},
};

/// `file` has a request on each line.
pub(crate) fn run(network: &Network, server: &Server, file: Option<&Path>) -> anyhow::Result<()> {
    let made_up = network.templates.iter().take(1_000).map(|template| {
        format!("Can you help me with {}\n", Template::read(&template.newest).summary)
    });
    let text = file.map_or_else(|| Ok(made_up.collect()), fs::read_to_string)?;
    let path = |line: &str| {
        let query: String = url::form_urlencoded::byte_serialize(line.as_bytes()).collect();
        format!("/api/v1/templates?limit=20&q={query}")
    };
    let load = wrk(&server.url, &text.lines().map(path).collect::<Vec<_>>())?;
    let (work, ours) =
        ("Search by sentence", format!("{:.0}/s, p99 {}", load.rate, time(load.p99)));

    let list = tempfile::NamedTempFile::new()?;
    fs::write(&list, text)?;
    let peer = |folder| {
        let mut python = Command::new("python3");
        python.arg(beside_the_benchmark("sentences.py")).arg(folder);
        let output =
            python.arg(network.templates.len().to_string()).arg(list.path()).output().ok()?;
        String::from_utf8(output.stdout).ok()?.trim().parse::<f64>().ok()
    };
    match ModelSource::cached() {
        ModelSource::Folder(folder) if let Some(rate) = peer(folder.clone()) => {
            beside(work, ours, format!("ONNX Runtime and NumPy, {rate:.0}/s"), load.rate / rate);
        }
        _ => lacking(work, ours, "ONNX Runtime for Python"),
    }
    Ok(())
}
