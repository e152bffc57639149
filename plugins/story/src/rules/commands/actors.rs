//! Commands that tag, move, switch and remove actors.

use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;
use glyphstage_core::{SpawnKey, Tags, Teleport, enable, placement_of};
use glyphstage_schema::{
    Computed, Place, Role, RuleCommand, RuleContext, RuleResult, Target, WordApp,
};

use crate::inbox::Inbox;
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
    Tag(Computed<String>),
    Untag(Computed<String>),
    Teleport(Place),
    Despawn,
    Enable,
    Disable,
}

impl RuleCommand for OnActors {
    fn run(&self, context: &mut RuleContext) -> RuleResult {
        let Self(who, action) = self;
        match action {
            Action::Tag(tag) | Action::Untag(tag) => {
                let tag = context.get(tag)?;
                // Inserting the tags tells the index of actors, which changing them in place would not.
                context.for_each(who, |actor| {
                    let mut tags = actor.get::<Tags>().cloned().unwrap_or_default();
                    let has_changed = match action {
                        Action::Tag(_) => tags.insert(tag.clone()),
                        _ => tags.remove(&tag),
                    };
                    if has_changed {
                        actor.insert(tags);
                    }
                })?;
            }
            Action::Teleport(to) => teleport(context, who, to)?,
            Action::Despawn => {
                for actor in context.all_actors(who)? {
                    despawn_after_rules(context.world(), actor);
                }
            }
            Action::Enable => {
                let actors = context.all_actors(who)?;
                context.for_each_of(&actors, enable);
            }
            Action::Disable => context.for_each(who, |actor| _ = actor.insert(Disabled))?,
        }
        context.is_dirty = true;
        Ok(())
    }
}

fn teleport(context: &mut RuleContext, who: &Target, to: &Place) -> RuleResult {
    let Some(to) = context.point(to)? else {
        return Ok(());
    };
    for actor in context.actors(who)? {
        let world = context.world();
        let parent = world
            .get::<ChildOf>(actor)
            .and_then(|it| placement_of(world, it.parent()));
        let at = parent.unwrap_or_default().inverse().transform_point2(to);
        if at.is_finite()
            && let Ok(actor) = world.get_entity_mut(actor)
        {
            let key = actor.get::<SpawnKey>().copied();
            Teleport(at).apply(actor);
            let mut inbox = world.resource_mut::<Inbox>();
            inbox.teleported.extend(key);
            inbox.just_teleported.extend(key);
        }
    }
    Ok(())
}
