//! The nouns of rules, as data.

use bevy::prelude::*;
use glyphstage_core::Player;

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

    /// `"#player"`.
    pub fn player() -> Self {
        Self::Tag(Player::TAG.into())
    }
}

/// A point in the world.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Place {
    /// Where an actor is: of several, the nearest.
    Actor(Target),
    /// The centre of a tile of the first map.
    Tile(UVec2),
    /// A position.
    At(Vec2),
}

/// A variable of the game, or of actors.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Variable {
    /// Whose it is. With none, it is the game's.
    pub holder: Option<Target>,
    /// The variable's name.
    pub name: String,
}

impl Variable {
    /// What `"coins"` or `"self.health"` stands for.
    pub fn parse(text: &str) -> Self {
        let (holder, name) = match text.rsplit_once('.') {
            Some((holder, name)) => (Some(Target::parse(holder)), name),
            None => (None, text),
        };
        let name = name.to_owned();
        Self { holder, name }
    }
}

/// A whole number that is worked out when its rule runs.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Operand {
    /// The number itself.
    Number(i64),
    /// A variable's value.
    Variable(Variable),
    /// A draw from the least to the most.
    Between(i64, i64),
    /// How many of these actors are enabled.
    Count(Target),
}
