//! Commands that tag, move, switch and remove actors.

use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;
use glyphstage_core::{Tags, Teleport, enable};
use glyphstage_schema::{Place, Role, RuleCommand, RuleContext, Target, WordApp};

use crate::lifetime::despawn_after_rules;

pub(super) fn plugin(app: &mut App) {
    app.add_command_word("Tag(who, tag)", |arguments| {
        Some(OnActors(
            arguments.who(),
            Action::Tag(arguments.tag("tag", Role::Write)?),
        ))
    })
    .add_command_word("Untag(who, tag)", |arguments| {
        Some(OnActors(
            arguments.who(),
            Action::Untag(arguments.tag("tag", Role::Read)?),
        ))
    })
    .add_command_word("Teleport(who, to)", |arguments| {
        Some(OnActors(
            arguments.who(),
            Action::Teleport(arguments.place("to")?),
        ))
    })
    .add_command_word("Despawn(who)", |arguments| {
        Some(OnActors(arguments.who(), Action::Despawn))
    })
    .add_command_word("Enable(who)", |arguments| {
        Some(OnActors(arguments.who(), Action::Enable))
    })
    .add_command_word("Disable(who)", |arguments| {
        Some(OnActors(arguments.who(), Action::Disable))
    });
}

#[derive(Debug)]
struct OnActors(Target, Action);

#[derive(Debug)]
enum Action {
    Tag(String),
    Untag(String),
    Teleport(Place),
    Despawn,
    Enable,
    Disable,
}

impl RuleCommand for OnActors {
    fn run(&self, context: &mut RuleContext) {
        let Self(who, action) = self;
        match action {
            Action::Tag(tag) => context.for_each(who, |actor| {
                actor
                    .entry::<Tags>()
                    .or_default()
                    .get_mut()
                    .insert(tag.clone());
            }),
            Action::Untag(tag) => context.for_each(who, |actor| {
                if let Some(mut tags) = actor.get_mut::<Tags>() {
                    tags.remove(tag);
                }
            }),
            Action::Teleport(to) => teleport(context, who, to),
            Action::Despawn => {
                for actor in context.all_actors(who) {
                    despawn_after_rules(context.world, actor);
                }
            }
            Action::Enable => {
                let actors = context.all_actors(who);
                context.for_each_of(&actors, enable);
            }
            Action::Disable => context.for_each(who, |actor| _ = actor.insert(Disabled)),
        }
    }
}

fn teleport(context: &mut RuleContext, who: &Target, to: &Place) {
    let Some(to) = context.point(to) else { return };
    for actor in context.actors(who) {
        let to_world = context.look_up(|lookup| lookup.placements.parent_to_world(actor));
        let at = to_world.inverse().transform_point2(to);
        if at.is_finite()
            && let Ok(actor) = context.world.get_entity_mut(actor)
        {
            Teleport(at).apply(actor);
        }
    }
}
