//! Every template's vector, side by side, since a search reads them all.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use foldhash::HashMap;
use rten_simd::{Isa, SimdOp};

use super::vector::{TextKey, Vector};

#[derive(Default)]
pub(super) struct Vectors {
    places: HashMap<TextKey, u32>,
    all: Vec<Vector>,
}

/// Remembers where a vector was found, counted from 1. A vector never moves.
#[derive(Default)]
pub(in crate::search) struct VectorSlot(AtomicU32);

impl Vectors {
    pub(super) fn len(&self) -> usize {
        self.all.len()
    }

    pub(super) fn contains(&self, key: TextKey) -> bool {
        self.places.contains_key(&key)
    }

    pub(super) fn insert(&mut self, key: TextKey, vector: Vector) {
        self.places.entry(key).or_insert_with(|| {
            self.all.push(vector);
            self.all.len() as u32 - 1
        });
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = (TextKey, &Vector)> {
        self.places.iter().map(|(key, &place)| (*key, self.at(place)))
    }

    pub(super) fn at(&self, place: u32) -> &Vector {
        &self.all[place as usize]
    }

    /// `key` is read only if `slot` is empty.
    pub(super) fn place(&self, slot: &VectorSlot, key: &TextKey) -> Option<u32> {
        slot.0.load(Relaxed).checked_sub(1).or_else(|| {
            self.places.get(key).copied().inspect(|place| slot.0.store(place + 1, Relaxed))
        })
    }

    /// By place, and for the `wanted` places alone, so that summaries of the past cost nothing.
    pub(super) fn cosines(&self, query: &Vector, wanted: impl Iterator<Item = u32>) -> Vec<f32> {
        let mut is_wanted = vec![false; self.len()];
        wanted.for_each(|place| is_wanted[place as usize] = true);
        Scan { query, all: &self.all, is_wanted }.dispatch()
    }
}

/// As a `SimdOp` it is compiled for each width of vector instructions, and the widest is run.
struct Scan<'a> {
    query: &'a Vector,
    all: &'a [Vector],
    is_wanted: Vec<bool>,
}

impl SimdOp for Scan<'_> {
    type Output = Vec<f32>;

    #[inline(always)]
    fn eval<I: Isa>(self, _: I) -> Vec<f32> {
        let mut cosines = vec![0.0; self.all.len()];
        for ((cosine, vector), is_wanted) in cosines.iter_mut().zip(self.all).zip(self.is_wanted) {
            if is_wanted {
                *cosine = self.query.cosine(vector);
            }
        }
        cosines
    }
}
