//! Stores tools as if endpoints had listed them, since the templates name no server that may be probed.

use std::{collections::HashMap, path::Path};

use seedrack::{
    catalogue::{ObservedTools, Probe, ProbeOutcome, ToolList, ToolsDigest, compare_tools},
    seed::{DocId, Timestamp},
    store::{Database, NewTools, Store},
    template::Template,
};
use serde_json::{json, value::to_raw_value};

use crate::network::Published;

fn list(count: usize) -> anyhow::Result<ToolList> {
    let tool = |number| {
        to_raw_value(&json!({
            "name": format!("find_records_{number}"),
            "description": "Finds the records that match a filter, newest first.",
            "inputSchema": { "type": "object", "properties": { "filter": { "type": "string" } } },
        }))
    };
    Ok(ToolList::new("", &(0..count).map(tool).collect::<Result<Vec<_>, _>>()?)?)
}

/// Each endpoint lists one tool fewer than `count`, and then `count`. Gives both digests.
pub(crate) async fn observe(
    templates: &[&Published],
    count: usize,
    data: &Path,
) -> anyhow::Result<[ToolsDigest; 2]> {
    let mut endpoints: HashMap<String, Vec<DocId>> = HashMap::new();
    for Published { id, newest, .. } in templates {
        if let Some(service) = Template::read(newest).service {
            endpoints.entry(service.url).or_default().push(id.clone());
        }
    }
    let (old, new) = (list(count - 1)?, list(count)?);
    let store = Store::open(&Database::File(data.join("seedrack.db"))).await?;
    for (url, ids) in &endpoints {
        for (before, list) in [(None, &old), (Some(&old), &new)] {
            let (json, digest, now) = (serde_json::to_string(list)?, list.digest, Timestamp::now());
            let mut probe = Probe::new(url.clone(), ProbeOutcome::Reachable, None, now);
            probe.tools = Some(Box::new(ObservedTools {
                digest,
                previous: before.map(|before| before.digest),
                count: list.tools.len(),
                bytes: json.len(),
                since: now,
                observed: now,
            }));
            let difference = before.map(|before| compare_tools(before, list));
            store.record_endpoint(ids, &probe, Some(NewTools { digest, json, difference })).await?;
        }
    }
    store.close().await;
    Ok([old.digest, new.digest])
}
