//! One commit of the index, opened for reading.

use std::{collections::HashMap, io, sync::Arc};

use tantivy::{
    InvertedIndexReader, SegmentReader, TantivyDocument,
    index::SegmentId,
    postings::TermInfo,
    schema::{IndexRecordOption, Value},
};

use super::{
    SearchError,
    index::Fields,
    listing::{Facet, Row},
    spelling::{Slip, Vocabulary},
    words::key,
};
use crate::seed::DocId;

/// Numbers for the facets' values, so that counting them is indexing an array.
#[derive(Clone, Default)]
pub(super) struct Labels {
    pub(super) values: Vec<(Facet, Arc<str>)>,
    numbers: HashMap<(Facet, String), u32>,
}

impl Labels {
    pub(super) fn find(&self, facet: Facet, value: &str) -> Option<u32> {
        self.numbers.get(&(facet, Facet::value(value))).copied()
    }

    /// Of a value's spellings the least is shown, so that the order of arrival does not matter.
    fn number(&mut self, facet: Facet, value: &str) -> u32 {
        let number = *self.numbers.entry((facet, Facet::value(value))).or_insert_with(|| {
            self.values.push((facet, value.into()));
            self.values.len() as u32 - 1
        });
        let (_, spelling) = &mut self.values[number as usize];
        if value < &**spelling {
            *spelling = value.into();
        }
        number
    }
}

pub(super) type LoadedRow = Row<[u32; Facet::ALL.len()]>;

/// The part of a segment that deletions do not change, read once.
struct Contents {
    rows: Vec<LoadedRow>,
    vocabulary: Vocabulary,
}

struct Segment {
    reader: SegmentReader,
    /// The number of its first document in the snapshot.
    base: u32,
    dictionaries: [Arc<InvertedIndexReader>; 3],
    contents: Arc<Contents>,
}

#[derive(Clone, Copy)]
pub(super) enum Dictionary {
    Words,
    Stems,
    Keys,
}

/// Searches see one commit throughout, whatever is written meanwhile.
#[derive(Default)]
pub struct Snapshot {
    segments: Vec<Segment>,
    pub(super) labels: Labels,
}

impl Contents {
    fn read(
        reader: &SegmentReader,
        fields: &Fields,
        labels: &mut Labels,
    ) -> Result<Self, SearchError> {
        let mut rows = Vec::with_capacity(reader.max_doc() as usize);
        for document in reader.get_store_reader(1)?.iter::<TantivyDocument>(None) {
            let document = document?;
            let json = document.get_first(fields.row).and_then(|row| row.as_str());
            let row: Row<[String; Facet::ALL.len()]> =
                serde_json::from_str(json.unwrap_or_default())?;
            rows.push(Row {
                facets: Facet::ALL.map(|facet| labels.number(facet, &row.facets[facet as usize])),
                id: row.id,
                name: row.name,
                deprecated: row.deprecated,
                standing: row.standing,
                first_seen: row.first_seen,
                updated: row.updated,
                stamp: row.stamp,
            });
        }
        let mut vocabulary = Vocabulary::new();
        let words = reader.inverted_index(fields.words)?;
        let mut words = words.terms().stream()?;
        while let Some((word, _)) = words.next() {
            vocabulary.add(&String::from_utf8_lossy(word));
        }
        Ok(Self { rows, vocabulary })
    }
}

impl Segment {
    fn postings(
        &self,
        dictionary: Dictionary,
        term: &TermInfo,
        mut each: impl FnMut(u32, u32),
    ) -> io::Result<()> {
        let dictionary = &self.dictionaries[dictionary as usize];
        let mut block =
            dictionary.read_block_postings_from_terminfo(term, IndexRecordOption::WithFreqs)?;
        let alive = self.reader.alive_bitset();
        while !block.docs().is_empty() {
            for (&doc, &impact) in block.docs().iter().zip(block.freqs()) {
                if alive.is_none_or(|alive| alive.is_alive(doc)) {
                    each(self.base + doc, impact);
                }
            }
            block.advance();
        }
        Ok(())
    }
}

impl Snapshot {
    /// The snapshot of `readers`, sharing what this one has already read of them.
    pub(super) fn advanced(
        &self,
        readers: &[SegmentReader],
        fields: &Fields,
    ) -> Result<Self, SearchError> {
        let known: HashMap<SegmentId, &Arc<Contents>> = (self.segments.iter())
            .map(|segment| (segment.reader.segment_id(), &segment.contents))
            .collect();
        let mut next = Self { segments: Vec::new(), labels: self.labels.clone() };
        for reader in readers {
            let contents = match known.get(&reader.segment_id()) {
                Some(&contents) => Arc::clone(contents),
                None => Arc::new(Contents::read(reader, fields, &mut next.labels)?),
            };
            next.segments.push(Segment {
                reader: reader.clone(),
                base: next.slots() as u32,
                dictionaries: [
                    reader.inverted_index(fields.words)?,
                    reader.inverted_index(fields.stems)?,
                    reader.inverted_index(fields.keys)?,
                ],
                contents,
            });
        }
        Ok(next)
    }

    /// How many document numbers there are, deleted documents' included.
    pub(super) fn slots(&self) -> usize {
        self.segments.iter().map(|segment| segment.contents.rows.len()).sum()
    }

    pub(super) fn count(&self) -> u32 {
        self.segments.iter().map(|segment| segment.reader.num_docs()).sum()
    }

    pub(super) fn row(&self, doc: u32) -> &LoadedRow {
        let segment = &self.segments[self.segments.partition_point(|s| s.base <= doc) - 1];
        &segment.contents.rows[(doc - segment.base) as usize]
    }

    pub(super) fn rows(&self) -> impl Iterator<Item = &LoadedRow> {
        self.segments.iter().flat_map(|segment| {
            segment.reader.doc_ids_alive().map(|doc| &segment.contents.rows[doc as usize])
        })
    }

    pub(super) fn stamps(&self) -> HashMap<DocId, u64> {
        self.rows().map(|row| (row.id.clone(), row.stamp)).collect()
    }

    /// The templates with this name or one that could be taken for it, the first seen first.
    pub fn namesakes(&self, name: &str) -> Result<Vec<&DocId>, SearchError> {
        let mut rows = Vec::new();
        self.exact(Dictionary::Keys, &key::looks(name), |doc, _| rows.push(self.row(doc)))?;
        rows.sort_unstable_by_key(|row| (row.first_seen, &row.id));
        Ok(rows.into_iter().map(|row| &row.id).collect())
    }

    /// Calls `each` with every document that has `term`, and the term's impact there.
    pub(super) fn exact(
        &self,
        dictionary: Dictionary,
        term: &str,
        mut each: impl FnMut(u32, u32),
    ) -> io::Result<()> {
        for segment in &self.segments {
            if let Some(term) = segment.dictionaries[dictionary as usize].terms().get(term)? {
                segment.postings(dictionary, &term, &mut each)?;
            }
        }
        Ok(())
    }

    /// Like `exact` for each longer term that starts with `prefix`, whose length comes last.
    pub(super) fn completions(
        &self,
        dictionary: Dictionary,
        prefix: &str,
        mut each: impl FnMut(u32, u32, usize),
    ) -> io::Result<()> {
        let end = [prefix.as_bytes(), &[0xff]].concat();
        for segment in &self.segments {
            let terms = segment.dictionaries[dictionary as usize].terms();
            let mut terms = terms.range().gt(prefix).lt(&end).into_stream()?;
            while let Some((text, term)) = terms.next() {
                segment.postings(dictionary, term, |doc, impact| each(doc, impact, text.len()))?;
            }
        }
        Ok(())
    }

    /// The words that `typed` may be a slip for, each with its likelihood.
    pub(super) fn corrections(&self, typed: &str, slip: Slip) -> Vec<(&str, f32)> {
        let mut words = Vec::new();
        for segment in &self.segments {
            segment.contents.vocabulary.candidates(typed, slip, &mut words);
        }
        words.sort_unstable();
        words.dedup();
        let rated = words.into_iter().map(|word| (word, slip.likelihood(typed, word)));
        rated.filter(|&(_, likelihood)| likelihood > 0.0).collect()
    }
}
