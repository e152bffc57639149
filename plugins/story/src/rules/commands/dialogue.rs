//! Commands that talk, and wait for the player.

use std::any::Any;
use std::sync::Arc;

use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;
use glyphstage_core::{OwnerApp, Player, SpawnKey, StateApp, StateClass, StateDef};
use glyphstage_motion::{Chase, Facing, Halted, Patrol, Wander};
use glyphstage_save::SaveLoaded;
use glyphstage_schema::{
    Arguments, RuleCommand, RuleContext, RuleResult, Run, Statement, Target, Wait, WordApp,
};
use glyphstage_text::RuleText;
use glyphstage_ui::{Dialogue, Portraits};

use super::options::Options;
use crate::rules::locks::Locks;
use crate::rules::rule::Rule;
use crate::rules::scripts::Scripts;
use crate::rules::state::{RuleStates, Rules};

/// Graphemes a second.
const TEXT_SPEED: f32 = 45.0;

pub(super) fn plugin(app: &mut App) {
    app.register_component_state(StateDef::<SpokenBy>::link("kit.spoken_by"))
        .register_unkept::<Speeches>(StateClass::Derived)
        .add_owner_link::<SpokenBy>()
        .add_observer(close_orphans)
        .add_command_word("Say(text, speaker)", |arguments| {
            Say::read(arguments, Options::default())
        })
        .add_command_word("Choose(text, options, speaker, cancel)", |arguments| {
            let (options, arms) = Options::read(arguments);
            Some(Statement::Choice(
                Arc::new(Say::read(arguments, options)?),
                arms,
            ))
        });
}

/// The actor whose rule a dialogue belongs to, and ends with.
#[derive(Component)]
#[relationship(relationship_target = Speeches)]
pub(crate) struct SpokenBy(pub(super) Entity);

#[derive(Component)]
#[relationship_target(relationship = SpokenBy, linked_spawn)]
pub(crate) struct Speeches(Vec<Entity>);

#[derive(Debug)]
pub(crate) struct Say {
    speaker: RuleText,
    pages: Vec<RuleText>,
    options: Options,
}

impl Say {
    fn read(arguments: &mut Arguments, options: Options) -> Option<Self> {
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
            options,
        })
    }
}

/// Whether a run waits at a choice whose options come from data, which an update may have changed.
fn waits_at_computed_choice(run: &Run, rule: &Rule, scripts: &Scripts) -> bool {
    let command = scripts
        .program(run.script.as_ref(), rule)
        .and_then(|it| it.command_before(run.next));
    let say = command.and_then(|it| (it as &dyn Any).downcast_ref::<Say>());
    run.wait.is_some() && run.answer.is_none() && say.is_some_and(|say| say.options.are_computed())
}

/// Closes each dialogue whose rule an update has taken away, or has asked again in new words.
fn close_orphans(
    loaded: On<SaveLoaded>,
    dialogues: Query<(Entity, &SpawnKey, &SpokenBy), Allow<Disabled>>,
    mut owners: Query<(&Rules, &mut RuleStates), Allow<Disabled>>,
    scripts: Res<Scripts>,
    mut commands: Commands,
) {
    for (dialogue, key, &SpokenBy(owner)) in &dialogues {
        if let (true, Ok((rules, mut states))) = (loaded.is_updated, owners.get_mut(owner)) {
            for (rule, run) in states.runs_mut(rules) {
                if waits_at_computed_choice(run, rule, &scripts) {
                    (run.wait, run.next) = (None, run.next - 1);
                }
            }
        }
        let mut runs = owners
            .get(owner)
            .into_iter()
            .flat_map(|(_, states)| states.runs());
        if !runs
            .any(|run| matches!(&run.wait, Some(Wait::Command(awaited)) if awaited.contains(key)))
        {
            commands.entity(dialogue).try_despawn();
        }
    }
}

/// The dialogue that the rule waits for, if it is still open.
fn awaited_dialogue(context: &RuleContext) -> Option<Entity> {
    let speeches = context.component::<Speeches>(context.owner)?;
    let is_awaited = |&speech: &Entity| {
        context
            .component(speech)
            .is_some_and(|key| context.awaited().contains(key))
    };
    speeches.iter().find(is_awaited)
}

/// Has an actor that speaks stand still, and look at the player that it speaks to.
fn turn_to_player(context: &mut RuleContext) -> RuleResult {
    let speaker = context.owner;
    let listener = match context.other.filter(|&it| context.has_tag(it, Player::TAG)) {
        _ if context.has_tag(speaker, Player::TAG) => return Ok(()),
        Some(player) => context.position(player),
        None => context.nearest(&Target::player())?.map(|(_, at)| at),
    };
    let ends = listener.zip(context.position(speaker));
    let way = ends.and_then(|(to, from)| Facing::of(to - from));
    if let Some((way, mut facing)) = way.zip(context.component_mut::<Facing>(speaker)) {
        facing.set_if_neq(way);
    }
    let roams = |it: EntityRef| {
        it.contains::<Chase>() || it.contains::<Patrol>() || it.contains::<Wander>()
    };
    if context.entity(speaker).is_some_and(roams) {
        context.world().entity_mut(speaker).insert(Halted);
        context.world().resource_mut::<Locks>().speakers = true;
    }
    Ok(())
}

impl RuleCommand for Say {
    fn run(&self, context: &mut RuleContext) -> RuleResult {
        let pages = self.pages.iter().map(|page| page.fill(context));
        let pages = pages.collect::<RuleResult<Vec<_>>>()?;
        let mut dialogue = Dialogue::new(self.speaker.fill(context)?, pages);
        for (index, offer) in self.options.offer(context)?.into_iter().enumerate() {
            dialogue.choices.push(offer.label);
            dialogue
                .disabled
                .extend((!offer.is_enabled).then_some(index));
        }
        (dialogue.speed, dialogue.must_choose) = (TEXT_SPEED, self.options.must_choose);
        let portraits = context.world().get_resource::<Portraits>();
        dialogue.portrait = portraits.and_then(|it| it.get(self.speaker.written()).cloned());
        turn_to_player(context)?;
        let speaker = SpokenBy(context.owner);
        let dialogue = context.world().spawn((dialogue, speaker)).id();
        context.run.answer = None;
        context.wait_until_done(&[dialogue]);
        Ok(())
    }

    fn is_done(&self, context: &mut RuleContext) -> RuleResult<bool> {
        Ok(awaited_dialogue(context).is_none())
    }

    fn resume(&self, context: &mut RuleContext) {
        self.options.take_answer(context);
    }

    fn cancel(&self, context: &mut RuleContext) {
        if let Some(dialogue) = awaited_dialogue(context) {
            context.world().despawn(dialogue);
        }
    }
}
