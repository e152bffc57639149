//! The UI, with its screens as literal rows.

mod data;
mod focus;
mod gallery;
mod layout;
mod pieces;
mod pointer;
mod widgets;

use bevy::prelude::*;
use glyphstage::input::{DeviceEvent, Devices};
use glyphstage::prelude::*;

use crate::support::source;

/// What the UI has told the game.
#[derive(Resource, Default)]
struct Heard(Vec<String>);

fn listen(app: &mut App) {
    fn note(world: &mut World, entity: Entity, what: &str) {
        let id = world.get::<Actor>(entity).and_then(Actor::id);
        let line = format!("{} {what}", id.unwrap_or("?"));
        world.resource_mut::<Heard>().0.push(line);
    }
    fn hear<E: EntityEvent>(app: &mut App, describe: fn(&E) -> String) {
        app.add_observer(move |on: On<E>, mut commands: Commands| {
            let (entity, what) = (on.event_target(), describe(&on));
            commands.queue(move |world: &mut World| note(world, entity, &what));
        });
    }
    app.init_resource::<Heard>();
    hear::<ValueChanged>(app, |it| format!("changed {:?}", it.value));
    hear::<Committed>(app, |it| format!("committed {:?}", it.value));
    hear::<Cancelled>(app, |_| "cancelled".into());
    app.add_observer(|on: On<ui::WorldPointer>, mut heard: ResMut<Heard>| {
        heard.0.push(format!("{:?} {}", on.phase, *on.point));
    });
}

/// A game of this many columns and rows, with these nodes and an unseen `hero`.
fn game(columns: u32, rows: u32, nodes: &str) -> Harness {
    let settings = format!("Game(grid: ({columns}, {rows}), cell_size: (10, 10))");
    let hero = r#"(id: "hero", components: [Character(speed: 60), Glyph(text: "")])"#;
    let scene = format!("Scene(actors: [{hero}], ui: [{nodes}])");
    let files = [("game.ron", &*settings), ("main.scene.ron", &*scene)];
    let mut game = Harness::new(&source(&files), listen).unwrap();
    game.step(1);
    game
}

trait Player {
    /// Plays a script whose lines are set apart by semicolons.
    fn does(&mut self, script: &str) -> &mut Self;
    /// Sends events, and runs a tick.
    fn sends(&mut self, events: impl IntoIterator<Item = DeviceEvent>) -> &mut Self;
    /// The screen, less trailing blanks.
    fn rows(&mut self) -> Vec<String>;
    /// What has been heard since the last call.
    fn heard(&mut self) -> Vec<String>;
    /// The ID of what has the focus.
    fn focused(&self) -> Option<&str>;

    #[track_caller]
    fn shows(&mut self, expected: &[&str]) -> &mut Self {
        let rows = self.rows();
        assert!(rows == expected, "the screen is {rows:#?}");
        self
    }
}

impl Player for Harness {
    fn does(&mut self, script: &str) -> &mut Self {
        self.play(&script.replace(';', "\n")).unwrap()
    }

    fn sends(&mut self, events: impl IntoIterator<Item = DeviceEvent>) -> &mut Self {
        for event in events {
            self.world_mut().resource_mut::<Devices>().send(event);
        }
        self.step(1)
    }

    fn rows(&mut self) -> Vec<String> {
        let rows: Vec<_> = self
            .screen()
            .iter()
            .map(|row| row.trim_end().to_owned())
            .collect();
        rows.join("\n")
            .trim_end()
            .lines()
            .map(String::from)
            .collect()
    }

    fn heard(&mut self) -> Vec<String> {
        std::mem::take(&mut self.world_mut().resource_mut::<Heard>().0)
    }

    fn focused(&self) -> Option<&str> {
        let node = self.world().resource::<ui::Focus>().get()?;
        self.world().get::<Actor>(node)?.id()
    }
}
