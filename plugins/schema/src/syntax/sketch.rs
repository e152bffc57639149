//! Tells how alike two trees are, when only one of them is still there.

use std::fmt::Write as _;
use std::ops::BitOrAssign;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::node::{SyntaxNode, SyntaxValue};

const WORDS: usize = 4;
/// Of a long text only the start counts, so that it does not drown all else.
const MAX_CHARACTERS: usize = 24;

/// The names, numbers and scraps of text in some trees, as a Bloom filter of 256 bits.
///
/// A save keeps one of each actor and rule, to find it again once it has been reworded.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Sketch([u64; WORDS]);

impl Sketch {
    /// The sketch of one tree.
    pub fn of(node: &SyntaxNode) -> Self {
        let mut sketch = Self::default();
        sketch.add_tree(node);
        sketch
    }

    /// Adds a text as a whole, and each three characters in a row, which a typo mostly leaves.
    pub fn add_text(&mut self, text: &str) {
        self.add(0, text.as_bytes());
        let start: Vec<_> = text.chars().take(MAX_CHARACTERS).collect();
        for triple in start
            .windows(3)
            .chain(start.get(..1))
            .chain(start.last_chunk::<2>().map(|end| &end[..]))
        {
            self.add(1, String::from_iter(triple).as_bytes());
        }
    }

    /// The share of their parts that two sketches have in common, from 0 to 1.
    pub fn similarity(&self, other: &Self) -> f32 {
        let count = |join: fn(u64, u64) -> u64| -> u32 {
            self.0
                .iter()
                .zip(other.0)
                .map(|(&own, other)| join(own, other).count_ones())
                .sum()
        };
        match count(|own, other| own | other) {
            0 => 1.0,
            all => count(|own, other| own & other) as f32 / all as f32,
        }
    }

    fn add(&mut self, seed: u64, bytes: &[u8]) {
        let bit = xxh3_64_with_seed(bytes, seed) % (64 * WORDS as u64);
        self.0[bit as usize / 64] |= 1 << (bit % 64);
    }

    fn add_tree(&mut self, node: &SyntaxNode) {
        match &node.value {
            SyntaxValue::Text(text) => self.add_text(text),
            SyntaxValue::Group(_) | SyntaxValue::List(_) | SyntaxValue::Map(_) => {
                if let Some(name) = node.name() {
                    self.add(2, name.as_bytes());
                    self.add(node.shape(), &[]);
                }
                node.children().for_each(|child| self.add_tree(child));
            }
            _ => self.add(node.digest(), &[]),
        }
    }
}

impl SyntaxNode {
    /// Like [`Self::digest`], but of the names alone, so that no text or number changes it.
    pub fn shape(&self) -> u64 {
        let children = self.children().map(Self::shape).fold(0, u64::wrapping_add);
        self.name().map_or(children, |name| {
            xxh3_64_with_seed(name.as_bytes(), children)
        })
    }
}

impl BitOrAssign for Sketch {
    fn bitor_assign(&mut self, other: Self) {
        for (own, other) in self.0.iter_mut().zip(other.0) {
            *own |= other;
        }
    }
}

impl From<Sketch> for String {
    fn from(sketch: Sketch) -> Self {
        sketch.0.iter().fold(Self::new(), |mut text, word| {
            let _ = write!(text, "{word:016x}");
            text
        })
    }
}

impl TryFrom<String> for Sketch {
    type Error = std::num::ParseIntError;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let mut sketch = Self::default();
        for (index, word) in sketch.0.iter_mut().enumerate() {
            *word = u64::from_str_radix(
                text.get(16 * index..16 * (index + 1)).unwrap_or_default(),
                16,
            )?;
        }
        Ok(sketch)
    }
}
