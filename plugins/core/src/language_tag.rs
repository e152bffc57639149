//! The name of a language.

use std::fmt;
use std::str::FromStr;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use thiserror::Error;

const MAX_BYTES: usize = 16;

/// A language such as `fr` or `pt-BR`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Reflect, Serialize, Deserialize)]
#[reflect(opaque, Clone, Debug, PartialEq)]
#[serde(try_from = "String", into = "String")]
pub struct LanguageTag([u8; MAX_BYTES]);

/// A text that is no [`LanguageTag`].
#[derive(Debug, Error)]
#[error("{0:?} is not a language tag such as `fr` or `pt-BR`")]
pub struct LanguageTagError(String);

impl LanguageTag {
    /// The tag, with hyphens and in its usual letter case.
    pub fn as_str(&self) -> &str {
        str::from_utf8(&self.0).map_or("", |text| text.trim_end_matches('\0'))
    }

    /// The language without its region or script: `pt` for `pt-BR`.
    pub fn primary(&self) -> &str {
        self.as_str().split('-').next().unwrap_or_default()
    }
}

impl Default for LanguageTag {
    fn default() -> Self {
        let mut bytes = [0; MAX_BYTES];
        bytes[..2].copy_from_slice(b"en");
        Self(bytes)
    }
}

impl FromStr for LanguageTag {
    type Err = LanguageTagError;

    /// Takes gettext's `pt_BR` too.
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parts: Vec<_> = text.split(['-', '_']).collect();
        let is_part =
            |part: &&str| !part.is_empty() && part.bytes().all(|it| it.is_ascii_alphanumeric());
        if text.len() > MAX_BYTES
            || !parts.iter().all(is_part)
            || !(2..=3).contains(&parts[0].len())
        {
            return Err(LanguageTagError(text.to_owned()));
        }
        let cased = parts
            .iter()
            .enumerate()
            .map(|(index, part)| match (index, part.len()) {
                (1.., 2) => part.to_uppercase(),
                (1.., 4) => part[..1].to_uppercase() + &part[1..].to_lowercase(),
                _ => part.to_lowercase(),
            });
        let mut bytes = [0; MAX_BYTES];
        bytes[..text.len()].copy_from_slice(cased.collect::<Vec<_>>().join("-").as_bytes());
        Ok(Self(bytes))
    }
}

impl TryFrom<String> for LanguageTag {
    type Error = LanguageTagError;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

impl From<LanguageTag> for String {
    fn from(tag: LanguageTag) -> Self {
        tag.as_str().to_owned()
    }
}

impl fmt::Display for LanguageTag {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

impl fmt::Debug for LanguageTag {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.as_str().fmt(f)
    }
}
