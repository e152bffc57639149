//! The nouns of rules, as data.

use bevy::prelude::*;
use glyphstage_core::{Player, Value};

use super::computed::Computed;
use crate::expression::Expression;

/// One actor or several.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Target {
    /// `"self"`: the actor whose rule it is.
    Own,
    /// `"other"`: the second party.
    Other,
    /// `"parent"`.
    Parent,
    /// `"any"`, which only filters contacts.
    Any,
    /// An ID.
    Id(String),
    /// `"#tag"`.
    Tag(String),
    /// Whatever an expression comes to, which may be an ID.
    Computed(Expression),
    /// What an expression has come to.
    Listed(Vec<Entity>),
}

impl Target {
    /// The tag of every solid tile.
    pub const WALL: &str = "wall";

    /// What a text stands for.
    pub fn parse(text: &str) -> Self {
        match (text, text.strip_prefix('#')) {
            ("self", _) => Self::Own,
            ("other", _) => Self::Other,
            ("parent", _) => Self::Parent,
            ("any", _) => Self::Any,
            (_, Some(tag)) => Self::Tag(tag.to_owned()),
            (id, None) => Self::Id(id.to_owned()),
        }
    }

    /// Whether it is `self`.
    pub fn is_own(&self) -> bool {
        *self == Self::Own
    }

    /// `"#player"`.
    pub fn player() -> Self {
        Self::Tag(Player::TAG.into())
    }
}

/// A point in the world.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Place {
    /// Where an actor is: of several, the nearest.
    Actor(Target),
    /// The centre of a tile of the first map.
    Tile(UVec2),
    /// A position.
    At(Vec2),
    /// A tile or a position whose numbers are worked out, as a record.
    Computed(Computed<Value>),
}
