//! Commands that talk, and wait for the player.

use crate::rules::state::RuleStates;
use bevy::ecs::entity_disabling::Disabled;
use glyphstage_save::SaveLoaded;
use std::sync::Arc;

use bevy::prelude::*;
use glyphstage_core::{SpawnKey, StateApp, StateClass, StateDef};
use glyphstage_schema::{Arguments, RuleCommand, RuleContext, Statement, Value, Wait, WordApp};
use glyphstage_text::RuleText;
use glyphstage_ui::Dialogue;

/// Graphemes a second.
const TEXT_SPEED: f32 = 45.0;

pub(super) fn plugin(app: &mut App) {
    app.register_component_state(StateDef::<SpokenBy>::link("kit.spoken_by"))
        .register_unkept::<Speeches>(StateClass::Derived)
        .add_observer(close_orphans)
        .add_command_word("Say(text, speaker)", |arguments| {
            Say::read(arguments, Vec::new())
        })
        .add_command_word("Choose(text, options, speaker)", read_choice);
}

/// The actor whose rule a dialogue belongs to, and ends with.
#[derive(Component)]
#[relationship(relationship_target = Speeches)]
struct SpokenBy(Entity);

#[derive(Component)]
#[relationship_target(relationship = SpokenBy, linked_spawn)]
struct Speeches(Vec<Entity>);

#[derive(Debug)]
pub(crate) struct Say {
    speaker: RuleText,
    pages: Vec<RuleText>,
    choices: Vec<RuleText>,
}

impl Say {
    fn read(arguments: &mut Arguments, choices: Vec<RuleText>) -> Option<Self> {
        let speaker = RuleText::read_or_empty(arguments, "speaker");
        let text = arguments.node_of("text")?;
        if text.one_or_many().is_empty() {
            arguments.reader.error(text.span, "there is nothing to say");
        }
        let pages = text
            .one_or_many()
            .iter()
            .filter_map(|page| RuleText::read_node(arguments, page));
        Some(Self {
            speaker,
            pages: pages.collect(),
            choices,
        })
    }
}

fn read_choice(arguments: &mut Arguments) -> Option<Statement> {
    let options = arguments.node_of("options");
    if let Some(node) = options
        && matches!(&node.value, Value::Map(entries) if entries.is_empty())
    {
        arguments
            .reader
            .error(node.span, "there is nothing to choose from");
    }
    let (mut choices, mut arms) = (Vec::new(), Vec::new());
    for (label, commands) in arguments.reader.entries(options) {
        choices.extend(RuleText::read_node(arguments, label));
        arms.push(arguments.scope.commands(arguments.reader, Some(commands)));
    }
    Some(Statement::Choice(
        Arc::new(Say::read(arguments, choices)?),
        arms,
    ))
}

/// Closes each dialogue whose rule an update has taken away, or has asked again in new words.
fn close_orphans(
    _: On<SaveLoaded>,
    dialogues: Query<(Entity, &SpawnKey, &SpokenBy), Allow<Disabled>>,
    owners: Query<&RuleStates, Allow<Disabled>>,
    mut commands: Commands,
) {
    for (dialogue, key, &SpokenBy(owner)) in &dialogues {
        let mut runs = owners.get(owner).into_iter().flat_map(RuleStates::runs);
        if !runs
            .any(|run| matches!(&run.wait, Some(Wait::Command(awaited)) if awaited.contains(key)))
        {
            commands.entity(dialogue).try_despawn();
        }
    }
}

/// The dialogue that the rule waits for, if it is still open.
fn awaited_dialogue(context: &RuleContext) -> Option<Entity> {
    let speeches = context.world.get::<Speeches>(context.owner)?;
    let is_awaited = |&speech: &Entity| {
        context
            .world
            .get(speech)
            .is_some_and(|key| context.awaited().contains(key))
    };
    speeches.iter().find(is_awaited)
}

impl RuleCommand for Say {
    fn run(&self, context: &mut RuleContext) {
        let mut fill = |texts: &[RuleText]| {
            texts
                .iter()
                .map(|text| text.fill(context))
                .collect::<Vec<_>>()
        };
        let pages = fill(&self.pages);
        let choices = fill(&self.choices);
        let mut dialogue = Dialogue::new(self.speaker.fill(context), pages).with_choices(choices);
        dialogue.speed = TEXT_SPEED;
        let dialogue = context
            .world
            .spawn((dialogue, SpokenBy(context.owner)))
            .id();
        context.run.answer = None;
        context.wait_until_done(&[dialogue]);
    }

    fn is_done(&self, context: &mut RuleContext) -> bool {
        awaited_dialogue(context).is_none()
    }

    fn cancel(&self, context: &mut RuleContext) {
        if let Some(dialogue) = awaited_dialogue(context) {
            context.world.despawn(dialogue);
        }
    }
}
