//! The nouns of rules: actors, places, variables, values and texts.

use bevy::prelude::*;
use glyphstage_core::{ActorVariables, Random, Variables};
use glyphstage_motion::Spot;
use glyphstage_scene::reading::{NameKind, Piece, RuleOwner};
use glyphstage_visual::LiveText;
use rand::RngExt;

use super::call::{Call, Word};
use super::scope::Scope;

/// The tag of every actor that has an `ActionMovement`, and of every solid tile.
pub(crate) const PLAYER: &str = "player";
pub(crate) const WALL: &str = "wall";
/// The stream of [`Random`] that rules draw from.
pub(crate) const STREAM: &str = "rules";

const A_VARIABLE: &str = r#"a variable, such as "coins" or "self.health""#;

#[derive(Clone, Default, PartialEq, Eq)]
pub(crate) enum Target {
    #[default]
    Own,
    Other,
    Parent,
    Any,
    Id(String),
    Tag(String),
}

impl Target {
    pub(crate) fn player() -> Self {
        Self::Tag(PLAYER.into())
    }
}

pub(crate) enum Place {
    Actor(Target),
    Spot(Spot),
}

#[derive(Clone, Default)]
pub(crate) struct Variable {
    /// With none, it is the game's.
    pub(crate) holder: Option<Target>,
    pub(crate) name: String,
}

impl Variable {
    /// Of several actors, the first's.
    pub(crate) fn get(&self, scope: &mut Scope) -> i64 {
        let other = scope.other;
        scope.sense(|senses, owner| senses.variable(self, owner, other))
    }

    pub(crate) fn change(&self, scope: &mut Scope, change: impl Fn(i64) -> i64) {
        let apply = |it: &mut Variables| it.set(&self.name, change(it.get(&self.name)));
        scope.has_stirred = true;
        match &self.holder {
            Some(holder) => scope.each(holder, |it| {
                apply(&mut it.entry::<ActorVariables>().or_default().get_mut());
            }),
            None => apply(&mut scope.world.resource_mut()),
        }
    }
}

pub(crate) enum Value {
    Number(i64),
    Variable(Variable),
    Between(i64, i64),
    Count(Target),
}

const VALUES: &[Word<Value>] = &[
    Word("Between(least, most)", |call| {
        let least = call.checked("least", |_, _| Ok(()));
        let most = call.checked("most", |&most: &i64, _| {
            (most >= least)
                .then_some(())
                .ok_or("`most` must not be less than `least`".into())
        });
        Value::Between(least, most)
    }),
    Word("Count(who)", |call| Value::Count(call.needed_target("who"))),
];

impl Value {
    pub(crate) fn get(&self, scope: &mut Scope) -> i64 {
        match self {
            Self::Number(number) => *number,
            Self::Variable(variable) => variable.get(scope),
            Self::Between(least, _) if scope.is_peeking => *least,
            Self::Between(least, most) => scope
                .world
                .resource_mut::<Random>()
                .stream(STREAM)
                .random_range(*least..=*most),
            Self::Count(who) => scope.enabled(who).len() as i64,
        }
    }
}

/// Markup, in which the variables of `self`, `other` and `parent` are filled in as it is used.
#[derive(Default)]
pub(crate) struct Text {
    markup: String,
    fields: Vec<(String, Variable)>,
}

impl Text {
    pub(crate) fn get(&self, scope: &mut Scope) -> String {
        let fill = |markup: String, (field, variable): &(String, Variable)| {
            markup.replace(field, &variable.get(scope).to_string())
        };
        self.fields.iter().fold(self.markup.clone(), fill)
    }
}

impl<'p> Call<'p, '_, '_, '_> {
    fn target_named(&mut self, piece: Piece, name: &str) -> Target {
        let target = match name {
            "self" => Target::Own,
            "other" => Target::Other,
            "parent" => Target::Parent,
            "any" => Target::Any,
            _ => name
                .strip_prefix('#')
                .map_or(Target::Id(name.into()), |it| Target::Tag(it.into())),
        };
        let (has_other, owner) = (self.has_other, self.owner);
        self.context.at(self.document, piece, |context| {
            match &target {
                Target::Other if !has_other => {
                    Err("nothing is `other` here, since no second party sets this rule off")?;
                }
                Target::Own | Target::Parent if owner == RuleOwner::Scene => {
                    Err("a scene's own rule has no `self` or `parent`; name an actor")?;
                }
                Target::Id(id) => context.require_actor(id),
                Target::Tag(tag) if tag != PLAYER && tag != WALL => {
                    context.mention(NameKind::Tag, tag, false);
                }
                _ => {}
            }
            Ok(())
        });
        target
    }

    /// An argument that may also be `"any"`.
    pub(crate) fn filter(&mut self, name: &str) -> Option<Target> {
        let (piece, text) = self.given(name).zip(self.optional::<String>(name))?;
        Some(self.target_named(piece, &text))
    }

    pub(crate) fn optional_target(&mut self, name: &str) -> Option<Target> {
        let target = self.filter(name)?;
        if let Some(piece) = self.given(name).filter(|_| target == Target::Any) {
            self.document
                .error(piece, "`any` only filters contacts; name an actor or a tag");
        }
        Some(target)
    }

    pub(crate) fn needed_target(&mut self, name: &str) -> Target {
        self.needed(name)
            .and_then(|_| self.optional_target(name))
            .unwrap_or_default()
    }

    /// The argument `who`, which is `self` by default.
    pub(crate) fn who(&mut self) -> Target {
        match self.given("who") {
            Some(_) => self.optional_target("who").unwrap_or_default(),
            None => self.target_named(self.piece, "self"),
        }
    }

    pub(crate) fn place(&mut self, name: &str) -> Option<Place> {
        let piece = self.given(name)?;
        if piece.0.starts_with('(') {
            self.document.error(
                piece,
                "expected a place: an actor, `Tile(3, 4)` or `At(56, -72)`",
            );
            return None;
        }
        if !piece.0.starts_with(char::is_uppercase) {
            return self.optional_target(name).map(Place::Actor);
        }
        self.parse_checked(piece, |&spot, context| context.require_spot(spot))
            .map(Place::Spot)
    }

    pub(crate) fn needed_place(&mut self, name: &str) -> Place {
        self.needed(name)
            .and_then(|_| self.place(name))
            .unwrap_or(Place::Actor(Target::Own))
    }

    fn variable_named(&mut self, piece: Piece, text: &str, is_written: bool) -> Variable {
        let (holder, name, kind) = match text.rsplit_once('.') {
            Some((who, name)) => (
                Some(self.target_named(piece, who)),
                name,
                NameKind::ActorVariable,
            ),
            None => (None, text, NameKind::Variable),
        };
        self.context.at(self.document, piece, |context| {
            if name.is_empty() || holder == Some(Target::Any) {
                Err(format!("expected {A_VARIABLE}"))?;
            } else if is_written {
                context.write(kind, name);
            } else {
                context.mention(kind, name, false);
            }
            Ok(())
        });
        Variable {
            holder,
            name: name.into(),
        }
    }

    /// The argument `variable`.
    pub(crate) fn variable(&mut self, is_written: bool) -> Variable {
        let piece = self.needed("variable");
        let read = |piece| {
            let text: String = self.document.parse_as(piece, A_VARIABLE)?;
            Some(self.variable_named(piece, &text, is_written))
        };
        piece.and_then(read).unwrap_or_default()
    }

    /// The argument `value`, which is needed unless it has a default.
    pub(crate) fn value(&mut self, default: Option<i64>) -> Value {
        let piece = if default.is_some() {
            self.given("value")
        } else {
            self.needed("value")
        };
        let value = piece.and_then(|piece| match piece.0 {
            "true" => Some(Value::Number(1)),
            "false" => Some(Value::Number(0)),
            text if text.starts_with('"') => {
                let text: String = self.document.parse(piece)?;
                Some(Value::Variable(self.variable_named(piece, &text, false)))
            }
            text if text.starts_with(char::is_uppercase) => {
                self.word(piece, ("value", &[]), VALUES.iter())
            }
            _ => self
                .document
                .parse_as(piece, "a whole number")
                .map(Value::Number),
        });
        value.unwrap_or(Value::Number(default.unwrap_or(0)))
    }

    pub(crate) fn text_at(&mut self, piece: Piece<'p>) -> Text {
        let markup: String = self.document.parse(piece).unwrap_or_default();
        let is_relative = |name: &&str| {
            ["self.", "other.", "parent."]
                .iter()
                .any(|it| name.starts_with(it))
        };
        let relative = LiveText::shown_variables(&markup).filter(is_relative);
        let fields: Vec<_> = relative
            .map(|it| (format!("{{{it}}}"), self.variable_named(piece, it, false)))
            .collect();
        let rest = fields
            .iter()
            .fold(markup.clone(), |rest, (field, _)| rest.replace(field, "0"));
        self.context
            .at(self.document, piece, |context| context.require_text(&rest));
        Text { markup, fields }
    }

    /// An argument that is empty by default.
    pub(crate) fn text(&mut self, name: &str) -> Text {
        self.given(name)
            .map(|piece| self.text_at(piece))
            .unwrap_or_default()
    }

    /// The argument `tag`, without its `#`.
    pub(crate) fn tag(&mut self, is_given_out: bool) -> String {
        let bare = |tag: &str| tag.trim_start_matches('#').to_owned();
        bare(&self.checked::<String>("tag", |tag, context| {
            match bare(tag).as_str() {
                tag if tag.is_empty() || tag.contains(['#', '.']) => {
                    Err("a tag is a name with no `#` or `.` in it")?;
                }
                tag if is_given_out => context.write(NameKind::Tag, tag),
                PLAYER => {}
                tag => context.mention(NameKind::Tag, tag, false),
            }
            Ok(())
        }))
    }
}
