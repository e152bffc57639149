//! The language of a game's files: its syntax tree, its diagnostics and its registries.
//!
//! Each file is parsed once to a tree of [`SyntaxNode`]s. The loader walks that tree with a [`Reader`], and
//! hands each part to the plugin that registered it. The kit's plugins and a game's use the same calls:
//!
//! | To add | Use |
//! |---|---|
//! | A component | `#[derive(Reflect)]` and `#[reflect(Component, Default)]` |
//! | A check of one | [`CheckApp`] |
//! | A section of a scene or of `game.ron`, a field of actors, or an importer | [`SchemaApp`] |
//! | A rule's command or condition | [`WordApp`] |
//! | A function of expressions | [`FunctionApp`] |
//! | What an editor says of any of these | [`DescribeApp`] |

mod checks;
mod components;
mod de;
mod definition;
mod descriptions;
mod diagnostics;
mod edit;
mod expression;
mod game;
mod importer;
mod language;
mod links;
mod lints;
mod reader;
mod registry;
mod rules;
mod stored;
mod symbols;
mod syntax;

use bevy::prelude::*;
use glyphstage_core::{
    CorePlugin, DisplayPose, Persistent, Player, RequirePlugin, StateApp, StateDef,
};

pub use checks::{CheckApp, CheckContext, WrittenActor, ensure};
pub use components::{ComponentDef, ComponentRegistry};
pub use de::{ValueError, from_node};
pub use definition::{ActorDef, Attachment, MapDef, SceneDef, Setting};
pub use descriptions::{DescribeApp, Descriptions};
pub use diagnostics::{
    ErrorMessage, LoadError, Location, Probe, Problem, Report, Source, Sources, Suggestion,
};
pub use edit::{ComputedEdit, EditApp, EditLog, WrittenComponents};
pub use expression::{
    Assignment, Expression, FunctionApp, FunctionCall, Functions, Kinds, LiteralCall, Operation,
    Part, RuleError, RuleResult, Template, TemplateField, Templates, TextUse, Variable, is_true,
    point_value, tile_value,
};
pub use game::GameDef;
pub use importer::{FileFormat, Import, Importer};
pub use language::{ActorSpawned, KeptComponent, Language, SchemaApp, Section, SectionOrder};
pub use links::ReservedActors;
pub use reader::Reader;
pub use registry::Author;
pub use rules::{
    ActorLookup, Arguments, Call, Computed, Condition, Frame, Local, LocalName, Locals, Loop,
    Place, RuleCache, RuleCommand, RuleCondition, RuleContext, RuleOwner, RuleScope, Run,
    ScriptCall, Selector, Statement, Target, Wait, WordApp, Words, Work,
};
pub use stored::StoredRon;
pub use symbols::{Occurrence, Role, SymbolKind, Symbols};
pub use syntax::{
    Body, Field, FileId, Group, Pairing, Parsed, Sketch, Span, SyntaxError, SyntaxNode,
    SyntaxValue, extend, merge, parse,
};

/// Registers the part of the language that belongs to no other plugin. The loader adds it.
#[derive(Default)]
pub struct SchemaPlugin;

impl Plugin for SchemaPlugin {
    fn build(&self, app: &mut App) {
        if app.is_repeat::<Self>() {
            return;
        }
        app.add_plugins((CorePlugin, links::plugin, rules::plugin, expression::plugin))
            .add_game_section("tables", expression::read_tables)
            .register_component_state(StateDef::<EditLog>::transient("kit.edits").saved())
            .register_component_state(StateDef::<WrittenComponents>::transient("kit.written"))
            .add_file_suffixes(&[".ron"])
            .register_type::<DisplayPose>()
            .register_type::<Persistent>()
            .register_type::<Player>()
            .add_component_check::<Player>(|_, context| {
                context.symbol(SymbolKind::Tag, Player::TAG, Role::Define);
                Ok(())
            });
    }

    fn is_unique(&self) -> bool {
        false
    }
}
