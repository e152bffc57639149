//! Picking on maps of hexagons and triangles: point at a cell to light it up, and press to paint it.
//!
//! Run it with `cargo run --example picking`, and add `-- --renderer terminal` for glyphs.

use bevy::prelude::*;
use glyphstage::input::Pointer;
use glyphstage::prelude::*;
use serde::{Deserialize, Serialize};

const GAME: &str = r#"Game(
    title: "Mosaic",
    grid: (80, 24),
    cell_size: (8, 16),
    window_scale: 2,
    actions: {"colour": Button(controls: [Key(KeyC), Mouse(Right)])},
)"#;

const SCENE: &str = r#"Scene(actors: [
    (id: "cursor", at: (-160, 0), depth: 2, components: [
        Cursor,
        Character(speed: 200),
        Glyph(text: "<fg=black;bg=bright-white>+"),
        Renderable(source: Circle, size: (6, 6), color: "bright-white"),
    ]),
    HudText(place: Top, text: "Column {column}  Row {row}"),
    HudText(place: Bottom, text: "<fg=gray>Mouse or {key:move} point  Click or {key:confirm} paint  {key:colour} next colour"),
])"#;

const BARE: [u8; 3] = [84, 100, 126];
const PAINTS: [[u8; 3]; 4] = [[240, 170, 60], [226, 92, 104], [88, 190, 140], BARE];

fn main() -> std::process::ExitCode {
    let files = [("game.ron", GAME), ("main.scene.ron", SCENE)];
    let files = GameFiles::from_memory(files.map(|(name, text)| (name, text.as_bytes())));
    glyphstage::run(files, plugin)
}

fn plugin(app: &mut App) {
    app.register_state::<Painting>("painting")
        .add_observer(follow_pointer)
        .add_systems(Startup, spawn_boards)
        .add_systems(Simulation, keep_in_view.in_set(Phase::LateUpdate))
        .add_systems(Simulation, pick.in_set(Phase::Settled));
}

/// The keys move it as a character and the pointer moves it too, so both pick the same way.
#[derive(Component, Reflect, Default)]
#[reflect(Component, Default)]
struct Cursor {
    paint: usize,
}

/// The colours of a map without the highlight.
#[derive(Component, Serialize, Deserialize)]
struct Painting(Grid<Option<[u8; 3]>>);

fn spawn_boards(mut commands: Commands) -> Result {
    let hexagons = Geometry::PointyHex { radius: 34.0 };
    let honeycomb = Grid::generate(uvec2(5, 5), |cell| {
        let is_inside = hexagons.distance(cell.as_ivec2(), ivec2(2, 2)) <= 2;
        is_inside.then(|| shade(BARE, cell))
    })?;
    commands.spawn(board(hexagons, honeycomb, vec2(-334.0, 102.0)));

    let triangles = Geometry::equilateral(72.0);
    let quilt = Grid::generate(uvec2(7, 4), |cell| Some(shade(BARE, cell)))?;
    commands.spawn(board(triangles, quilt, vec2(16.0, 125.0)));
    Ok(())
}

fn board(geometry: Geometry, colors: Grid<Option<[u8; 3]>>, origin: Vec2) -> impl Bundle {
    (
        Actor::default(),
        Transform::from_translation(origin.extend(0.0)),
        Painting(colors.clone()),
        ColorMap::new(geometry, colors),
    )
}

/// Cells have no outline, so this gives neighbours different shades of a colour.
fn shade(color: [u8; 3], cell: UVec2) -> [u8; 3] {
    mix(color, [0; 3], ((cell.x + 2 * cell.y) % 3) as f32 * 0.16)
}

fn mix(from: [u8; 3], to: [u8; 3], share: f32) -> [u8; 3] {
    [0, 1, 2].map(|channel| f32::from(from[channel]).lerp(to[channel].into(), share) as u8)
}

fn follow_pointer(
    pointer: On<ui::WorldPointer>,
    cursor: Single<Entity, With<Cursor>>,
    mut commands: Commands,
) {
    commands.entity(*cursor).queue(Teleport(*pointer.point));
}

fn keep_in_view(view: Res<View>, mut cursor: Single<&mut Transform, With<Cursor>>) {
    let reach = ((view.extent() - view.cell_extent()) / 2.0)
        .abs()
        .extend(f32::MAX);
    cursor.translation = cursor.translation.clamp(-reach, reach);
}

fn pick(
    (actions, pointer): (Res<Actions>, Res<Pointer>),
    cursor: Single<(&mut Cursor, &Transform)>,
    mut boards: Query<(&mut ColorMap, &mut Painting, &Transform)>,
    mut variables: ResMut<Variables>,
) -> Result {
    let (mut cursor, at) = cursor.into_inner();
    if actions.just_pressed("colour") {
        cursor.paint = (cursor.paint + 1) % PAINTS.len();
    }
    let paint = PAINTS[cursor.paint];
    for (mut map, mut painting, origin) in &mut boards {
        let mut shown = painting.0.clone();
        // A map takes points relative to its own position.
        if let Some(cell) = map.cell_at((at.translation - origin.translation).xy())
            && let Some(Some(color)) = painting.0.get_mut(cell)
        {
            if pointer.pressed() || actions.pressed("confirm") {
                *color = shade(paint, cell);
            }
            shown.set(cell, Some(mix(paint, [255; 3], 0.4)))?;
            variables.set("column", cell.x.into());
            variables.set("row", cell.y.into());
        }
        // The window rebuilds a map's mesh whenever the map is changed.
        if map.colors != shown {
            map.colors = shown;
        }
    }
    Ok(())
}
