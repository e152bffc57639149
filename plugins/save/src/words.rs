//! The rules' words for saves.

use bevy::prelude::*;
use glyphstage_schema::{
    Arguments, Computed, RuleCommand, RuleCondition, RuleContext, RuleResult, WordApp,
};

use crate::{History, SaveSlot, Saves};

pub(crate) fn plugin(app: &mut App) {
    app.add_command_word("Save(slot)", |arguments| {
        read_slot(arguments).map(SlotCommand::Save)
    })
    .add_command_word("Load(slot)", |arguments| {
        read_slot(arguments).map(SlotCommand::Load)
    })
    .add_command_word("Checkpoint", |arguments| {
        Some(read_history(arguments, HistoryCommand::Checkpoint))
    })
    .add_command_word("Undo", |arguments| {
        Some(read_history(arguments, HistoryCommand::Undo))
    })
    .add_command_word("Restart", |arguments| {
        Some(read_history(arguments, HistoryCommand::Restart))
    })
    .add_condition_word("Saved(slot)", |arguments| read_slot(arguments).map(Saved));
}

/// A number or a name, and the latest by default.
fn read_slot(arguments: &mut Arguments) -> Option<Computed<SaveSlot>> {
    match arguments.optional_node("slot") {
        None => Some(SaveSlot::Latest.into()),
        Some(node) if node.name().is_some() => {
            arguments.value::<SaveSlot>("slot").map(Computed::from)
        }
        Some(_) => Some(
            arguments
                .computed("slot", |_| Ok(()))?
                .map(SaveSlot::Numbered),
        ),
    }
}

#[derive(Debug)]
enum SlotCommand {
    Save(Computed<SaveSlot>),
    Load(Computed<SaveSlot>),
}

impl RuleCommand for SlotCommand {
    fn run(&self, context: &mut RuleContext) -> RuleResult {
        let (Self::Save(slot) | Self::Load(slot)) = self;
        let slot = context.get(slot)?;
        let mut saves = context.world().resource_mut::<Saves>();
        match self {
            Self::Save(_) => saves.save(slot),
            Self::Load(_) => saves.load(slot),
        }
        Ok(())
    }
}

#[derive(Debug)]
struct Saved(Computed<SaveSlot>);

impl RuleCondition for Saved {
    fn holds(&self, context: &mut RuleContext) -> RuleResult<bool> {
        let slot = context.get(&self.0)?;
        Ok(context.world().resource::<Saves>().find(slot).is_some())
    }
}

#[derive(Clone, Copy, Debug)]
enum HistoryCommand {
    Checkpoint,
    Undo,
    Restart,
}

/// Only a game that has `Checkpoint` pays for a copy of each tick's start.
fn read_history(arguments: &mut Arguments, command: HistoryCommand) -> HistoryCommand {
    arguments
        .reader
        .game
        .settings
        .push(Box::new(move |world: &mut World| {
            let is_new = !world.contains_resource::<History>();
            let mut history = world.get_resource_or_init::<History>();
            match command {
                HistoryCommand::Checkpoint if history.limit == 0 => {
                    history.limit = History::default().limit;
                }
                HistoryCommand::Undo | HistoryCommand::Restart if is_new => history.limit = 0,
                _ => {}
            }
        }));
    command
}

impl RuleCommand for HistoryCommand {
    fn run(&self, context: &mut RuleContext) -> RuleResult {
        let mut history = context.world().get_resource_or_init::<History>();
        match self {
            Self::Checkpoint => history.checkpoint(),
            Self::Undo => history.undo(),
            Self::Restart => history.restart(),
        }
        Ok(())
    }
}
