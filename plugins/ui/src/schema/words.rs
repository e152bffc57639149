//! The commands `Toast`, `Open` and `Close`.

use std::time::Duration;

use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;
use glyphstage_core::{Actor, enable};
use glyphstage_schema::{Arguments, ErrorMessage, RuleCommand, RuleContext, Target, WordApp};
use glyphstage_text::RuleText;

use crate::screens::Screens;
use crate::{Dismiss, Layout, Modal, Toast, Toasts};

/// Ends the walk up a hierarchy that has been bent into a loop.
const MAX_DEPTH: usize = 256;

pub(super) fn plugin(app: &mut App) {
    app.add_command_word("Toast(text, title, seconds)", |arguments| {
        Some(UiCommand::Toast {
            title: RuleText::read_or_empty(arguments, "title"),
            time: arguments.seconds_or(3.0),
            text: RuleText::read(arguments, "text")?,
        })
    })
    .add_command_word("Open(what)", read_open)
    .add_command_word("Close(what)", |arguments| {
        Some(UiCommand::Close(
            arguments.optional("what", Arguments::target),
        ))
    });
}

#[derive(Debug)]
enum UiCommand {
    Toast {
        title: RuleText,
        text: RuleText,
        time: Duration,
    },
    OpenScreen(String),
    Open(Target),
    /// With no target, all that the rule's actor is in.
    Close(Option<Target>),
}

fn read_open(arguments: &mut Arguments) -> Option<UiCommand> {
    let node = arguments.node_of("what")?;
    let Some(name) = node.name() else {
        return arguments.target("what").map(UiCommand::Open);
    };
    let known: Vec<_> = arguments
        .reader
        .world()
        .resource::<Screens>()
        .names()
        .collect();
    if !known.contains(&name) {
        arguments.reader.error(
            node.span,
            ErrorMessage::unknown("unknown-screen", "screen", name, &known),
        );
    } else if node.children().next().is_some() {
        arguments
            .reader
            .error(node.span, "a screen takes no arguments");
    }
    Some(UiCommand::OpenScreen(name.to_owned()))
}

impl RuleCommand for UiCommand {
    fn run(&self, context: &mut RuleContext) {
        match self {
            Self::Toast { title, text, time } => {
                let toast = Toast::new(text.fill(context)).with_title(title.fill(context));
                context
                    .world
                    .resource_mut::<Toasts>()
                    .show(toast.lasting(time.as_secs_f32()));
            }
            Self::OpenScreen(name) => {
                Screens::open(name, &mut context.world.spawn(Actor::default()));
            }
            Self::Open(what) => {
                let nodes = context.all_actors(what);
                context.for_each_of(&nodes, |node| {
                    keep_when_dismissed(node);
                    enable(node);
                });
            }
            Self::Close(what) => {
                let nodes = match what {
                    Some(what) => context.actors(what),
                    None => root_above(context.world, context.owner)
                        .into_iter()
                        .collect(),
                };
                context.for_each_of(&nodes, |node| _ = node.insert(Disabled));
            }
        }
    }
}

/// What a rule opens, it may open again.
fn keep_when_dismissed(node: &mut EntityWorldMut) {
    if let Some(mut modal) = node.get_mut::<Modal>()
        && modal.dismiss == Dismiss::Despawn
    {
        modal.dismiss = Dismiss::Hide;
    }
}

/// The outermost node of the UI that an entity is in.
fn root_above(world: &World, entity: Entity) -> Option<Entity> {
    let parent = |&child: &Entity| world.get::<ChildOf>(child).map(ChildOf::parent);
    let ancestors = std::iter::successors(Some(entity), parent).take(MAX_DEPTH);
    ancestors
        .take_while(|&node| world.get::<Layout>(node).is_some())
        .last()
}
