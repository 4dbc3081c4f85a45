//! The input: templates as files, and signed into an in-memory gateway.

use std::{
    fs,
    path::Path,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
    time::Duration,
};

use anyhow::anyhow;
use axum::{
    extract::Request,
    middleware::{Next, from_fn},
};
use rayon::prelude::*;
use seedrack::{
    demo::{Author, MockGateway, Running},
    seed::{Blob, DocId, Document, Remark, Timestamp, Value, Version, markdown},
    template::Template,
};

const DISTINCT: usize = 1_030;
const VERSIONS: usize = 3;
const TEMPLATES_PER_SPACE: usize = 5;
const START: Timestamp = Timestamp(1_760_000_000_000);
const TEAMS: [&str; 6] = ["Sales", "Support", "Finance", "Legal", "Research", "Design"];

pub(crate) struct Texts(pub(crate) Vec<String>);

impl Texts {
    /// Words of random syllables, the early ones far more frequent, as in a language.
    pub(crate) fn made_up() -> Self {
        let mut random = fastrand::Rng::with_seed(7);
        let mut letter = |from: &[u8]| char::from(from[random.usize(..from.len())]);
        let mut word = |number: usize| -> String {
            (0..2 + number % 3)
                .flat_map(|_| [letter(b"bcdfghklmnprstvz"), letter(b"aeiou")])
                .collect()
        };
        let words: Vec<String> = (0..6_000).map(&mut word).collect();
        let prose = |random: &mut fastrand::Rng, count: usize| {
            let pick = |_| &*words[(words.len() as f64).powf(random.f64()) as usize - 1];
            (0..count).map(pick).collect::<Vec<_>>().join(" ")
        };
        let text = |number: usize| {
            let (own, auth) =
                (&words[words.len() - 1 - number], ["oauth", "secret", "none"][number % 3]);
            let [rest, summary, guide] =
                [number % 2, 18, 40].map(|count| prose(&mut random, count));
            format!(
                "---\nname: {own} {rest}\nsummary: Data on {summary}.\ncategory: {}\nexecutor: mcp\n\
                 service:\n  url: https://mcp.{own}.example/mcp\nauth: {auth}\nmode: read\n---\n{guide}.\n",
                words[number % 24]
            )
        };
        Self((0..DISTINCT).map(text).collect())
    }

    pub(crate) fn read(folder: &Path) -> anyhow::Result<Self> {
        let mut texts = fs::read_dir(folder)?
            .map(|file| fs::read_to_string(file?.path()))
            .collect::<Result<Vec<_>, _>>()?;
        texts.sort();
        Ok(Self(texts))
    }

    /// Past the distinct ones come teams' copies of them.
    fn document(&self, number: usize, version: usize) -> anyhow::Result<Document> {
        let text = &self.0[number % self.0.len()];
        let mut document =
            parse(&format!("{text}\nAsk for at most {} rows at a time.\n", 10 * (version + 1)))?;
        if let copy @ 1.. = number / self.0.len() {
            let name = format!(
                "{} for {} {copy}",
                Template::read(&document).name,
                TEAMS[copy % TEAMS.len()]
            );
            document.metadata.insert("name".to_owned(), Value::Text(name));
        }
        Ok(document)
    }
}

fn parse(text: &str) -> anyhow::Result<Document> {
    Ok(markdown::parse(text, markdown::Form::Markdown)
        .map_err(|error| anyhow!("{error:?}"))?
        .into_document())
}

pub(crate) struct Published {
    pub(crate) id: DocId,
    pub(crate) versions: Vec<Version>,
    pub(crate) newest: Document,
    pub(crate) blobs: Vec<Blob>,
}

#[derive(Default)]
pub(crate) struct Network {
    pub(crate) gateway: MockGateway,
    pub(crate) templates: Vec<Published>,
}

impl Network {
    pub(crate) fn sign(texts: &Texts, count: usize) -> anyhow::Result<Self> {
        let mut network = Self::default();
        network.grow(texts, count, VERSIONS)?;
        Ok(network)
    }

    /// Publishes templates until there are `count`.
    pub(crate) fn grow(
        &mut self,
        texts: &Texts,
        count: usize,
        versions: usize,
    ) -> anyhow::Result<()> {
        let template = |number: usize| {
            self.release(number, (0..versions).map(|version| texts.document(number, version)))
        };
        let new = (self.templates.len()..count).into_par_iter().map(template);
        self.templates.extend(new.collect::<Result<Vec<_>, _>>()?);
        Ok(())
    }

    /// One template with a long history, a long guide and many reviews.
    pub(crate) fn giant(
        texts: &Texts,
        releases: usize,
        guide_bytes: usize,
        reviews: usize,
    ) -> anyhow::Result<Self> {
        let mut network = Self::default();
        let paragraphs = texts.0.iter().cycle().filter_map(|text| text.lines().last()).zip(0..);
        let mut guide = String::new();
        for (paragraph, number) in paragraphs {
            guide +=
                &format!("Section {number}. {paragraph} {paragraph} {paragraph} {paragraph}\n\n");
            if guide.len() >= guide_bytes {
                break;
            }
        }
        let first = parse(&format!("{}\n{guide}", texts.0[0]))?;
        let edit = |release: usize| {
            let mut document = first.clone();
            let place = release * 37 % document.content.len();
            document.content[place].text += &format!(" Edit {release}.");
            Ok(document)
        };
        let template = network.release(0, (0..releases).map(edit))?;
        let blocks = parse(&texts.0[1])?.content;
        for number in 0..reviews {
            let reader = network.author(1 + number).key;
            let (id, version) = (&template.id, &template.versions[number % releases]);
            network.gateway.publish([reader.comment(id, version, Remark::New, &blocks, START)?]);
        }
        network.templates.push(template);
        Ok(network)
    }

    pub(crate) fn author(&self, number: usize) -> Author {
        let mut secret = [1; 32];
        secret[..8].copy_from_slice(&(number as u64).to_le_bytes());
        Author::new(&self.gateway, secret, START)
    }

    fn release(
        &self,
        number: usize,
        documents: impl Iterator<Item = anyhow::Result<Document>>,
    ) -> anyhow::Result<Published> {
        let author = self.author(number / TEMPLATES_PER_SPACE);
        let mut draft = author.draft(&format!("/connectors/c{number}"))?;
        let (id, (versions, newest, blobs)) = (draft.id().clone(), Default::default());
        let mut template = Published { id, versions, newest, blobs };
        for document in documents {
            template.newest = document?;
            if let Some(revision) = draft.revise(&author.key, &template.newest, START)? {
                template.versions.push(revision.version);
                template.blobs.extend(revision.blobs);
            }
        }
        self.gateway.publish(template.blobs.iter().cloned());
        Ok(template)
    }

    /// Up to a thousand templates, evenly spread.
    pub(crate) fn thousand(&self) -> Vec<&Published> {
        self.templates.iter().step_by(self.templates.len().div_ceil(1_000)).collect()
    }

    /// One for each blob, and one for each template's Refs.
    pub(crate) fn fewest_requests(&self) -> usize {
        self.templates.iter().map(|template| template.blobs.len() + 1).sum()
    }

    /// With a count of the requests that it gets.
    pub(crate) async fn serve(
        &self,
        latency: Duration,
    ) -> anyhow::Result<(Running, Arc<AtomicUsize>)> {
        let requests = Arc::new(AtomicUsize::new(0));
        let count = Arc::clone(&requests);
        let layer = from_fn(move |request: Request, next: Next| {
            count.fetch_add(1, Relaxed);
            async move {
                if !latency.is_zero() {
                    tokio::time::sleep(latency).await;
                }
                next.run(request).await
            }
        });
        Ok((Running::start(self.gateway.router().layer(layer)).await?, requests))
    }
}
