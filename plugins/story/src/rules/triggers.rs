//! The words of `when`.

use std::time::Duration;

use glyphstage_input::ActionKind;
use glyphstage_scene::reading::{NameKind, RuleOwner};

use super::call::{Call, Word};
use super::subjects::{Target, Text, Variable};
use crate::inbox::WidgetEvent;

pub(crate) enum Trigger {
    Start,
    Contact(Edge, Target),
    Step(Edge, Target),
    Pass(Target),
    Interact { prompt: Text, action: String },
    Pressed(String),
    After(Duration),
    Every(Duration),
    Widget(WidgetEvent, Target),
    Changed(Variable),
    Signal(String),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Edge {
    Begin,
    During,
    End,
}

impl Trigger {
    pub(crate) fn has_other(&self) -> bool {
        use Trigger::{After, Changed, Every, Pressed, Start};
        !matches!(self, Start | Pressed(_) | After(_) | Every(_) | Changed(_))
    }
}

pub(crate) const WORDS: &[Word<Trigger>] = &[
    Word("Start", |_| Trigger::Start),
    Word("Enter(with)", |call| {
        Trigger::Contact(Edge::Begin, neighbor(call))
    }),
    Word("Stay(with)", |call| {
        Trigger::Contact(Edge::During, neighbor(call))
    }),
    Word("Exit(with)", |call| {
        Trigger::Contact(Edge::End, neighbor(call))
    }),
    Word("StepOn(with)", |call| {
        Trigger::Step(Edge::Begin, neighbor(call))
    }),
    Word("StepOff(with)", |call| {
        Trigger::Step(Edge::End, neighbor(call))
    }),
    Word("Pass(who)", |call| {
        needs_a_place(call);
        Trigger::Pass(call.optional_target("who").unwrap_or_else(Target::player))
    }),
    Word("Interact(prompt, action)", |call| {
        needs_a_place(call);
        let action = call
            .given("action")
            .map_or("confirm".into(), |_| button(call));
        Trigger::Interact {
            prompt: call.text("prompt"),
            action,
        }
    }),
    Word("Pressed(action)", |call| Trigger::Pressed(button(call))),
    Word("After(seconds)", |call| Trigger::After(call.seconds(None))),
    Word("Every(seconds)", |call| Trigger::Every(call.seconds(None))),
    Word("Committed(who)", |call| {
        widget(call, WidgetEvent::Committed)
    }),
    Word("ValueChanged(who)", |call| {
        widget(call, WidgetEvent::ValueChanged)
    }),
    Word("Cancelled(who)", |call| {
        widget(call, WidgetEvent::Cancelled)
    }),
    Word("Changed(variable)", |call| {
        Trigger::Changed(call.variable(false))
    }),
    Word("Signal(name)", |call| {
        Trigger::Signal(call.checked("name", |name: &String, context| {
            context.define(NameKind::HeardSignal, name);
            context.mention(NameKind::Signal, name, true);
            Ok(())
        }))
    }),
];

fn needs_a_place(call: &mut Call) {
    if call.owner == RuleOwner::Scene {
        let cause = format!(
            "a scene has no place, so `{}` is for an actor's rules",
            call.piece.name()
        );
        call.document.error(call.piece, cause);
    }
}

fn neighbor(call: &mut Call) -> Target {
    needs_a_place(call);
    call.filter("with").unwrap_or(Target::Any)
}

fn button(call: &mut Call) -> String {
    call.checked("action", |name: &String, context| {
        context.require_action(name, Some(ActionKind::Button))
    })
}

fn widget(call: &mut Call, event: WidgetEvent) -> Trigger {
    call.context
        .define(NameKind::ActorVariable, super::runner::WIDGET_VALUE);
    Trigger::Widget(event, call.who())
}
