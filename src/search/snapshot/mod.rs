//! One commit of the index, opened for reading.

mod standings;

use std::{
    collections::HashMap,
    io,
    sync::{
        Arc,
        atomic::{AtomicU32, Ordering::Relaxed},
    },
};

use tantivy::{
    InvertedIndexReader, SegmentReader, TantivyDocument,
    index::SegmentId,
    postings::TermInfo,
    schema::{IndexRecordOption, Value},
};

use self::standings::Standings;
use super::{
    SearchError,
    groups::Groups,
    listing::{Facet, Facets, Gist, Record},
    order::Sort,
    schema::IndexFields,
    spelling::{Typo, Vocabulary},
    words::key,
};
use crate::seed::DocId;

const MAX_SUBSTRING_BYTES: usize = 256;

/// Numbers for the facets' values, so that counting them is indexing an array.
#[derive(Clone, Default)]
pub(super) struct FacetValues {
    pub(super) values: Vec<(Facet, Arc<str>)>,
    numbers: HashMap<(Facet, String), u32>,
}

impl FacetValues {
    pub(super) fn find(&self, facet: Facet, value: &str) -> Option<u32> {
        self.numbers.get(&(facet, Facet::value(value))).copied()
    }

    /// Of a value's spellings the least is shown, so that the order of arrival does not matter.
    /// Snapshots share the values until one is new.
    fn number(self: &mut Arc<Self>, facet: Facet, value: &str) -> u32 {
        let is_least = |number: &u32| *self.values[*number as usize].1 <= *value;
        self.find(facet, value)
            .filter(is_least)
            .unwrap_or_else(|| Arc::make_mut(self).add(facet, value))
    }

    fn add(&mut self, facet: Facet, value: &str) -> u32 {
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

/// The part of a segment that deletions do not change, read once.
struct Contents {
    /// No other segment has it.
    serial: u32,
    records: Vec<Record>,
    gists: Vec<Gist>,
    groups: Groups,
    vocabulary: Vocabulary,
}

struct Segment {
    reader: SegmentReader,
    /// The number of its first document in the snapshot.
    base: u32,
    dictionaries: [Arc<InvertedIndexReader>; 4],
    contents: Arc<Contents>,
    /// Of `contents.groups`, without deleted documents.
    group_sizes: Arc<[u32]>,
    standings: Arc<Standings>,
}

#[derive(Clone, Copy)]
pub(super) enum Dictionary {
    Words,
    Stems,
    Keys,
    Ids,
}

/// Searches see one commit throughout, whatever is written meanwhile.
#[derive(Default)]
pub struct IndexSnapshot {
    segments: Vec<Segment>,
    pub(super) facet_values: Arc<FacetValues>,
}

impl Contents {
    fn read(
        reader: &SegmentReader,
        fields: &IndexFields,
        facet_values: &mut Arc<FacetValues>,
    ) -> Result<Self, SearchError> {
        let mut records = Vec::with_capacity(reader.max_doc() as usize);
        for document in reader.get_store_reader(1)?.iter::<TantivyDocument>(None) {
            let document = document?;
            let json = document.get_first(fields.record).and_then(|record| record.as_str());
            let (record, values): (Record, [String; Facet::ALL.len()]) =
                serde_json::from_str(json.unwrap_or_default())?;
            let facets =
                Facet::ALL.map(|facet| facet_values.number(facet, &values[facet as usize]));
            records.push(Record { facets, ..record });
        }
        let mut vocabulary = Vocabulary::new();
        let words = reader.inverted_index(fields.words)?;
        let mut words = words.terms().stream()?;
        while let Some((word, _)) = words.next() {
            vocabulary.add(&String::from_utf8_lossy(word));
        }
        static SERIALS: AtomicU32 = AtomicU32::new(0);
        let groups = Groups::of(&records);
        Ok(Self {
            serial: SERIALS.fetch_add(1, Relaxed),
            gists: records.iter().map(|record| groups.gist(record)).collect(),
            groups,
            records,
            vocabulary,
        })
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

impl IndexSnapshot {
    /// The snapshot of `readers`, sharing what this one has already read of them.
    pub(super) fn advanced(
        &self,
        readers: &[SegmentReader],
        fields: &IndexFields,
    ) -> Result<Self, SearchError> {
        let known: HashMap<SegmentId, &Segment> =
            (self.segments.iter()).map(|segment| (segment.reader.segment_id(), segment)).collect();
        let mut next = Self { segments: Vec::new(), facet_values: self.facet_values.clone() };
        for reader in readers {
            let known = known.get(&reader.segment_id());
            let contents = match known {
                Some(segment) => Arc::clone(&segment.contents),
                None => Arc::new(Contents::read(reader, fields, &mut next.facet_values)?),
            };
            let group_sizes = match known.filter(|old| old.reader.num_docs() == reader.num_docs()) {
                Some(segment) => Arc::clone(&segment.group_sizes),
                None => {
                    let deleted = (0..reader.max_doc()).filter(|&doc| reader.is_deleted(doc));
                    contents
                        .groups
                        .sizes_without(deleted.map(|doc| &contents.gists[doc as usize]))
                        .into()
                }
            };
            let standings = known.map_or_else(
                || Standings::new(contents.records.len()).into(),
                |old| Arc::clone(&old.standings),
            );
            next.segments.push(Segment {
                standings,
                reader: reader.clone(),
                base: next.doc_numbers() as u32,
                dictionaries: [
                    reader.inverted_index(fields.words)?,
                    reader.inverted_index(fields.stems)?,
                    reader.inverted_index(fields.keys)?,
                    reader.inverted_index(fields.id)?,
                ],
                contents,
                group_sizes,
            });
        }
        next.judge_changes_since(self)?;
        Ok(next)
    }

    /// How many document numbers there are, deleted documents' included.
    pub(super) fn doc_numbers(&self) -> usize {
        self.segments.iter().map(|segment| segment.contents.records.len()).sum()
    }

    pub(super) fn count(&self) -> u32 {
        self.segments.iter().map(|segment| segment.reader.num_docs()).sum()
    }

    /// A document's segment, and its place there.
    fn locate(&self, doc: u32) -> (usize, usize) {
        let at = self.segments.partition_point(|segment| segment.base <= doc) - 1;
        (at, (doc - self.segments[at].base) as usize)
    }

    pub(super) fn record(&self, doc: u32) -> &Record {
        let (segment, place) = self.locate(doc);
        &self.segments[segment].contents.records[place]
    }

    #[inline]
    pub(super) fn gist(&self, doc: u32) -> (&Gist, &Facets) {
        let (segment, place) = self.locate(doc);
        let Contents { gists, groups, .. } = &*self.segments[segment].contents;
        (&gists[place], groups.facets(&gists[place]))
    }

    pub(super) fn records(&self) -> impl Iterator<Item = (u32, &Record, &Gist)> {
        self.segments.iter().flat_map(|Segment { reader, base, contents, .. }| {
            let all = (0..).zip(contents.records.iter().zip(&contents.gists));
            let alive = all.filter(|(doc, _)| !reader.is_deleted(*doc));
            alive.map(|(doc, (record, gist))| (*base + doc, record, gist))
        })
    }

    /// Of each group that shares its facets: those, its size, and its records in order.
    pub(super) fn groups(
        &self,
        sort: Sort,
    ) -> impl Iterator<Item = (&Facets, u32, impl Iterator<Item = (u32, &Record)>)> {
        self.segments.iter().flat_map(
            move |Segment { reader, base, contents, group_sizes, .. }| {
                contents.groups.sorted(sort).zip(&**group_sizes).map(|((facets, docs), &size)| {
                    let alive = docs.iter().filter(|&&doc| !reader.is_deleted(doc));
                    (facets, size, alive.map(|&doc| (*base + doc, &contents.records[doc as usize])))
                })
            },
        )
    }

    /// Of the listing that is indexed at an address.
    pub(super) fn fingerprint(&self, id: &DocId) -> io::Result<Option<u64>> {
        Ok(self.doc_of(id)?.map(|doc| self.record(doc).fingerprint))
    }

    pub(super) fn doc_of(&self, id: &DocId) -> io::Result<Option<u32>> {
        let mut found = None;
        self.exact(Dictionary::Ids, &id.to_string(), |doc, _| found = Some(doc))?;
        Ok(found)
    }

    /// How many documents have a term, deleted ones included.
    pub(super) fn frequency(&self, dictionary: Dictionary, term: &str) -> io::Result<u32> {
        let of = |segment: &Segment| segment.dictionaries[dictionary as usize].terms().get(term);
        self.segments.iter().map(|segment| Ok(of(segment)?.map_or(0, |term| term.doc_freq))).sum()
    }

    /// The templates whose name, or name in the MCP Registry, may hold `text`, and some that do
    /// not. `None` if the text is too short to narrow them down.
    pub fn containing(&self, text: &str) -> Result<Option<Vec<&DocId>>, SearchError> {
        let mut frequencies = Vec::new();
        for trigram in key::trigrams(&text[..text.floor_char_boundary(MAX_SUBSTRING_BYTES)]) {
            frequencies.push((self.frequency(Dictionary::Keys, &trigram)?, trigram));
        }
        let Some((_, rarest)) = frequencies.into_iter().min() else { return Ok(None) };
        let mut ids = Vec::new();
        self.exact(Dictionary::Keys, &rarest, |doc, _| ids.push(&self.record(doc).id))?;
        Ok(Some(ids))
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

    /// The words that `typed` may be a typo for, each with its likelihood.
    pub(super) fn corrections(&self, typed: &str, typo: Typo) -> Vec<(&str, f32)> {
        let mut words = Vec::new();
        for segment in &self.segments {
            segment.contents.vocabulary.correct(typed, typo, &mut words);
        }
        words.sort_unstable_by_key(|&(word, _)| word);
        words.dedup();
        words
    }
}
