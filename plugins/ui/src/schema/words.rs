//! The commands `Toast`, `Float`, `Log`, `Open` and `Close`, and a widget's `value` and `chosen`.

use std::time::Duration;

use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;
use glyphstage_core::{Actor, enable};
use glyphstage_schema::{
    Arguments, Computed, ErrorMessage, FunctionApp, Kinds, Place, RuleCommand, RuleContext,
    RuleResult, Target, WordApp,
};
use glyphstage_text::RuleText;

use crate::screens::Screens;
use crate::widget::WidgetState;
use crate::{Dismiss, FloatingTexts, Layout, List, MessageLog, Modal, Toast, Toasts};

/// Ends the walk up a hierarchy that has been bent into a loop.
const MAX_DEPTH: usize = 256;

/// A log lays all its messages out again for each new one.
const MAX_LOG_BYTES: usize = 4096;

pub(super) fn plugin(app: &mut App) {
    app.add_command_word("Toast(text, title, seconds)", |arguments| {
        Some(UiCommand::Toast {
            title: RuleText::read_or_empty(arguments, "title"),
            time: arguments.seconds_or(3.0),
            text: RuleText::read(arguments, "text")?,
        })
    })
    .add_command_word("Log(text, to)", |arguments| {
        let to = arguments.optional("to", Arguments::target);
        Some(UiCommand::Log(RuleText::read(arguments, "text")?, to))
    })
    .add_actor_property("value", Kinds::ANY, |world, widget| {
        world.get::<WidgetState>(widget)?.reported_value.to_value()
    })
    .add_actor_property("chosen", Kinds::ANY, |world, list| {
        Some(world.get::<List>(list)?.shown_item.clone())
    })
    .add_command_word("Float(text, at, seconds)", |arguments| {
        let at = match arguments.optional_node("at") {
            Some(_) => arguments.place("at"),
            None => Some(Place::Actor(arguments.own_or("at", Arguments::target))),
        };
        let time = arguments.seconds_or(0.8);
        Some(UiCommand::Float(
            RuleText::read(arguments, "text")?,
            at?,
            time,
        ))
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
        time: Computed<Duration>,
    },
    /// With no target, to every log.
    Log(RuleText, Option<Target>),
    Float(RuleText, Place, Computed<Duration>),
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
    fn run(&self, context: &mut RuleContext) -> RuleResult {
        match self {
            Self::Toast { title, text, time } => {
                let toast = Toast::new(text.fill(context)?).with_title(title.fill(context)?);
                let time = context.get(time)?;
                context
                    .world()
                    .resource_mut::<Toasts>()
                    .show(toast.lasting(time.as_secs_f32()));
            }
            Self::Log(text, to) => log(context, text, to.as_ref())?,
            Self::Float(text, at, time) => {
                let (text, time) = (text.fill(context)?, context.get(time)?);
                if let Some(at) = context.point(at)? {
                    context.world().resource_mut::<FloatingTexts>().show(
                        text,
                        at,
                        time.as_secs_f32(),
                    );
                }
            }
            Self::OpenScreen(name) => {
                Screens::open(name, &mut context.world().spawn(Actor::default()));
            }
            Self::Open(what) => {
                let nodes = context.all_actors(what)?;
                context.for_each_of(&nodes, |node| {
                    keep_when_dismissed(node);
                    enable(node);
                });
            }
            Self::Close(what) => {
                let owner = context.owner;
                let nodes = match what {
                    Some(what) => context.actors(what)?,
                    None => Vec::from_iter(root_above(context.world(), owner)),
                };
                context.for_each_of(&nodes, |node| _ = node.insert(Disabled));
            }
        }
        Ok(())
    }
}

fn log(context: &mut RuleContext, text: &RuleText, to: Option<&Target>) -> RuleResult {
    let all = |logs: Query<Entity, (With<MessageLog>, Allow<Disabled>)>| Vec::from_iter(logs);
    let logs = match to {
        Some(to) => context.all_actors(to)?,
        None => context.world().run_system_cached(all).unwrap_or_default(),
    };
    let (line, mut is_written) = (text.fill(context)?, false);
    if line.len() > MAX_LOG_BYTES {
        return Err(format!("a message in a log is limited to {MAX_LOG_BYTES} bytes").into());
    }
    for log in logs {
        if let Some(mut log) = context.component_mut::<MessageLog>(log) {
            log.push(line.as_str());
            is_written = true;
        }
    }
    if !is_written {
        context.fault("no-log", "`Log` needs a node with a `MessageLog`");
    }
    Ok(())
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
