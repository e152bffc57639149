//! Two players on one keyboard, each with an action of their own, race and jostle for a gem.
//!
//! Run it with `cargo run --example two_players`, and add `-- --renderer terminal` for glyphs.

use bevy::prelude::*;
use glyphstage::core::cells_of;
use glyphstage::prelude::*;
use rand::seq::IteratorRandom;

const GAME: &str = r#"Game(
    title: "Gem rush",
    grid: (80, 24),
    cell_size: (8, 16),
    window_scale: 2,
    actions: {
        "Red": Axis2d(up: [Key(KeyW)], left: [Key(KeyA)], down: [Key(KeyS)], right: [Key(KeyD)]),
        "Blue": Axis2d(up: [Key(ArrowUp)], left: [Key(ArrowLeft)], down: [Key(ArrowDown)], right: [Key(ArrowRight)]),
    },
)"#;

const SCENE: &str = r#"Scene(
    camera: (bounds: Map("arena")),
    maps: [(
        id: "arena",
        tile_size: (32, 32),
        legend: {'X': (glyph: "<fg=#3e4c62>█", collision: Solid), '.': (glyph: " ")},
        rows: [
            "XXXXXXXXXXXXXXXXXXX",
            "X.................X",
            "X..XX.........XX..X",
            "X..X....XXX....X..X",
            "X.................X",
            "X.................X",
            "X.................X",
            "X..X....XXX....X..X",
            "X..XX.........XX..X",
            "X.................X",
            "XXXXXXXXXXXXXXXXXXX",
        ],
    )],
    actors: [
        (id: "red", tile: (1, 5), components: [
            Player(name: "Red"),
            Glyph(text: "<fg=#e06c75>██", anchor: Center),
            Renderable(source: Circle, size: (20, 20), color: "red"),
        ]),
        (id: "blue", tile: (17, 5), components: [
            Player(name: "Blue"),
            Glyph(text: "<fg=#61afef>██", anchor: Center),
            Renderable(source: Circle, size: (20, 20), color: "blue"),
        ]),
        (id: "gem", tile: (9, 5), components: [
            Gem,
            Collider(shape: Circle(radius: 10)),
            Glyph(text: "<fg=yellow;options=bold>◀▶", anchor: Center),
            Renderable(source: Hexagon, size: (16, 18), color: "yellow"),
        ]),
        HudText(place: Top, text: "<fg=#e06c75>Red {Red}</>  :  <fg=#61afef>{Blue} Blue"),
        HudText(place: BottomLeft, offset: (2, 0), text: "<fg=#e06c75>{key:Red} steer"),
        HudText(place: Bottom, text: "<fg=gray>The first to five gems wins"),
        HudText(place: BottomRight, offset: (-2, 0), text: "<fg=#61afef>{key:Blue} steer"),
    ],
)"#;

const GEMS_TO_WIN: i64 = 5;

fn main() -> std::process::ExitCode {
    let files = [("game.ron", GAME), ("main.scene.ron", SCENE)];
    let files = GameFiles::from_memory(files.map(|(name, text)| (name, text.as_bytes())));
    glyphstage::run(files, plugin)
}

fn plugin(app: &mut App) {
    let scoring = (take_gem, end_match).chain();
    app.add_systems(Simulation, steer.in_set(Phase::Update))
        .add_systems(Simulation, scoring.in_set(Phase::Settled));
}

#[derive(Component, Reflect)]
#[reflect(Component)]
#[require(Motion::new(Vec2::ZERO, 150.0), Collider = Collider::circle(10.0).solid(), CollisionBody)]
struct Player {
    /// Also names the action that steers them, and the variable that holds their score.
    name: String,
}

#[derive(Component, Reflect)]
#[reflect(Component)]
struct Gem;

/// Players run on until they turn, since many terminals cannot report two held keys. For players
/// who stop when the key is let go, `Character(action: "Red")` does it all.
fn steer(actions: Res<Actions>, mut players: Query<(&Player, &mut Motion)>) {
    for (player, mut motion) in &mut players {
        if let Some(direction) = actions.axis_pair(&player.name).try_normalize() {
            motion.direction = direction;
        }
    }
}

fn take_gem(
    mut contacts: MessageReader<ContactEnter>,
    (gem, players): (Single<Entity, With<Gem>>, Query<&Player>),
    (tiles, ground): (Single<&TileGrid>, Ground),
    (mut random, mut variables): (ResMut<Random>, ResMut<Variables>),
    mut commands: Commands,
) {
    let Some(floor) = ground.floor() else { return };
    for contact in contacts.read().filter(|contact| contact.entity == *gem) {
        if let Ok(player) = players.get(contact.other) {
            variables.add(&player.name, 1);
            let open = cells_of(tiles.area()).filter(|it| floor.is_open(it.as_ivec2(), u32::MAX));
            if let Some(cell) = open.choose(random.stream("gems")) {
                let center = floor.layout().center_of(cell);
                commands.entity(*gem).queue(Teleport(center));
            }
        }
    }
}

fn end_match(
    players: Query<&Player>,
    mut variables: ResMut<Variables>,
    mut toasts: ResMut<ui::Toasts>,
    mut scenes: ResMut<Scenes>,
) {
    let names = players.iter().map(|player| player.name.as_str());
    let winners: Vec<_> = names
        .filter(|it| variables.get(it) >= GEMS_TO_WIN)
        .collect();
    let news = match winners[..] {
        [] => return,
        [winner] => format!("{winner} wins!"),
        _ => "A draw!".into(),
    };
    toasts.show(ui::Toast::new(news));
    *variables = default();
    scenes.go_to("main");
}
