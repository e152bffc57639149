//! The rules' words for saves.

use bevy::prelude::*;
use glyphstage_schema::{Arguments, RuleCommand, RuleCondition, RuleContext, WordApp};

use crate::{SaveSlot, Saves};

pub(crate) fn plugin(app: &mut App) {
    app.add_command_word("Save(slot)", |arguments| {
        read_slot(arguments).map(SlotCommand::Save)
    })
    .add_command_word("Load(slot)", |arguments| {
        read_slot(arguments).map(SlotCommand::Load)
    })
    .add_condition_word("Saved(slot)", |arguments| read_slot(arguments).map(Saved));
}

/// A number or a name, and the latest by default.
fn read_slot(arguments: &mut Arguments) -> Option<SaveSlot> {
    match arguments.optional_node("slot") {
        None => Some(SaveSlot::Latest),
        Some(node) if node.name().is_some() => arguments.value("slot"),
        Some(_) => arguments.value("slot").map(SaveSlot::Numbered),
    }
}

#[derive(Debug)]
enum SlotCommand {
    Save(SaveSlot),
    Load(SaveSlot),
}

impl RuleCommand for SlotCommand {
    fn run(&self, context: &mut RuleContext) {
        let mut saves = context.world.resource_mut::<Saves>();
        match *self {
            Self::Save(slot) => saves.save(slot),
            Self::Load(slot) => saves.load(slot),
        }
    }
}

#[derive(Debug)]
struct Saved(SaveSlot);

impl RuleCondition for Saved {
    fn holds(&self, context: &mut RuleContext) -> bool {
        context.world.resource::<Saves>().find(self.0).is_some()
    }
}
