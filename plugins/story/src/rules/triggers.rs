//! The words of `when`.

use std::time::Duration;

use bevy::prelude::*;
use glyphstage_input::{ActionKind, Actions, CheckActions};
use glyphstage_motion::Facing;
use glyphstage_schema::{
    Arguments, Author, Computed, Condition, Expression, Local, Role, RuleOwner, SymbolKind, Target,
    Words,
};
use glyphstage_text::RuleText;

use crate::endings::{EndingKind, HearsEndings};
use crate::inbox::{MoveEvent, WidgetEvent};

/// The variable of a widget that holds its value, once a rule has heard from it.
pub(crate) const WIDGET_VALUE: &str = "value";

#[derive(Debug)]
pub(crate) enum Trigger {
    Start,
    Tick,
    Turn,
    Contact(Edge, Target),
    Step(Edge, Target),
    Pass(Target),
    Move(MoveEvent, Target),
    Interact {
        prompt: RuleText,
        action: String,
    },
    Input(Input),
    Clicked(Target),
    After(Computed<Duration>),
    Every(Computed<Duration>),
    Widget(WidgetEvent, Target),
    Changed(Expression),
    Becomes(Condition),
    Signal(String),
    /// With the name of the clip or the tween, unless any will do.
    Ended(EndingKind, Target, Option<String>),
}

/// A trigger as it is read, with the local that its `as` names.
pub(crate) struct When(pub(crate) Trigger, pub(crate) Option<Local>);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Edge {
    Begin,
    During,
    End,
}

#[derive(Debug)]
pub(crate) struct Input {
    action: String,
    event: InputEvent,
    direction: Option<Facing>,
}

#[derive(Clone, Copy, Debug)]
enum InputEvent {
    Pressed,
    Released,
    Held,
    Repeated,
    Pushed,
}

impl Input {
    /// The way that the action points, if it fires the rule in this tick. A button points right.
    pub(crate) fn direction(&self, actions: &Actions) -> Option<IVec2> {
        let action = &self.action;
        let way = match self.event {
            InputEvent::Pressed => IVec2::X * i32::from(actions.just_pressed(action)),
            InputEvent::Released => IVec2::X * i32::from(actions.just_released(action)),
            InputEvent::Held => actions.axis_pair(action).round().as_ivec2(),
            InputEvent::Repeated => actions.repeated_direction(action),
            InputEvent::Pushed => actions.pushed_direction(action),
        };
        let is_wanted = |wanted: Facing| way.dot(wanted.direction().as_ivec2()) > 0;
        (way != IVec2::ZERO && self.direction.is_none_or(is_wanted)).then_some(way)
    }
}

impl Trigger {
    pub(crate) fn has_other(&self) -> bool {
        use Trigger::{After, Becomes, Changed, Every, Input, Move, Start, Tick, Turn};
        !matches!(
            self,
            Start
                | Tick
                | Turn
                | Move(MoveEvent::Jumped, _)
                | Input(_)
                | After(_)
                | Every(_)
                | Changed(_)
                | Becomes(_)
        )
    }

    /// Whether rules can set it off within a tick, other than by a teleport.
    pub(crate) fn follows_rules(&self) -> bool {
        use Trigger::{Becomes, Changed, Ended, Signal, Start, Widget};
        matches!(
            self,
            Start | Changed(_) | Becomes(_) | Signal(_) | Ended(..) | Widget(..)
        )
    }

    /// The edge and the other party of a trigger that compares who is there with who was.
    pub(crate) fn neighbor(&self) -> Option<(Edge, &Target)> {
        match self {
            Self::Contact(edge, with) | Self::Step(edge, with) => Some((*edge, with)),
            Self::Pass(who) => Some((Edge::Begin, who)),
            _ => None,
        }
    }
}

fn add(
    app: &mut App,
    signature: &str,
    read: impl Fn(&mut Arguments) -> Option<Trigger> + Send + Sync + 'static,
) {
    Words::add(app, signature, Author::Kit, move |arguments| {
        let trigger = read(arguments);
        let local = arguments.optional("as", Arguments::local);
        Some(When(trigger?, local))
    });
}

pub(crate) fn plugin(app: &mut App) {
    app.add_plugins((add_places, add_input, add_endings));
    add(app, "Start", |_| Some(Trigger::Start));
    add(app, "Tick", |_| Some(Trigger::Tick));
    add(app, "Turn", |arguments| {
        require_a_place(arguments);
        Some(Trigger::Turn)
    });
    add(app, "After(seconds)", |arguments| {
        arguments.time("seconds").map(Trigger::After)
    });
    add(app, "Every(seconds)", |arguments| {
        arguments.time("seconds").map(Trigger::Every)
    });
    add(app, "Changed(variable)", |arguments| {
        arguments.expression("variable").map(Trigger::Changed)
    });
    add(app, "Becomes(conditions)", |arguments| {
        Some(Trigger::Becomes(arguments.condition("conditions")))
    });
    add(app, "Signal(name, as)", |arguments| {
        let name = arguments.checked("name", |name: &String, context| {
            context.symbol(SymbolKind::Signal, name, Role::ReadIfThere);
            Ok(())
        });
        name.map(Trigger::Signal)
    });
    for (signature, event) in [
        ("Committed(who)", WidgetEvent::Committed),
        ("ValueChanged(who)", WidgetEvent::ValueChanged),
        ("Cancelled(who)", WidgetEvent::Cancelled),
    ] {
        add(app, signature, move |arguments| {
            let at = arguments.node.span;
            arguments
                .reader
                .symbol(at, SymbolKind::ActorVariable, WIDGET_VALUE, Role::Define);
            Some(Trigger::Widget(
                event,
                arguments.own_or("who", Arguments::fixed_target),
            ))
        });
    }
}

fn add_places(app: &mut App) {
    for (signature, edge) in [
        ("Enter(with)", Edge::Begin),
        ("Stay(with)", Edge::During),
        ("Exit(with)", Edge::End),
    ] {
        add(app, signature, move |arguments| {
            Some(Trigger::Contact(edge, neighbor(arguments)))
        });
    }
    for (signature, edge) in [("StepOn(with)", Edge::Begin), ("StepOff(with)", Edge::End)] {
        add(app, signature, move |arguments| {
            Some(Trigger::Step(edge, neighbor(arguments)))
        });
    }
    for (signature, event) in [
        ("Jumped", MoveEvent::Jumped),
        ("Landed(with)", MoveEvent::Landed),
        ("Bumped(with)", MoveEvent::BumpedInto),
        ("Crushed(with)", MoveEvent::Crushed),
    ] {
        add(app, signature, move |arguments| {
            Some(Trigger::Move(event, neighbor(arguments)))
        });
    }
    add(app, "Pass(who)", |arguments| {
        require_a_place(arguments);
        let who = arguments.optional("who", Arguments::fixed_target);
        Some(Trigger::Pass(who.unwrap_or_else(Target::player)))
    });
}

fn add_input(app: &mut App) {
    add(app, "Interact(prompt, action)", |arguments| {
        require_a_place(arguments);
        let action = arguments.optional("action", |it, _| action(it, Some(ActionKind::Button)));
        Some(Trigger::Interact {
            prompt: RuleText::read_or_empty(arguments, "prompt"),
            action: action.unwrap_or("confirm".into()),
        })
    });
    for (signature, event, kind) in [
        (
            "Pressed(action)",
            InputEvent::Pressed,
            Some(ActionKind::Button),
        ),
        (
            "Released(action)",
            InputEvent::Released,
            Some(ActionKind::Button),
        ),
        ("Pushed(action, direction, as)", InputEvent::Pushed, None),
        ("Held(action, direction, as)", InputEvent::Held, None),
        (
            "Repeated(action, direction, as)",
            InputEvent::Repeated,
            None,
        ),
    ] {
        add(app, signature, move |arguments| {
            Some(Trigger::Input(Input {
                direction: arguments.optional("direction", Arguments::value),
                action: action(arguments, kind)?,
                event,
            }))
        });
    }
    add(app, "Clicked(who, as)", |arguments| {
        let default = match arguments.scope.owner {
            RuleOwner::Scene => Target::Any,
            RuleOwner::Actor => Target::Own,
        };
        Some(Trigger::Clicked(
            arguments
                .optional("who", Arguments::filter)
                .unwrap_or(default),
        ))
    });
}

fn add_endings(app: &mut App) {
    for (signature, kind) in [
        ("ClipEnded(name, who)", EndingKind::Clip),
        ("TweenEnded(name, who)", EndingKind::Tween),
        ("RouteEnded(who)", EndingKind::Route),
        ("Despawned(who)", EndingKind::Actor),
    ] {
        add(app, signature, move |arguments| {
            arguments.reader.game.settings.push(Box::new(HearsEndings));
            let name = arguments.optional("name", |arguments, name| {
                arguments.checked(name, |name: &String, context| {
                    if kind == EndingKind::Clip {
                        context.symbol(SymbolKind::Clip, name, Role::Read);
                    }
                    Ok(())
                })
            });
            Some(Trigger::Ended(
                kind,
                arguments.own_or("who", Arguments::fixed_target),
                name,
            ))
        });
    }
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

fn action(arguments: &mut Arguments, kind: Option<ActionKind>) -> Option<String> {
    arguments.checked("action", |action: &String, context| {
        context.require_action(action, kind)
    })
}
