//! The index's fields.

use tantivy::schema::{Field, IndexRecordOption, STORED, Schema, TextFieldIndexing, TextOptions};

pub(super) struct IndexFields {
    pub(super) id: Field,
    pub(super) record: Field,
    pub(super) words: Field,
    pub(super) stems: Field,
    pub(super) keys: Field,
}

pub(super) fn schema() -> (Schema, IndexFields) {
    let indexing = TextFieldIndexing::default()
        .set_tokenizer("whitespace")
        .set_fieldnorms(false)
        .set_index_option(IndexRecordOption::WithFreqs);
    let impacts = TextOptions::default().set_indexing_options(indexing.clone());
    let mut schema = Schema::builder();
    let fields = IndexFields {
        id: schema.add_text_field(
            "id",
            TextOptions::default().set_indexing_options(indexing.set_tokenizer("raw")),
        ),
        record: schema.add_text_field("record", STORED),
        words: schema.add_text_field("words", impacts.clone()),
        stems: schema.add_text_field("stems", impacts.clone()),
        keys: schema.add_text_field("keys", impacts),
    };
    (schema.build(), fields)
}
