//! Collision and a following camera in a plain Bevy app, with none of the kit's scenes or renderers.
//!
//! Run it with `cargo run --example plain_bevy`.

use bevy::prelude::*;
use glyphstage::camera::{CameraBounds, CameraFollow, StageCameraPlugin};
use glyphstage::collision::{
    Collider, CollisionBody, CollisionPlugin, CollisionSystems, ContactEnter,
};

const TILE: f32 = 80.0;
const SPEED: f32 = 360.0;
const LEVEL: [&str; 15] = [
    "##########################",
    "#$.......#.......$#.....$#",
    "#........#........#......#",
    "#..####..#..x.....#..##..#",
    "#..#$....#........x..#$..#",
    "#..#..........$...#..#...#",
    "#..####...x.......#..#####",
    "#...........@.x.$.#......#",
    "#.....$..x........####x###",
    "####x###....xx...........#",
    "#......#.................#",
    "#......#...#####x####..$.#",
    "#..$...#...#$.......#....#",
    "#..........#........#....#",
    "##########################",
];

fn main() -> AppExit {
    App::new()
        .add_plugins(DefaultPlugins)
        .add_plugins((CollisionPlugin::in_schedule(Update), StageCameraPlugin))
        .insert_resource(ClearColor(Color::srgb_u8(17, 24, 32)))
        .add_systems(Startup, spawn_level)
        .add_systems(Update, (walk.before(CollisionSystems), count_coins))
        .run()
}

#[derive(Component)]
struct Player;

#[derive(Component)]
struct Coin;

fn spawn_level(mut commands: Commands) {
    for (row, symbols) in LEVEL.iter().enumerate() {
        for (column, symbol) in symbols.chars().enumerate() {
            let at = Transform::from_xyz(column as f32 * TILE, row as f32 * -TILE, 0.0);
            match symbol {
                '#' => _ = commands.spawn((at, block(TILE, Color::srgb_u8(62, 76, 98)))),
                'x' => {
                    let body = CollisionBody::dynamic(3.0);
                    commands.spawn((at, block(60.0, Color::srgb_u8(176, 124, 78)), body));
                }
                '$' => {
                    let sprite = Sprite::from_color(Color::srgb_u8(255, 214, 90), vec2(18.0, 18.0));
                    let coin = (Coin, at, sprite, Collider::circle(12.0));
                    commands.spawn(coin).observe(collect_coin);
                }
                '@' => spawn_player(&mut commands, at),
                _ => {}
            }
        }
    }
}

fn block(side: f32, color: Color) -> impl Bundle {
    (
        Sprite::from_color(color, Vec2::splat(side)),
        Collider::rectangle(side, side).solid(),
    )
}

fn spawn_player(commands: &mut Commands, at: Transform) {
    let block = block(40.0, Color::srgb_u8(122, 229, 192));
    let player = commands.spawn((Player, at, block, CollisionBody::default()));
    let follow = CameraFollow::new(player.id())
        .with_responsiveness(6.0)
        .with_dead_zone(vec2(120.0, 80.0));
    let last_tile = vec2(LEVEL[0].len() as f32 - 1.0, 1.0 - LEVEL.len() as f32) * TILE;
    let level = Rect::from_corners(Vec2::ZERO, last_tile).inflate(TILE / 2.0);
    commands.spawn((Camera2d, at, follow, CameraBounds(level)));
}

fn walk(
    time: Res<Time>,
    keys: Res<ButtonInput<KeyCode>>,
    mut player: Single<&mut Transform, With<Player>>,
) {
    let held = |either| f32::from(keys.any_pressed(either));
    let direction = vec2(
        held([KeyCode::ArrowRight, KeyCode::KeyD]) - held([KeyCode::ArrowLeft, KeyCode::KeyA]),
        held([KeyCode::ArrowUp, KeyCode::KeyW]) - held([KeyCode::ArrowDown, KeyCode::KeyS]),
    );
    player.translation += (direction.normalize_or_zero() * SPEED * time.delta_secs()).extend(0.0);
}

fn collect_coin(contact: On<ContactEnter>, players: Query<&Player>, mut commands: Commands) {
    if players.contains(contact.other) {
        commands.entity(contact.entity).despawn();
    }
}

fn count_coins(coins: Query<&Coin>, window: Single<&mut Window>) {
    let line = format!("Arrows or WASD to walk. Coins left: {}", coins.count());
    let mut title = window
        .into_inner()
        .map_unchanged(|window| &mut window.title);
    title.set_if_neq(line);
}
