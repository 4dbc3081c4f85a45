//! Runs the sentence model, on a query or on a template's name and summary.

use std::sync::Arc;

use itertools::Itertools;
use parking_lot::Mutex;
use rten::{ModelOptions, RunOptions, ThreadPool, Value};

use super::{
    tokens::Tokenizer,
    vector::{DIMENSIONS, Embedding, Vector, blend},
};
use crate::search::{category, words::camel_humps};

/// Change it with anything that gives a template another vector, and stored ones are dropped.
pub(super) const RECIPE: u32 = 1;
/// Beside the summary's 1. A name that is embedded with its summary counts for too little or too much.
const NAME_WEIGHT: f32 = 0.5;
/// The words of its category say what a terse summary leaves out.
const CATEGORY_WEIGHT: f32 = 0.25;
/// What any summary might say is taken away, or vague ones would be near every query.
const VAGUENESS_WEIGHT: f32 = -0.4;
const VAGUE: [&str; 6] = [
    "A tool that helps you get information.",
    "Search, create and manage your data.",
    "An assistant for the web.",
    "Access the service and its API.",
    "Find answers to your questions.",
    "Get recommendations and analysis.",
];

pub(super) struct Model {
    network: rten::Model,
    pub(super) tokenizer: Tokenizer,
    /// Each has one thread, since several texts at once use the cores better than one does.
    idle_threads: Mutex<Vec<Arc<ThreadPool>>>,
    categories: Vec<Embedding>,
    vagueness: Embedding,
}

impl Model {
    pub(super) fn load(weights: Vec<u8>, tokenizer: &[u8]) -> anyhow::Result<Self> {
        let mut model = Self {
            network: ModelOptions::with_all_ops().prepack_weights(true).load(weights)?,
            tokenizer: Tokenizer::read(tokenizer)?,
            idle_threads: Mutex::default(),
            categories: Vec::new(),
            vagueness: [0.0; DIMENSIONS],
        };
        model.categories = category::LIST
            .lines()
            .map(|line| model.embed(&line.replace('-', " ")))
            .try_collect()?;
        let vague: Vec<_> = VAGUE.iter().map(|text| model.embed(text)).try_collect()?;
        model.vagueness = blend(vague.iter().map(|embedding| (1.0, embedding)));
        Ok(model)
    }

    pub(super) fn query(&self, text: &str) -> anyhow::Result<Vector> {
        Ok(Vector::of(&self.embed(text)?))
    }

    pub(super) fn template(&self, name: &str, summary: &str) -> anyhow::Result<Vector> {
        let words = name.split([' ', '_']).flat_map(camel_humps).join(" ");
        let (named, summed) =
            (self.embed(&words)?, self.embed(if summary.is_empty() { name } else { summary })?);
        let category = category::infer(name, summary)
            .map(|(place, _)| (CATEGORY_WEIGHT, &self.categories[place]));
        let whole = blend([(1.0, &summed), (NAME_WEIGHT, &named)].into_iter().chain(category));
        Ok(Vector::of(&blend([(1.0, &whole), (VAGUENESS_WEIGHT, &self.vagueness)])))
    }

    /// The mean of its tokens' embeddings.
    fn embed(&self, text: &str) -> anyhow::Result<Embedding> {
        let tokens = self.tokenizer.tokens(text);
        let (count, mut inputs) = (tokens.len(), Vec::new());
        for (name, values) in [
            ("attention_mask", vec![1; count]),
            ("token_type_ids", vec![0; count]),
            ("input_ids", tokens),
        ] {
            inputs
                .push((self.network.node_id(name)?, Value::from_shape([1, count], values)?.into()));
        }
        let outputs = [self.network.node_id("last_hidden_state")?];
        let thread = self
            .idle_threads
            .lock()
            .pop()
            .unwrap_or_else(|| ThreadPool::with_num_threads(1).into());
        let options = RunOptions::default().with_thread_pool(Some(Arc::clone(&thread)));
        let result = self.network.run_n(inputs, outputs, Some(options));
        self.idle_threads.lock().push(thread);
        let [states] = result?;
        let (_, states) = states.into_shape_vec::<f32, 3>()?;
        Ok(blend(states.as_chunks().0.iter().map(|token| (1.0, token))))
    }
}
