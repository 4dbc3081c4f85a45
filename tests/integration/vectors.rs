//! Cases whose expected values come from Seed's own Go implementation.

use std::collections::HashMap;

use base64::{Engine, prelude::BASE64_STANDARD};
use seedrack::seed::{
    Blob, BlobSet, DocId, PathState, Principal, ReplayError, Replayer, Resolution, SigningKey,
    Timestamp, Version,
};
use serde::Deserialize;
use serde_json::{Value as Json, json};

#[derive(Deserialize)]
pub(crate) struct Vectors {
    pub(crate) blobs: HashMap<String, String>,
    pub(crate) cases: Vec<Json>,
    #[serde(default)]
    keys: Vec<Json>,
    #[serde(default)]
    signatures: Vec<Json>,
}

impl Vectors {
    pub(crate) fn load(name: &str) -> Self {
        Self::at(&format!("{}/tests/data/{name}.json", env!("CARGO_MANIFEST_DIR")))
    }

    fn at(path: &str) -> Self {
        serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap()
    }

    pub(crate) fn bytes(&self, cid: &str) -> Vec<u8> {
        BASE64_STANDARD.decode(&self.blobs[cid]).unwrap()
    }

    pub(crate) fn verify(&self, cid: &str) -> anyhow::Result<Blob> {
        Ok(Blob::verify(cid.parse()?, self.bytes(cid).into())?)
    }
}

pub(crate) fn text(value: &Json) -> &str {
    value.as_str().unwrap()
}

pub(crate) fn texts(value: &Json) -> impl Iterator<Item = &str> {
    value.as_array().unwrap().iter().map(text)
}

/// Seed shows every number as a double.
fn with_doubles(value: &Json) -> Json {
    match value {
        Json::Number(number) => json!(number.as_f64()),
        Json::Array(items) => items.iter().map(with_doubles).collect(),
        Json::Object(map) => {
            map.iter().map(|(key, item)| (key.clone(), with_doubles(item))).collect()
        }
        other => other.clone(),
    }
}

fn replay(blobs: &BlobSet, version: &Version) -> Result<Json, ReplayError> {
    let mut replayer = Replayer::new(blobs, Timestamp::now());
    let replayed = replayer.replay(version)?;
    let mut authors: Vec<String> = replayed.authors.iter().map(Principal::to_string).collect();
    authors.sort();
    let mut shown = json!(replayed.document);
    shown["version"] = json!(replayed.version);
    shown["authors"] = json!(authors);
    let detached = replayer.detached()?;
    if !detached.is_empty() {
        shown["detached"] = json!(detached);
    }
    Ok(with_doubles(&shown))
}

fn check_blobs(vectors: &Vectors) {
    for case in &vectors.cases {
        let (name, result) = (&case["name"], vectors.verify(text(&case["cid"])));
        let valid = case["valid"] == true || case["advice"] == "accept";
        assert_eq!(result.is_ok(), valid, "{name}: {result:?}");
        if let (Ok(blob), true) = (result, case["valid"] == true) {
            assert_eq!(blob.type_name(), case["type"], "{name}");
            assert_eq!(blob.signer().to_string(), case["signer"], "{name}");
            if let Blob::Comment(comment) = blob {
                assert_eq!(comment.id.to_string(), case["commentId"], "{name}");
            }
        }
    }
}

#[test]
fn single_blobs() {
    let vectors = Vectors::load("blobs");
    assert_eq!(vectors.cases.len(), 128);
    check_blobs(&vectors);
    for key in &vectors.keys {
        let principal: Principal = text(&key["principal"]).parse().unwrap();
        assert_eq!(principal.actor().to_string(), key["actor"]);
    }
}

#[test]
#[ignore = "needs Seed's upstream-blobs.json in SEEDRACK_TEST_UPSTREAM_BLOBS"]
fn blobs_from_seeds_production_network() {
    let vectors = Vectors::at(&std::env::var("SEEDRACK_TEST_UPSTREAM_BLOBS").unwrap());
    check_blobs(&vectors);
    let [case] = &vectors.signatures[..] else { panic!("expected one browser signature") };
    let bytes = |field: &str| BASE64_STANDARD.decode(text(&case[field])).unwrap();
    let signer: Principal = text(&case["principal"]).parse().unwrap();
    assert!(signer.signed(&bytes("message"), &bytes("signature").try_into().unwrap()));
}

#[test]
fn histories() {
    let vectors = Vectors::load("replay");
    assert_eq!(vectors.cases.len(), 190);
    let blobs: BlobSet = vectors.blobs.keys().filter_map(|cid| vectors.verify(cid).ok()).collect();
    for case in &vectors.cases {
        let version =
            Version::new(texts(&case["heads"]).map(|head| head.parse().unwrap())).unwrap();
        let (name, result) = (&case["name"], replay(&blobs, &version));
        if case.get("expect").is_some() {
            assert_eq!(result, Ok(with_doubles(&case["expect"])), "{name}");
        } else if case.get("anyOf").is_some() {
            assert_eq!(result, Err(ReplayError::Ambiguous), "{name}");
        } else {
            assert!(result.is_err(), "{name}");
        }
    }
}

#[test]
fn replaying_step_by_step_equals_replaying_from_the_start() {
    let vectors = Vectors::load("replay");
    let blobs: BlobSet = vectors.blobs.keys().filter_map(|cid| vectors.verify(cid).ok()).collect();
    for case in &vectors.cases {
        let mut history: Vec<_> =
            blobs.ancestry(texts(&case["heads"]).map(|head| head.parse().unwrap())).collect();
        history.sort_by_key(|cid| blobs.change(cid).map(|change| change.ts()));
        let mut stepping = Replayer::new(&blobs, Timestamp::now());
        for version in history.into_iter().map(Version::from) {
            let afresh = Replayer::new(&blobs, Timestamp::now()).replay(&version);
            assert_eq!(stepping.replay(&version), afresh, "{}", case["name"]);
        }
    }
}

#[test]
fn addresses() {
    let vectors = Vectors::load("authority");
    assert_eq!(vectors.cases.len(), 51);
    for case in &vectors.cases {
        let blobs: BlobSet =
            texts(&case["blobs"]).filter_map(|cid| vectors.verify(cid).ok()).collect();
        let id: DocId = text(&case["id"]).parse().unwrap();
        let resolution = Resolution::of(&id, &blobs);
        let document = |version: &Version, place: usize| {
            let mut shown = replay(&blobs, version).unwrap();
            shown["outcome"] = json!("document");
            shown["generation"] = json!(resolution.releases[place].by.generation);
            shown
        };
        let pin: Option<Version> = case.get("version").map(|pin| text(pin).parse().unwrap());
        let outcome = match (&pin, &resolution.state) {
            (Some(pin), _) => match resolution.first_containing(pin, &blobs) {
                Some(place) => document(pin, place),
                None => json!({"outcome": "unauthorized"}),
            },
            (None, PathState::Document) => {
                let place = resolution.releases.len() - 1;
                document(&resolution.releases[place].version, place)
            }
            (None, PathState::Redirect(to)) => {
                json!({"outcome": "redirect", "target": to.target, "republish": to.republish})
            }
            (None, PathState::Deleted) => json!({"outcome": "deleted"}),
            (None, PathState::Private) => json!({"outcome": "private"}),
            (None, PathState::NotFound) if resolution.unauthorized.is_empty() => {
                json!({"outcome": "not-found"})
            }
            (None, PathState::NotFound) => json!({"outcome": "unauthorized"}),
        };
        assert_eq!(with_doubles(&outcome), with_doubles(&case["expect"]), "{}", case["name"]);
    }
}

#[test]
fn a_mnemonic_gives_the_account_that_seed_gives() {
    let key = SigningKey::from_mnemonic(&format!("{}about", "abandon ".repeat(11))).unwrap();
    assert_eq!(key.principal().to_string(), "z6MkqqiSjqcT9NasDUXiymyB8kpgz6h3CNQaghGAoXsaYJ2f");
    let error = SigningKey::from_mnemonic(&format!("{}zebraa", "abandon ".repeat(11))).unwrap_err();
    assert!(!error.to_string().contains("zebraa"));
}
