//! What a text means, as a direction in space.

use sha2::{Digest, Sha256};

pub(super) const DIMENSIONS: usize = 384;

pub(super) type Embedding = [f32; DIMENSIONS];

/// Stands for a template's name and summary, so that each distinct pair is embedded once.
#[derive(Clone, Copy, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
pub(in crate::search) struct TextKey(pub(super) u64);

impl TextKey {
    pub(in crate::search) fn of(name: &str, summary: &str) -> Self {
        let hash =
            Sha256::new().chain_update(name).chain_update([0]).chain_update(summary).finalize();
        Self(u64::from_le_bytes(std::array::from_fn(|at| hash[at])))
    }
}

/// A direction, in a quarter of an embedding's memory.
pub(super) struct Vector {
    pub(super) parts: [i8; DIMENSIONS],
    /// Gives `parts` a length of 1.
    scale: f32,
}

impl Vector {
    pub(super) fn new(parts: [i8; DIMENSIONS]) -> Self {
        let squares: i32 = parts.iter().map(|&part| i32::from(part).pow(2)).sum();
        Self { parts, scale: (squares.max(1) as f32).sqrt().recip() }
    }

    pub(super) fn of(embedding: &Embedding) -> Self {
        let largest =
            embedding.iter().fold(f32::MIN_POSITIVE, |largest, part| part.abs().max(largest));
        Self::new(embedding.map(|part| (part / largest * 127.0).round() as i8))
    }

    #[inline(always)]
    pub(super) fn cosine(&self, other: &Self) -> f32 {
        let mut sum = 0_i32;
        for at in 0..DIMENSIONS {
            sum = sum.wrapping_add(i32::from(self.parts[at]) * i32::from(other.parts[at]));
        }
        sum as f32 * self.scale * other.scale
    }
}

/// The weighted sum of some embeddings, with a length of 1.
pub(super) fn blend<'a>(parts: impl IntoIterator<Item = (f32, &'a Embedding)>) -> Embedding {
    let mut sum = [0.0; DIMENSIONS];
    for (weight, embedding) in parts {
        sum.iter_mut().zip(embedding).for_each(|(sum, part)| *sum += weight * part);
    }
    let length = sum.iter().map(|part| part * part).sum::<f32>().sqrt().max(f32::MIN_POSITIVE);
    sum.map(|part| part / length)
}
