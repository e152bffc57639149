//! A shooter with thousands of bullets, each an actor with a collider. Layers say what can hit what.
//!
//! Run it with `cargo run --example bullets`, and add `-- --renderer terminal` for glyphs.

use std::f32::consts::TAU;
use std::time::Duration;

use bevy::prelude::*;
use glyphstage::prelude::*;
use glyphstage::visual::{Anchor, Source};
use rand::RngExt;
use serde::{Deserialize, Serialize};

const GAME: &str = r#"Game(title: "Swarm", grid: (80, 24), cell_size: (8, 16), window_scale: 2)"#;

const SCENE: &str = r#"Scene(camera: (follow: "ship", viewport: (at: (0, 1), size: (80, 22))), actors: [
    (id: "ship", depth: 2, components: [
        Character(speed: 170),
        Glyph(text: "<fg=black;bg=cyan>@"),
        Renderable(source: Hexagon, size: (14, 16), color: "cyan"),
        Collider(shape: Circle(radius: 4), response: Solid, layer: 2),
        CollisionBody,
    ]),
    HudText(text: " Bullets <fg=yellow>{bullets}</>   Turrets shot {score}   Hits taken {hits}"),
    HudText(place: BottomLeft, text: " <fg=gray>{key:move} fly and aim  {key:cancel} pause"),
    PauseOn,
])"#;

/// Half the arena's width and height.
const ARENA: Vec2 = vec2(1400.0, 1000.0);
const TURRETS: usize = 48;

// Collision layers. No bullet's mask has `BULLET`, so bullets pass through each other.
const WALL: u32 = 1;
const SHIP: u32 = 2;
const TURRET: u32 = 4;
const BULLET: u32 = 8;

fn main() -> std::process::ExitCode {
    let files = [("game.ron", GAME), ("main.scene.ron", SCENE)];
    let files = GameFiles::from_memory(files.map(|(name, text)| (name, text.as_bytes())));
    glyphstage::run(files, plugin)
}

fn plugin(app: &mut App) {
    app.register_state::<Bullet>("bullet")
        .add_observer(fire_ring)
        .add_systems(Startup, build_arena)
        .add_systems(Simulation, fire_ahead.in_set(Phase::LateUpdate))
        .add_systems(Simulation, (hit, count).chain().in_set(Phase::Settled));
}

#[derive(Component, Serialize, Deserialize)]
struct Bullet;

fn actor_at(position: Vec2) -> impl Bundle {
    let transform = Transform::from_translation(position.extend(0.0));
    (Actor::default(), transform)
}

fn anywhere(random: &mut Random) -> Vec2 {
    let mut share = || random.stream("arena").random_range(-0.95..0.95);
    ARENA * vec2(share(), share())
}

fn build_arena(mut random: ResMut<Random>, mut commands: Commands) {
    for side in [Vec2::X, Vec2::Y, Vec2::NEG_X, Vec2::NEG_Y] {
        let size = side.perp().abs() * ARENA * 2.0 + 32.0;
        commands.spawn((
            actor_at(side * ARENA),
            Renderable::default().with_size(size),
            Collider::rectangle(size.x, size.y).solid(),
        ));
    }
    for _ in 0..TURRETS {
        let reload = Duration::from_millis(random.stream("arena").random_range(900..1500));
        let turret = (
            actor_at(anywhere(&mut random)),
            Glyph::new("<fg=magenta>▟█▙").with_anchor(Anchor::Center),
            art(Source::Triangle, 24.0, Color::srgb_u8(198, 120, 221)),
            Collider::circle(14.0).with_layers(TURRET, BULLET),
            SimTimer::every(reload),
        );
        commands.spawn(turret);
    }
}

fn art(shape: Source, width: f32, color: Color) -> Renderable {
    let size = Vec2::splat(width);
    Renderable::new(shape).with_size(size).with_color(color)
}

fn bullet(from: Vec2, motion: Motion, target: u32) -> impl Bundle {
    let (glyph, color) = match target {
        SHIP => ("<fg=#ff8c95>•", Color::srgb_u8(255, 140, 149)),
        _ => ("<fg=cyan>*", Color::srgb_u8(131, 220, 229)),
    };
    let looks = (Glyph::new(glyph), art(Source::Circle, 5.0, color));
    let collider = Collider::circle(2.5).with_layers(BULLET, WALL | target);
    (Bullet, actor_at(from), motion, looks, collider)
}

fn fire_ring(
    timer: On<TimerFired>,
    time: Res<Time>,
    turrets: Query<&Transform>,
    mut commands: Commands,
) -> Result {
    let turret = turrets.get(timer.entity)?.translation.xy();
    for spoke in 0..12_u8 {
        let aim = Rot2::radians(f32::from(spoke) * TAU / 12.0 + time.elapsed_secs());
        commands.spawn(bullet(turret, Motion::new(aim * Vec2::X, 90.0), SHIP));
    }
    Ok(())
}

/// The ship fires by itself, since many terminals cannot report two held keys.
fn fire_ahead(clock: Res<Clock>, ship: Single<(&Transform, &Facing)>, mut commands: Commands) {
    let (ship, facing) = *ship;
    if clock.steps().is_multiple_of(8) {
        let ahead = Motion::new(*facing.direction(), 480.0);
        commands.spawn(bullet(ship.translation.xy(), ahead, TURRET));
    }
}

fn hit(
    mut contacts: MessageReader<ContactEnter>,
    bullets: Query<&Bullet>,
    colliders: Query<&Collider>,
    (mut random, mut variables): (ResMut<Random>, ResMut<Variables>),
    mut commands: Commands,
) {
    for contact in contacts.read().filter(|it| bullets.contains(it.entity)) {
        // A bullet can meet two things in one step.
        commands.entity(contact.entity).try_despawn();
        match colliders.get(contact.other).map(|other| other.layer) {
            Ok(SHIP) => variables.add("hits", 1),
            Ok(TURRET) => {
                variables.add("score", 1);
                let elsewhere = Teleport(anywhere(&mut random));
                commands.entity(contact.other).queue(elsewhere);
            }
            _ => {}
        }
    }
}

fn count(bullets: Query<&Bullet>, mut variables: ResMut<Variables>) {
    variables.set("bullets", bullets.count() as i64);
}
