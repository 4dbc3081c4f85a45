//! A pinned URL a line, perhaps followed by the digest of the tools that were installed.

use std::ops::Range;

use crate::{
    catalogue::Install,
    seed::DocUrl,
    text::{Encoding, is_invisible},
};

pub(crate) struct PinsFile {
    text: String,
    encoding: Encoding,
    pub pins: Vec<PinLine>,
}

pub(crate) struct PinLine {
    /// From 1.
    pub number: usize,
    /// Or why the line is no pin, without quoting it.
    pub install: Result<Install, String>,
    pub(super) url: Range<usize>,
    pub(super) digest: Option<Range<usize>>,
}

impl PinsFile {
    pub(crate) fn read(bytes: &[u8]) -> Self {
        let (text, encoding) = Encoding::decode(bytes);
        let lines = crate::seed::markdown::without_lone_returns(&text);
        let lines = lines
            .split('\n')
            .scan(0, |start, line| Some((std::mem::replace(start, *start + line.len() + 1), line)));
        let pins =
            (1..).zip(lines).filter_map(|(number, (start, line))| read_line(number, start, line));
        Self { pins: pins.collect(), text, encoding }
    }

    /// The file with some words replaced, and every other byte as it was. `edits` are in order.
    pub(crate) fn edited(&self, edits: impl Iterator<Item = (Range<usize>, String)>) -> Vec<u8> {
        let (mut text, mut done) = (String::new(), 0);
        for (range, word) in edits {
            text.extend([&self.text[done..range.start], &word]);
            done = range.end;
        }
        self.encoding.encode(&(text + &self.text[done..]))
    }
}

/// `None` for a blank line or a comment.
fn read_line(number: usize, start: usize, line: &str) -> Option<PinLine> {
    let words = line.split('#').next()?.split(|c: char| c.is_whitespace() || c == '\u{feff}');
    let mut words =
        words.map(|word| word.trim_matches(is_invisible)).filter(|word| !word.is_empty());
    let (url, digest) = (words.next()?, words.next());
    let install = match url.parse::<DocUrl>() {
        Err(error) => Err(error.to_string()),
        Ok(DocUrl { version: None, .. }) => Err("it pins no version with `?v=`".to_owned()),
        Ok(_) if words.next().is_some() || digest.is_some_and(|word| word.contains("://")) => {
            Err("only a tools digest and a `#` comment may follow the URL".to_owned())
        }
        Ok(DocUrl { id, version }) => Ok(Install {
            id: Some(id.to_string()),
            version: version.map(|version| version.to_string()),
            tools: digest.map(str::to_ascii_lowercase),
        }),
    };
    let place = |word: &str| {
        let at = start + (word.as_ptr().addr() - line.as_ptr().addr());
        at..at + word.len()
    };
    Some(PinLine { number, install, url: place(url), digest: digest.map(place) })
}
