//! Input that a person writes by hand.

use std::collections::VecDeque;

use bevy::prelude::*;
use glyphstage_core::CellPoint;
use glyphstage_input::{
    ActionKind, ActionSource, Actions, DeviceEvent, Devices, EditKey, Keystroke, PointerPosition,
};
use glyphstage_schema::{ErrorMessage, Problem, Report, Source};

const TICKS_PER_SECOND: f64 = 60.0;

#[derive(Clone, Debug, PartialEq)]
enum ScriptedInput {
    Set(String, Vec2),
    Device(DeviceEvent),
}

/// A list of things to do, one to a line. Spawn it, and it begins with the next tick.
///
/// ```text
/// hold move right for 30   # ticks, or seconds as in 0.5s
/// hold move up left        # until it is released
/// wait 1s
/// release move
/// tap confirm              # takes two ticks: down, then up
/// click 12 5               # a column and a row; two ticks
/// drag 12 5 30 5           # from one cell to another; three ticks
/// wheel 12 5 -3            # over a cell, by rows; one tick
/// key Shift+Tab            # a key that edits or moves the focus; two ticks
/// type Hello, world        # the rest of the line; one tick
/// ```
#[derive(Component, Clone, Debug, Default, Reflect)]
#[reflect(Component, from_reflect = false)]
#[require(ActionSource)]
pub struct Script {
    /// Each with the number of ticks before it.
    #[reflect(ignore)]
    inputs: VecDeque<(u64, ScriptedInput)>,
    ticks: u64,
    elapsed: u64,
}

/// The word at fault, and what is wrong with it.
type Fault<'a> = (&'a str, String);

impl Script {
    /// Reads a script from a file.
    #[cfg(feature = "fs")]
    pub fn open(path: impl AsRef<std::path::Path>, actions: &Actions) -> Result<Self, Report> {
        let name = path.as_ref().display().to_string();
        let text = glyphstage_core::read_text(path.as_ref())
            .map_err(|error| Problem::in_file(&name, ErrorMessage::new("file", error)))?;
        Self::parse(&name, &text, actions)
    }

    /// Reads a script from text, which messages call `name`.
    pub fn parse(name: &str, text: &str, actions: &Actions) -> Result<Self, Report> {
        let source = Source::new(name, text);
        let (mut script, mut report) = (Self::default(), Report::default());
        for line in text.lines() {
            if let Err((word, cause)) = script.add_line(line.trim(), actions) {
                let offset = word.as_ptr().addr() - text.as_ptr().addr();
                let message = ErrorMessage::new("script", cause);
                report.add_error(|| Problem::at(&source, offset..offset + 1, message));
            }
        }
        if report.has_errors() {
            Err(report)
        } else {
            Ok(script)
        }
    }

    /// How many ticks it takes.
    pub fn ticks(&self) -> u64 {
        self.ticks
    }

    fn add(&mut self, input: ScriptedInput, ticks: u64) {
        self.inputs.push_back((self.ticks, input));
        self.ticks = self.ticks.saturating_add(ticks);
    }

    fn send(&mut self, event: DeviceEvent, ticks: u64) {
        self.add(ScriptedInput::Device(event), ticks);
    }

    fn point_at<'a>(&mut self, column: &'a str, row: &'a str) -> Result<(), Fault<'a>> {
        let cell = PointerPosition::Cell(CellPoint(ivec2(whole(column)?, whole(row)?)));
        self.send(DeviceEvent::PointerMoved(Some(cell)), 0);
        Ok(())
    }

    fn add_line<'a>(&mut self, line: &'a str, actions: &Actions) -> Result<(), Fault<'a>> {
        let words: Vec<_> = line
            .split_whitespace()
            .take_while(|word| !word.starts_with('#'))
            .collect();
        let set = |action: &str, value| ScriptedInput::Set(action.to_owned(), value);
        match words[..] {
            [] => {}
            ["wait", time] => self.ticks = self.ticks.saturating_add(duration(time)?),
            ["hold", action, ref way @ .., "for", time] => {
                self.add(set(action, value(action, way, actions)?), duration(time)?);
                self.add(set(action, Vec2::ZERO), 0);
            }
            ["hold", action, ref way @ ..] => {
                self.add(set(action, value(action, way, actions)?), 0);
            }
            ["tap", action, ref way @ ..] => {
                self.add(set(action, value(action, way, actions)?), 1);
                self.add(set(action, Vec2::ZERO), 1);
            }
            ["release", action] => {
                self.add(kind(action, actions).map(|_| set(action, Vec2::ZERO))?, 0);
            }
            ["click", column, row] => {
                self.point_at(column, row)?;
                self.send(DeviceEvent::MouseDown(MouseButton::Left), 1);
                self.send(DeviceEvent::MouseUp(MouseButton::Left), 1);
            }
            ["drag", column, row, to_column, to_row] => {
                self.point_at(column, row)?;
                self.send(DeviceEvent::MouseDown(MouseButton::Left), 1);
                self.point_at(to_column, to_row)?;
                self.ticks = self.ticks.saturating_add(1);
                self.send(DeviceEvent::MouseUp(MouseButton::Left), 1);
            }
            ["wheel", column, row, rows] => {
                self.point_at(column, row)?;
                self.send(DeviceEvent::Wheel(vec2(0.0, whole(rows)? as f32)), 1);
            }
            ["key", chord] => {
                let edit = edit_key(chord)?;
                self.send(DeviceEvent::KeyDown(Keystroke::key(edit.key)), 0);
                self.send(DeviceEvent::Edit(edit), 1);
                self.send(DeviceEvent::KeyUp(Keystroke::key(edit.key)), 1);
            }
            ["type", ..] => {
                let text = line["type".len()..].trim_start();
                self.send(DeviceEvent::Text(text.to_owned()), 1);
            }
            [command, ..] => return Err((command, usage(command))),
        }
        Ok(())
    }
}

fn usage(command: &str) -> String {
    let form = match command {
        "wait" => "wait TIME",
        "hold" => "hold ACTION [DIRECTION] [for TIME]",
        "tap" => "tap ACTION [DIRECTION]",
        "release" => "release ACTION",
        "click" => "click COLUMN ROW",
        "drag" => "drag COLUMN ROW COLUMN ROW",
        "wheel" => "wheel COLUMN ROW ROWS",
        "key" => "key [Ctrl+][Shift+]KEY",
        _ => {
            return format!(
                "unknown command `{command}`; expected hold, release, tap, wait, click, drag, wheel, key or type"
            );
        }
    };
    format!("expected `{form}`")
}

fn whole(word: &str) -> Result<i32, Fault<'_>> {
    word.parse()
        .map_err(|_| (word, "expected a whole number".to_owned()))
}

fn edit_key(chord: &str) -> Result<EditKey, Fault<'_>> {
    let shifted = chord.trim_start_matches("Ctrl+");
    let name = shifted.trim_start_matches("Shift+");
    let name_of = |key| format!("{key:?}").replace("Arrow", "");
    let names: Vec<_> = EditKey::KEYS.iter().map(name_of).collect();
    let index = names.iter().position(|known| known == name);
    let index = index.ok_or_else(|| (name, format!("expected one of: {}", names.join(", "))))?;
    Ok(EditKey::new(EditKey::KEYS[index]).with_modifiers(name != shifted, shifted != chord))
}

fn duration(word: &str) -> Result<u64, Fault<'_>> {
    let ticks = match word.strip_suffix('s') {
        Some(seconds) => {
            let seconds = seconds
                .parse()
                .ok()
                .filter(|seconds: &f64| seconds.is_finite() && *seconds >= 0.0);
            seconds.map(|seconds| (seconds * TICKS_PER_SECOND).round() as u64)
        }
        None => word.parse().ok(),
    };
    ticks.ok_or_else(|| {
        (
            word,
            "expected ticks such as `30`, or seconds such as `0.5s`".into(),
        )
    })
}

fn kind<'a>(action: &'a str, actions: &Actions) -> Result<ActionKind, Fault<'a>> {
    actions.kind(action).ok_or_else(|| {
        let known: Vec<_> = actions.defined().map(|(name, _)| name).collect();
        (
            action,
            format!(
                "there is no action `{action}`; the game has: {}",
                known.join(", ")
            ),
        )
    })
}

fn value<'a>(action: &'a str, way: &[&'a str], actions: &Actions) -> Result<Vec2, Fault<'a>> {
    let number = |word: &str| {
        word.parse()
            .ok()
            .filter(|number| (-1.0..=1.0).contains(number))
    };
    let direction = |word: &&str| match *word {
        "up" => Some(Vec2::Y),
        "down" => Some(Vec2::NEG_Y),
        "left" => Some(Vec2::NEG_X),
        "right" => Some(Vec2::X),
        _ => None,
    };
    let (value, expected) = match (kind(action, actions)?, way) {
        (ActionKind::Button, _) => (way.is_empty().then_some(Vec2::X), "no direction"),
        (ActionKind::Axis, _) => {
            let only = way.first().filter(|_| way.len() == 1);
            (
                only.and_then(|word| number(word)).map(|x| vec2(x, 0.0)),
                "a number from -1 to 1",
            )
        }
        (_, [x, y]) if number(x).is_some() => (
            number(x).zip(number(y)).map(Vec2::from),
            "two numbers from -1 to 1",
        ),
        _ => {
            let sum = way.iter().map(direction).sum::<Option<Vec2>>();
            (
                sum.filter(|_| !way.is_empty()),
                "up, down, left or right, or two numbers",
            )
        }
    };
    let word = way.last().copied().unwrap_or(action);
    value.ok_or_else(|| {
        (
            word,
            format!("`{action}` takes {expected}; a time goes after `for`"),
        )
    })
}

pub(crate) fn feed_input(
    mut scripts: Query<(&mut Script, &mut ActionSource)>,
    mut devices: ResMut<Devices>,
) {
    for (mut script, mut source) in &mut scripts {
        let now = script.elapsed;
        while let Some((_, input)) = script.inputs.pop_front_if(|(due, _)| *due <= now) {
            match input {
                ScriptedInput::Set(action, value) => source.set_axis_pair(&action, value),
                ScriptedInput::Device(event) => devices.send(event),
            }
        }
        script.elapsed += 1;
    }
}
