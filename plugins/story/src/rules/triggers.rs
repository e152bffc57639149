//! The words of `when`.

use std::time::Duration;

use bevy::prelude::*;
use glyphstage_input::{ActionKind, CheckActions};
use glyphstage_schema::{Arguments, Author, Role, RuleOwner, SymbolKind, Target, Variable, Words};
use glyphstage_text::RuleText;

use crate::inbox::{MoveEvent, WidgetEvent};

/// The variable of a widget that holds its value, once a rule has heard from it.
pub(crate) const WIDGET_VALUE: &str = "value";

#[derive(Debug)]
pub(crate) enum Trigger {
    Start,
    Contact(Edge, Target),
    Step(Edge, Target),
    Pass(Target),
    Move(MoveEvent, Target),
    Interact { prompt: RuleText, action: String },
    Pressed(String),
    After(Duration),
    Every(Duration),
    Widget(WidgetEvent, Target),
    Changed(Variable),
    Signal(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Edge {
    Begin,
    During,
    End,
}

impl Trigger {
    pub(crate) fn has_other(&self) -> bool {
        use Trigger::{After, Changed, Every, Pressed, Start};
        !matches!(
            self,
            Start
                | Self::Move(MoveEvent::Jumped, _)
                | Pressed(_)
                | After(_)
                | Every(_)
                | Changed(_)
        )
    }
}

pub(crate) fn plugin(app: &mut App) {
    let mut add = |signature, read: fn(&mut Arguments) -> Option<Trigger>| {
        Words::add(app, signature, Author::Kit, read);
    };
    add("Start", |_| Some(Trigger::Start));
    add("Enter(with)", |arguments| {
        Some(Trigger::Contact(Edge::Begin, neighbor(arguments)))
    });
    add("Stay(with)", |arguments| {
        Some(Trigger::Contact(Edge::During, neighbor(arguments)))
    });
    add("Exit(with)", |arguments| {
        Some(Trigger::Contact(Edge::End, neighbor(arguments)))
    });
    add("StepOn(with)", |arguments| {
        Some(Trigger::Step(Edge::Begin, neighbor(arguments)))
    });
    add("StepOff(with)", |arguments| {
        Some(Trigger::Step(Edge::End, neighbor(arguments)))
    });
    add("Jumped", |arguments| {
        require_a_place(arguments);
        Some(Trigger::Move(MoveEvent::Jumped, Target::Any))
    });
    add("Landed(with)", |arguments| {
        Some(Trigger::Move(MoveEvent::Landed, neighbor(arguments)))
    });
    add("Crushed(with)", |arguments| {
        Some(Trigger::Move(MoveEvent::Crushed, neighbor(arguments)))
    });
    add("Pass(who)", |arguments| {
        require_a_place(arguments);
        let who = arguments.optional("who", Arguments::target);
        Some(Trigger::Pass(who.unwrap_or_else(Target::player)))
    });
    add("Interact(prompt, action)", |arguments| {
        require_a_place(arguments);
        Some(Trigger::Interact {
            prompt: RuleText::read_or_empty(arguments, "prompt"),
            action: arguments
                .optional("action", button)
                .unwrap_or("confirm".into()),
        })
    });
    add("Pressed(action)", |arguments| {
        button(arguments, "action").map(Trigger::Pressed)
    });
    add("After(seconds)", |arguments| {
        arguments.time("seconds").map(Trigger::After)
    });
    add("Every(seconds)", |arguments| {
        arguments.time("seconds").map(Trigger::Every)
    });
    add("Committed(who)", |arguments| {
        Some(widget(arguments, WidgetEvent::Committed))
    });
    add("ValueChanged(who)", |arguments| {
        Some(widget(arguments, WidgetEvent::ValueChanged))
    });
    add("Cancelled(who)", |arguments| {
        Some(widget(arguments, WidgetEvent::Cancelled))
    });
    add("Changed(variable)", |arguments| {
        arguments
            .variable("variable", Role::Read)
            .map(Trigger::Changed)
    });
    add("Signal(name)", |arguments| {
        let name = arguments.checked("name", |name: &String, context| {
            context.symbol(SymbolKind::Signal, name, Role::ReadIfThere);
            Ok(())
        });
        name.map(Trigger::Signal)
    });
}

fn require_a_place(arguments: &mut Arguments) {
    if arguments.scope.owner == RuleOwner::Scene {
        let word = arguments.node.name().unwrap_or_default();
        let cause = format!("a scene has no place, so `{word}` is for an actor's rules");
        arguments.reader.error(arguments.node.span, cause);
    }
}

fn neighbor(arguments: &mut Arguments) -> Target {
    require_a_place(arguments);
    arguments
        .optional("with", Arguments::filter)
        .unwrap_or(Target::Any)
}

fn button(arguments: &mut Arguments, name: &str) -> Option<String> {
    arguments.checked(name, |action: &String, context| {
        context.require_action(action, Some(ActionKind::Button))
    })
}

fn widget(arguments: &mut Arguments, event: WidgetEvent) -> Trigger {
    let at = arguments.node.span;
    arguments
        .reader
        .symbol(at, SymbolKind::ActorVariable, WIDGET_VALUE, Role::Define);
    Trigger::Widget(event, arguments.who())
}
