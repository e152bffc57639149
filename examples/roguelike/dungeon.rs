//! Digs a new level each time the scene starts.

use bevy::prelude::*;
use glyphstage::core::RandomStream;
use glyphstage::prelude::*;
use rand::RngExt;

use crate::turns::{Hero, Monster, Place};

pub(crate) const STAIRS: TileId = TileId(2);
const FLOOR: TileId = TileId(1);
const WALL: TileId = TileId(0);
const SIZE: UVec2 = uvec2(40, 17);
/// Name, glyph and strength. Each level lets in one more kind.
const MONSTERS: [(&str, &str, i64); 4] = [
    ("rat", "<fg=#d2a679>r", 1),
    ("goblin", "<fg=#98c379>g", 2),
    ("wraith", "<fg=cyan>W", 3),
    ("troll", "<fg=magenta>T", 5),
];

pub(crate) fn plugin(app: &mut App) {
    app.add_observer(dig_level);
}

#[derive(Component, Reflect)]
#[reflect(Component)]
struct Dungeon;

fn dig_level(
    added: On<Add, Dungeon>,
    mut random: ResMut<Random>,
    mut variables: ResMut<Variables>,
    mut commands: Commands,
) -> Result {
    // Variables outlive the scene, so no health means a new game.
    if variables.get("health") <= 0 {
        *variables = default();
        variables.set("health", 12);
    }
    variables.add("level", 1);
    variables.add("health", 8);

    let random = random.stream("dungeon");
    let rooms = plan_rooms(random);
    let mut tiles = TileGrid::empty(SIZE, Vec2::splat(16.0));
    tiles.fill(tiles.area(), Some(WALL))?;
    let mut end = rooms[0].center();
    for &room in &rooms {
        tiles.fill(room, Some(FLOOR))?;
        let corner = room.center().with_x(end.x);
        for next in [corner, room.center()] {
            let (min, max) = (end.min(next), end.max(next) + 1);
            tiles.fill(URect { min, max }, Some(FLOOR))?;
            end = next;
        }
    }
    tiles.set(end, Some(STAIRS))?;

    let layout = tiles.layout(Vec2::ZERO);
    let creature = |cell, glyph: &str| {
        let at = Transform::from_translation(layout.center_of(cell).extend(0.0));
        (Actor::default(), at, Place(cell), Glyph::new(glyph))
    };
    let hero = creature(rooms[0].center(), "<fg=bright-white;options=bold>@");
    commands.spawn((hero, Hero::default(), Sight::new(7)));
    let kinds = MONSTERS.len().min(variables.get("level") as usize + 1);
    for room in &rooms[1..] {
        let (name, glyph, strength) = MONSTERS[random.random_range(0..kinds)];
        commands.spawn((creature(room.min, glyph), Monster::new(name, strength)));
    }

    let glyphs = ["<fg=#8b93a6>█", "<bg=#2b3548> ", "<fg=black;bg=#e5c07b>>"];
    let looks = Tileset::new(glyphs.map(TileFace::glyph));
    let walls = Terrain::default().with_rule(WALL, TileRule::SOLID);
    commands.entity(added.entity).insert((tiles, looks, walls));
    Ok(())
}

/// At least one room. They do not touch, and they run from left to right.
fn plan_rooms(random: &mut RandomStream) -> Vec<URect> {
    let mut rooms = Vec::<URect>::new();
    for _ in 0..60 {
        let size = uvec2(random.random_range(4..9), random.random_range(3..6));
        let end = SIZE - size;
        let min = uvec2(random.random_range(1..end.x), random.random_range(1..end.y));
        let room = URect::from_corners(min, min + size);
        let is_apart = |other: &URect| other.inflate(1).intersect(room).is_empty();
        if rooms.iter().all(is_apart) {
            rooms.push(room);
        }
    }
    rooms.sort_by_key(|room| room.min.x);
    rooms
}
