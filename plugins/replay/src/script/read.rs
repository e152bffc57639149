//! Reads the lines of a script.

use std::ops::Range;
use std::sync::Arc;

use bevy::prelude::*;
use glyphstage_core::CellPoint;
use glyphstage_input::{ActionKind, Actions, DeviceEvent, EditKey, Keystroke, PointerPosition};
use glyphstage_schema::{ErrorMessage, Problem, Report, Source};

use super::check::Check;
use super::{Script, ScriptStart, Step};

const TICKS_PER_SECOND: f64 = 60.0;
/// How long `wait until` waits if it does not say: a minute.
const PATIENCE: u64 = 3600;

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
        let mut script = Self {
            source: Arc::new(Source::new(name, text)),
            ..default()
        };
        let source = script.source.clone();
        read_lines(&source, |line| script.add_line(line, actions))?;
        Ok(script)
    }

    fn add(&mut self, input: Step, ticks: u64) {
        self.steps.push_back((self.ticks, input));
        self.ticks = self.ticks.saturating_add(ticks);
    }

    fn send(&mut self, event: DeviceEvent, ticks: u64) {
        self.add(Step::Device(event), ticks);
    }

    /// Reads what is to hold: `screen shows "TEXT"`, `screen lacks "TEXT"`, or an expression.
    fn check<'a>(&self, line: &'a str, text: &'a str) -> Result<Check, Fault<'a>> {
        let text = text.trim();
        let bytes = bytes_of(text, self.source.text());
        match text.split_whitespace().take(2).collect::<Vec<_>>()[..] {
            [] => Err((line, usage(words_of(line)[0]))),
            ["screen", verb @ ("shows" | "lacks")] => {
                let quoted = after(text, verb).trim_start();
                let inside = |quote| quoted.strip_prefix(quote)?.strip_suffix(quote);
                let wanted = inside('"')
                    .or_else(|| inside('\''))
                    .filter(|it| !it.is_empty());
                let wanted = wanted.ok_or((verb, "expected a text in quotes after this".into()))?;
                Ok(Check::screen(bytes, wanted, verb == "shows"))
            }
            _ => Ok(Check::expression(bytes)),
        }
    }

    /// Reads the rest of a line from its word `until`.
    fn wait_until<'a>(
        &mut self,
        line: &'a str,
        until: &'a str,
        tap: Option<(String, Vec2)>,
    ) -> Result<(), Fault<'a>> {
        let rest = without_comment(after(line, until));
        let limit = rest
            .rsplit_once(" within ")
            .filter(|(_, time)| time.starts_with(|c: char| c.is_ascii_digit()));
        let patience = limit.map_or(Ok(PATIENCE), |(_, time)| duration(time.trim()))?;
        let check = self.check(line, limit.map_or(rest, |(check, _)| check))?;
        self.add(Step::Check(check, patience, tap), 0);
        Ok(())
    }

    fn point_at<'a>(&mut self, column: &'a str, row: &'a str) -> Result<(), Fault<'a>> {
        let cell = PointerPosition::Cell(CellPoint(ivec2(whole(column)?, whole(row)?)));
        self.send(DeviceEvent::PointerMoved(Some(cell)), 0);
        Ok(())
    }

    fn add_line<'a>(&mut self, line: &'a str, actions: &Actions) -> Result<(), Fault<'a>> {
        let words = words_of(line);
        if let [first, ..] = words[..]
            && self.start.read_line(line)?
        {
            if self.ticks > 0 || !self.steps.is_empty() {
                return Err((
                    first,
                    format!("`{first}` must come before all that the script does"),
                ));
            }
            return Ok(());
        }
        let set = |action: &str, value| Step::Set(action.to_owned(), value);
        match words[..] {
            [] => {}
            ["wait", until @ "until", ..] => self.wait_until(line, until, None)?,
            ["tap", action, ref rest @ ..] if rest.contains(&"until") => {
                let way = rest
                    .split(|word| *word == "until")
                    .next()
                    .unwrap_or_default();
                let tap = (action.to_owned(), value(action, way, actions)?);
                self.wait_until(line, rest[way.len()], Some(tap))?;
            }
            [first @ "expect", ..] => {
                let check = self.check(line, without_comment(after(line, first)))?;
                self.add(Step::Check(check, 0, None), 0);
            }
            ["wait", time] => self.ticks = self.ticks.saturating_add(duration(time)?),
            ["hold", _, ref rest @ ..] if rest.contains(&"until") => {
                return Err((
                    line,
                    "`hold` takes no `until`; follow it with `wait until`".into(),
                ));
            }
            ["hold", action, ref way @ .., "for", time] => {
                self.add(set(action, value(action, way, actions)?), duration(time)?);
                self.add(set(action, Vec2::ZERO), 0);
            }
            ["hold", action, ref way @ ..] => {
                self.add(set(action, value(action, way, actions)?), 0);
            }
            ["tap", _, ref rest @ ..] if rest.contains(&"for") => {
                return Err((line, "`tap` takes no `for`; use `hold`".into()));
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
            ["key", _, ..] => {
                for chord in &words[1..] {
                    let edit = edit_key(chord)?;
                    self.send(DeviceEvent::KeyDown(Keystroke::key(edit.key)), 0);
                    self.send(DeviceEvent::Edit(edit), 1);
                    self.send(DeviceEvent::KeyUp(Keystroke::key(edit.key)), 1);
                }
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

impl ScriptStart {
    /// Reads just these lines of a script, since they are needed before its game is loaded.
    pub fn parse(name: &str, text: &str) -> Result<Self, Report> {
        let mut start = Self::default();
        read_lines(&Source::new(name, text), |line| {
            start.read_line(line).map(drop)
        })?;
        Ok(start)
    }

    /// Says whether the line is one of these.
    fn read_line<'a>(&mut self, line: &'a str) -> Result<bool, Fault<'a>> {
        let rest = |first| without_comment(after(line, first)).trim().to_owned();
        let (first, is_repeated) = match words_of(line)[..] {
            [first @ "scene", _, ..] => (first, self.scene.replace(rest(first)).is_some()),
            [first @ "load", _, ..] => (first, self.save.replace(rest(first)).is_some()),
            [first @ "seed", seed] => {
                let seed = seed.parse().or(Err((
                    seed,
                    "expected a whole number that is not negative".into(),
                )))?;
                (first, self.seed.replace(seed).is_some())
            }
            _ => return Ok(false),
        };
        if is_repeated {
            return Err((first, format!("`{first}` is written twice")));
        }
        Ok(true)
    }
}

fn read_lines<'s>(
    source: &'s Source,
    mut read: impl FnMut(&'s str) -> Result<(), Fault<'s>>,
) -> Result<(), Report> {
    let mut report = Report::default();
    for line in source.text().lines() {
        if let Err((word, cause)) = read(line.trim()) {
            let offset = bytes_of(word, source.text()).start;
            report.add_error(|| {
                Problem::at(
                    source,
                    offset..offset + 1,
                    ErrorMessage::new("script", cause),
                )
            });
        }
    }
    if report.has_errors() {
        Err(report)
    } else {
        Ok(())
    }
}

fn words_of(line: &str) -> Vec<&str> {
    line.split_whitespace()
        .take_while(|word| !word.starts_with('#'))
        .collect()
}

/// Where a slice of a text is in it.
fn bytes_of(part: &str, text: &str) -> Range<usize> {
    let start = part.as_ptr().addr() - text.as_ptr().addr();
    start..start + part.len()
}

/// The rest of a line after one of its words.
fn after<'a>(line: &'a str, word: &str) -> &'a str {
    &line[bytes_of(word, line).end..]
}

/// An expression has tags, so there a comment's `#` stands by itself, and outside quotes.
fn without_comment(text: &str) -> &str {
    let (mut quote, mut characters) = (None, text.char_indices());
    while let Some((at, character)) = characters.next() {
        match (quote, character) {
            (Some(_), '\\') => _ = characters.next(),
            (Some(open), _) => quote = Some(open).filter(|&open| open != character),
            (None, '\'' | '"') => quote = Some(character),
            (None, '#')
                if !text[at + 1..].starts_with(|c: char| c.is_alphanumeric() || c == '_') =>
            {
                return &text[..at];
            }
            (None, _) => {}
        }
    }
    text
}

fn usage(command: &str) -> String {
    let form = match command {
        "wait" => "wait TIME` or `wait until CONDITION [within TIME]",
        "expect" => "expect CONDITION",
        "scene" => "scene ID",
        "seed" => "seed NUMBER",
        "load" => "load FILE",
        "hold" => "hold ACTION [DIRECTION] [for TIME]",
        "tap" => "tap ACTION [DIRECTION]",
        "release" => "release ACTION",
        "click" => "click COLUMN ROW",
        "drag" => "drag COLUMN ROW COLUMN ROW",
        "wheel" => "wheel COLUMN ROW ROWS",
        "key" => "key [Ctrl+][Shift+]KEY",
        _ => {
            return format!(
                "unknown command `{command}`; expected hold, release, tap, wait, click, drag, wheel, key, type, expect, scene, seed or load"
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
