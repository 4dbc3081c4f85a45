//! Any text as a link, which must read back as it is written, and as a template's `service.url`.
#![no_main]

use libfuzzer_sys::fuzz_target;
use seedrack::{
    lint,
    seed::{DocId, DocUrl, Document, Value},
};

const SPACE: &str = "hm://z6MkqqiSjqcT9NasDUXiymyB8kpgz6h3CNQaghGAoXsaYJ2f";

fuzz_target!(|text: &str| {
    for link in [text.to_owned(), format!("{SPACE}{text}")] {
        if let Ok(id) = link.parse::<DocId>() {
            assert_eq!(id.to_string(), link);
            assert_eq!(id.web_path().parse().map(|url: DocUrl| url.id), Ok(id));
        }
        if let Ok(DocUrl { id, .. }) = link.parse() {
            assert_eq!(id.to_string().parse(), Ok(id));
        }
    }
    let map = |key: &str, value: &str| Value::Map([(key.to_owned(), value.into())].into());
    let metadata = [
        ("executor", "mcp".into()),
        ("service", map("url", text)),
        ("params", map("a", "A param")),
    ];
    let metadata = metadata.map(|(key, value)| (key.to_owned(), value)).into();
    lint::check(&Document { metadata, content: Vec::new() });
});
