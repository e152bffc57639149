//! The `actions` of `game.ron`, and checks of what names an action.

use glyphstage_core::Value;
use std::collections::BTreeMap;

use bevy::prelude::*;
use glyphstage_schema::{
    CheckContext, ErrorMessage, FunctionApp, FunctionCall, Reader, RuleError, RuleResult,
    SchemaApp, SyntaxNode, point_value,
};

use crate::{ActionDef, ActionKind, Actions, Bindings, Control};

pub(crate) fn plugin(app: &mut App) {
    let check = |name: &str, context: &mut CheckContext| context.require_action(name, None);
    app.add_checked_rule_function("action(name: text) -> number|record", check, action_value);
    app.add_game_section("actions", read_actions);
}

/// The kinds of the actions that the game being read defines.
#[derive(Default)]
struct WrittenActions(BTreeMap<String, ActionKind>);

fn read_actions(reader: &mut Reader, map: &SyntaxNode) {
    let errors = reader.error_count();
    let mut actions = BTreeMap::<String, ActionDef>::new();
    for (name, definition) in reader.entries(Some(map)) {
        actions.extend(reader.value(name).zip(reader.value(definition)));
    }
    reader.game.lost_game_file |= reader.error_count() > errors;
    reader.data::<WrittenActions>().0 = actions
        .iter()
        .map(|(name, action)| (name.clone(), action.kind()))
        .collect();
    reader
        .game
        .settings
        .push(Box::new(move |world: &mut World| {
            for (name, definition) in &actions {
                Actions::define(world, name, definition.clone());
            }
        }));
}

/// Lets a check ask about the game's actions.
pub trait CheckActions {
    /// Fails unless the game has this action, and of this kind if one is given.
    fn require_action(&mut self, name: &str, kind: Option<ActionKind>) -> Result<(), String>;
}

impl CheckActions for CheckContext<'_, '_> {
    fn require_action(&mut self, name: &str, kind: Option<ActionKind>) -> Result<(), String> {
        let reader = self.reader();
        if reader.game.lost_game_file {
            return Ok(());
        }
        if name == Actions::INFO && !reader.data::<WrittenActions>().0.contains_key(name) {
            reader
                .data::<WrittenActions>()
                .0
                .insert(name.to_owned(), ActionKind::Button);
            reader.game.settings.push(Box::new(define_info));
        }
        let from_rust = reader.world().resource::<Actions>();
        let WrittenActions(written) = reader.data();
        let all = || {
            written
                .iter()
                .map(|(name, &kind)| (name.as_str(), kind))
                .chain(from_rust.defined())
        };
        let message = match (all().find(|&(known, _)| known == name), kind) {
            (None, _) => ErrorMessage::new(
                "unknown-action",
                format_args!("there is no action `{name}`"),
            )
            .suggesting(name, all().map(|(known, _)| known)),
            (Some((_, actual)), Some(wanted)) if actual != wanted => {
                format!("the action `{name}` is of the kind {actual:?}, but {wanted:?} is needed")
                    .into()
            }
            _ => return Ok(()),
        };
        Err(self.fail(message))
    }
}

/// Only a game that names `info` has it, and only on controls that do nothing else there.
fn define_info(world: &mut World) {
    if world.resource::<Actions>().kind(Actions::INFO).is_none() {
        let bindings = world.resource::<Bindings>();
        let is_free = |&control: &Control| {
            let typed = (control == Control::Key(KeyCode::KeyI)).then_some(Control::Char('i'));
            typed
                .into_iter()
                .chain([control])
                .all(|it| bindings.actions_on(it).next().is_none())
        };
        let controls = [
            Control::Key(KeyCode::KeyI),
            Control::Pad(GamepadButton::North),
        ];
        let definition = ActionDef::button(controls.into_iter().filter(is_free));
        Actions::define(world, Actions::INFO, definition);
    }
}

fn action_value(call: &mut FunctionCall) -> RuleResult<Value> {
    let (name, actions) = (call.text(0)?, call.world().resource::<Actions>());
    match actions.kind(&name) {
        Some(ActionKind::Button) => Ok(actions.pressed(&name).into()),
        Some(ActionKind::Axis) => Ok(actions.value(&name).into()),
        Some(ActionKind::Axis2d) => Ok(point_value(actions.axis_pair(&name))),
        None => Err(RuleError::new(
            "unknown-action",
            format_args!("there is no action `{name}`"),
        )),
    }
}
