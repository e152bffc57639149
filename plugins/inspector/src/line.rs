//! The line that takes an expression or a command.

use std::sync::Arc;

use bevy::prelude::*;
use glyphstage_core::{Actor, Roster, Value};
use glyphstage_replay::Rewind;
use glyphstage_scene::{Game, Scenes};
use glyphstage_schema::{ActorDef, Expression, Language, RuleOwner, Section, Source};

use crate::controls::Session;
use crate::pages::Page;

/// The name under which a command is read, as if it were one more of the game's files.
const FILE: &str = ".inspector";
const FILE_FOR_SCENE: &str = ".inspector-scene";

/// A value as an expression would write it.
pub(crate) fn show(value: &Value) -> String {
    match value {
        Value::Text(text) => format!("'{text}'"),
        other => other.to_string(),
    }
}

pub(crate) fn evaluate(world: &World, text: &str, owner: Option<Entity>) -> Result<Value, String> {
    let source = Arc::new(Source::new(FILE, text));
    let scope = owner.map_or(RuleOwner::Scene, |_| RuleOwner::Actor);
    let expression = Expression::parse_for(scope, world, source, 0..text.len())
        .map_err(|problem| problem.message())?;
    expression
        .evaluate(world, owner)
        .map_err(|error| error.to_string())
}

/// Does what a line says, and gives the answer.
pub(crate) fn enter(session: &mut Session, text: &str) -> String {
    let is_command = text
        .trim_start_matches(['[', ' '])
        .starts_with(char::is_uppercase);
    if text == "unwatch" {
        session.watches.clear();
    } else if let Some(expression) = text.strip_prefix("watch ") {
        if let Err(cause) = evaluate(session.world, expression, None) {
            return cause;
        }
        session.watches.push(expression.trim().to_owned());
        (session.panel.page, session.panel.actor) = (Page::Variables, None);
    } else if is_command {
        if let Err(cause) = run(session.world, text) {
            // A variable's name can begin with a capital too.
            return evaluate(session.world, text, None).map_or(cause, |value| show(&value));
        }
        session.step(1);
        return format!("Ran {text}");
    } else if !text.is_empty() {
        let owner =
            (session.panel.actor).and_then(|key| session.world.resource::<Roster>().entity(key));
        let answer = evaluate(session.world, text, owner);
        return answer.map_or_else(|cause| cause, |value| format!("{text} = {}", show(&value)));
    }
    String::new()
}

/// Spawns an actor whose one rule is the command. Reading it with the game's files checks its names.
fn run(world: &mut World, command: &str) -> Result<(), String> {
    let game = world.get_resource::<Game>().ok_or("there is no game")?;
    let commands = command
        .strip_prefix('[')
        .and_then(|it| it.strip_suffix(']'))
        .unwrap_or(command);
    let rules = |last| {
        format!(
            "[(when: Start, do: [{}\n, {last}])]",
            commands.trim_end_matches([',', ' '])
        )
    };
    let texts = [(FILE, rules("Despawn")), (FILE_FOR_SCENE, rules(""))];
    let files = game
        .files()
        .with_texts(texts.map(|(path, text)| (path.to_owned(), text)));
    let mut actor = ActorDef::default();
    let read = Game::analyze(game.source().clone().with_files(files), world, |reader| {
        let language = world.resource::<Language>();
        reader.scene.id = world.resource::<Scenes>().current().map(Into::into);
        // As a scene's rule it cannot have `self`, which would be only the actor that holds it.
        for section in language.scene_sections() {
            if let ("rules", Section::Custom(read_rules)) = section
                && let Some(node) = reader.open_ron(FILE_FOR_SCENE)
            {
                read_rules(reader, &node);
            }
        }
        let found = language.actor_fields().find(|&(name, _)| name == "rules");
        if let Some(((_, read_rules), node)) = found.zip(reader.open_ron(FILE)) {
            read_rules(reader, &node, &mut actor);
        }
    });
    if let Some(error) = read
        .report
        .problems()
        .iter()
        .find(|problem| !problem.is_warning)
    {
        return Err(error.message());
    }
    Rewind::note_edit(world);
    let mut spawned = world.spawn(Actor::default());
    for attachment in &actor.attachments {
        attachment.attach(&mut spawned);
    }
    Ok(())
}
