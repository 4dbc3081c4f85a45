//! What a `Draft` signs replays to the document that was asked for.

use proptest::{prelude::*, test_runner::RngSeed};
use seedrack::seed::{
    BlobSet, Block, DocId, Document, Draft, Resolution, SigningKey, Timestamp, Value,
    proof::{self, Proven},
};

fn blocks() -> impl Strategy<Value = Vec<Block>> {
    Just(Vec::new()).prop_recursive(3, 20, 4, |children| {
        let block = ("[a-c]{0,2}", children).prop_map(|(text, children)| Block {
            kind: "Paragraph".into(),
            text,
            children,
            ..Block::default()
        });
        prop::collection::vec(block, 0..4)
    })
}

fn document() -> impl Strategy<Value = Document> {
    let leaf = prop_oneof!["[x-z]".prop_map(Value::Text), (0..3i64).prop_map(Value::Integer)];
    let value = leaf.prop_recursive(2, 8, 3, |inner| {
        prop::collection::btree_map("[a-c]", inner, 1..3).prop_map(Value::Map)
    });
    (prop::collection::btree_map("[a-c]", value, 1..4), blocks())
        .prop_map(|(metadata, content)| Document { metadata, content })
}

fn without_ids(blocks: &[Block]) -> Vec<Block> {
    let strip = |block: &Block| Block {
        id: String::new(),
        children: without_ids(&block.children),
        ..block.clone()
    };
    blocks.iter().map(strip).collect()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn each_revision_is_proven_to_be_what_was_wanted(
        steps in prop::collection::vec(document(), 1..5),
        path in "(/doc)?",
    ) {
        let key = SigningKey::from_secret(&[7; 32]);
        let id = DocId { space: key.principal(), path: path.parse().unwrap() };
        let (mut blobs, now) = (BlobSet::default(), Timestamp::now());
        for wanted in &steps {
            if let Some(revision) = Draft::resume(id.clone(), &blobs, now).revise(&key, wanted, now).unwrap() {
                blobs.extend(revision.blobs);
            }
            let newest = Resolution::of(&id, &blobs).releases.pop().unwrap().version;
            let bundle = proof::bundle(&id, &newest, &blobs).unwrap();
            let got = Proven::from_bundle(&bundle.into(), now).unwrap().replayed.document;
            prop_assert_eq!(&got.metadata, &wanted.metadata);
            prop_assert_eq!(&without_ids(&got.content), &wanted.content);
            prop_assert!(Draft::resume(id.clone(), &blobs, now).revise(&key, wanted, now).unwrap().is_none());
        }
    }
}
