//! Walking on the grid, routes and behaviours.

mod behaviours;
mod blocking;
mod feel;
mod pace;
mod paths;
mod sight;

use bevy::prelude::*;
use glyphstage::core::AfterTick;
use glyphstage::prelude::*;

const HERO: &str = "GridWalker, Character(speed: 96)";

#[derive(Resource, Default)]
struct Log {
    steps: Vec<Stepped>,
    bumps: Vec<Bumped>,
    routes: Vec<RouteEnded>,
}

fn keep_log(
    mut steps: MessageReader<Stepped>,
    mut bumps: MessageReader<Bumped>,
    mut routes: MessageReader<RouteEnded>,
    mut log: ResMut<Log>,
) {
    log.steps.extend(steps.read());
    log.bumps.extend(bumps.read());
    log.routes.extend(routes.read());
}

/// A game on tiles of `tile_size`, where `#` is a wall, and each letter of `cast` an actor's ID.
fn game_on(tile_size: (u32, u32), rows: &[&str], cast: &[(char, &str)]) -> Harness {
    let actor = |&(id, components): &(char, &str)| {
        let found = (0..)
            .zip(rows)
            .find_map(|(y, row)| Some((row.find(id)?, y)));
        let tile = found.unwrap();
        format!(r#"(id: "{id}", tile: {tile:?}, components: [{components}]),"#)
    };
    let actors: String = cast.iter().map(actor).collect();
    let rows: Vec<_> = (rows.iter().map(|row| row.replace(char::is_alphabetic, "."))).collect();
    let scene = format!(
        r#"Scene(
            maps: [(id: "map", tile_size: {tile_size:?}, legend: {{'#': (collision: Solid), '.': ()}}, rows: {rows:?})],
            actors: [{actors}],
        )"#
    );
    let logging = |app: &mut App| _ = app.init_resource::<Log>().add_systems(AfterTick, keep_log);
    Harness::new(&GameSource::from_scene(&scene), logging).unwrap()
}

fn game(rows: &[&str], cast: &[(char, &str)]) -> Harness {
    game_on((16, 16), rows, cast)
}

fn log(game: &Harness) -> &Log {
    game.world().resource()
}

/// The cell of 16×16 that an actor is in.
fn cell(game: &mut Harness, id: &str) -> (u32, u32) {
    (game.position(id) / vec2(16.0, -16.0)).as_uvec2().into()
}

fn facing(game: &mut Harness, id: &str) -> Facing {
    *game.actor(id).get().unwrap()
}
