//! Branching histories of colliding ops. Replaying versions one after another must give what
//! replaying each alone gives.
#![no_main]

use ipld_core::{ipld, ipld::Ipld};
use libfuzzer_sys::{
    arbitrary::{Result, Unstructured},
    fuzz_target,
};
use seedrack::seed::{BlobSet, Cid, Replayer, Timestamp, Version};
use seedrack_fuzz::sign;

const NAMES: [&str; 5] = ["a", "b", "c", "d", "e"];

fuzz_target!(|bytes: &[u8]| {
    let mut input = Unstructured::new(bytes);
    let (mut blobs, mut cids) = (BlobSet::default(), Vec::new());
    while !input.is_empty() && cids.len() < 12 {
        let Ok((Ipld::Map(fields), signer)) = change(&mut input, &cids, &blobs) else { break };
        if let Some(blob) = sign(fields, signer) {
            cids.push(blob.cid());
            blobs.insert(blob);
        }
    }
    let replayer = || Replayer::new(&blobs, Timestamp(1_000));
    let mut reused = replayer();
    let merges = cids.windows(2).filter_map(|pair| Version::new(pair.to_vec()).ok());
    for version in cids.iter().map(|cid| Version::from(*cid)).chain(merges) {
        assert_eq!(reused.replay(&version).ok(), replayer().replay(&version).ok());
    }
});

fn change(input: &mut Unstructured, earlier: &[Cid], blobs: &BlobSet) -> Result<(Ipld, bool)> {
    let link = |cid: &Cid| Ipld::Link((*cid).into());
    let ops =
        (0..input.int_in_range(1..=4)?).map(|_| op(input, blobs)).collect::<Result<Vec<_>>>()?;
    let Some(genesis) = earlier.first() else {
        return Ok((ipld!({ "type": "Change", "ts": 1, "body": { "ops": ops } }), false));
    };
    let mut deps = vec![*input.choose(earlier)?, *input.choose(earlier)?];
    deps.sort();
    deps.dedup();
    let latest = deps.iter().filter_map(|dep| Some(blobs.change(dep)?.ts().0)).max().unwrap_or(0);
    let ts = latest + input.int_in_range(1..=2)?;
    let change = ipld!({
        "type": "Change",
        "ts": ts,
        "depth": ts,
        "genesis": link(genesis),
        "deps": deps.iter().map(link).collect::<Vec<_>>(),
        "body": { "ops": ops },
    });
    Ok((change, input.arbitrary()?))
}

fn op(input: &mut Unstructured, blobs: &BlobSet) -> Result<Ipld> {
    let count = input.int_in_range(1..=3)?;
    let names = (0..count).map(|_| input.choose(&NAMES).map(|name| Ipld::from(*name)));
    let names = names.collect::<Result<Vec<_>>>()?;
    let (name, number) = (*input.choose(&NAMES)?, input.int_in_range(1..=6u8)?);
    let actor = blobs.iter().map(|blob| blob.signer().actor()).min().unwrap_or(0);
    Ok(match input.int_in_range(0..=8)? {
        0 => ipld!({ "type": "SetAttributes", "attrs": [{ "key": names, "value": number }] }),
        1 => {
            ipld!({ "type": "SetAttributes", "attrs": [{ "key": names, "value": { "a": name } }] })
        }
        2 => ipld!({ "type": "SetAttributes", "attrs": [{ "key": names, "value": null }] }),
        3 => ipld!({ "type": "ReplaceBlock", "block": { "id": name, "text": number.to_string() } }),
        4 => ipld!({ "type": "DeleteBlocks", "blocks": names }),
        5 => ipld!({ "type": "MoveBlocks", "blocks": names }),
        6 => ipld!({ "type": "MoveBlocks", "blocks": names, "parent": name }),
        7 => ipld!({ "type": "MoveBlocks", "blocks": names, "ref": [number - 1] }),
        _ => ipld!({ "type": "MoveBlocks", "blocks": names, "ref": [number, count - 1, actor] }),
    })
}
