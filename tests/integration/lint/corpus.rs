//! Real services and real `server.json` files.

use std::{env, fs, path::PathBuf};

use seedrack::lint::{RuleId, Severity};

use super::{findings, seedrack};

fn files(variable: &str, folder: &str) -> Vec<PathBuf> {
    let folder = PathBuf::from(env::var_os(variable).unwrap()).join(folder);
    fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect()
}

#[test]
#[ignore = "needs a generated network of 1,030 real services in SEEDRACK_TEST_NETWORK"]
fn real_services_have_only_their_true_mistakes() {
    let files = files("SEEDRACK_TEST_NETWORK", "files");
    assert_eq!(files.len(), 1030);
    let all = files.iter().flat_map(|path| findings(&fs::read_to_string(path).unwrap()));
    let (errors, warnings): (Vec<_>, Vec<_>) =
        all.partition(|finding| finding.severity == Severity::Error);
    let mut errors: Vec<_> = errors.iter().map(|finding| finding.rule.into_str()).collect();
    errors.sort_unstable();
    assert_eq!(errors, ["insecure-url", "insecure-url", "invalid-url", "secret-in-url"]);
    assert!(
        warnings
            .iter()
            .all(|finding| matches!(finding.rule, RuleId::SseEndpoint | RuleId::UnfilledSample))
    );
}

#[test]
#[ignore = "needs published server.json files in SEEDRACK_TEST_CORPUS"]
fn real_servers_import_cleanly() {
    let mut imported = 0;
    for path in files("SEEDRACK_TEST_CORPUS", "server-json") {
        let output = seedrack(&["import", path.to_str().unwrap()], "");
        assert_eq!((output.code, findings(&output.stdout)), (0, vec![]), "{}", output.stderr);
        imported += 1;
    }
    assert_eq!(imported, 30);
}
