//! Platformers on hills, beside Avian's `MoveAndSlide` and Rapier's character controller.

use bevy::prelude::*;
use glyphstage_benches::engines::{base_app, run_systems_in_turn, started};
use glyphstage_benches::median_ticks;

const COUNT: usize = 1000;
const TICK: f32 = 1.0 / 60.0;
const TILE: f32 = 16.0;
const SIZE: Vec2 = vec2(10.0, 14.0);
/// The defaults of `Platformer`.
const SPEED: f32 = 96.0;
const JUMP_SPEED: f32 = 2.0 * 40.0 / 0.35;
const GRAVITY: f32 = JUMP_SPEED / 0.35;
/// Each storey repeats this, from its top row to its floor.
const HILL: [&str; 6] = [
    "          ",
    "          ",
    "          ",
    "    /#\\   ",
    "   /###\\  ",
    "##########",
];
const HILLS: usize = 20;
const STOREYS: usize = 25;

/// Runs one way for two seconds and then the other, and jumps every three.
#[derive(Component)]
struct Runner {
    tick: usize,
    velocity: Vec2,
    is_on_ground: bool,
}

impl Runner {
    /// The direction of this tick, and whether it jumps.
    fn next(&mut self) -> (f32, bool) {
        self.tick += 1;
        (
            if self.tick % 240 < 120 { 1.0 } else { -1.0 },
            self.tick.is_multiple_of(180),
        )
    }

    /// What a game has to do itself, round a peer's controller.
    fn next_velocity(&mut self) -> Vec2 {
        let (direction, jumps) = self.next();
        if self.is_on_ground {
            self.velocity.y = if jumps { JUMP_SPEED } else { 0.0 };
        }
        self.velocity = vec2(direction * SPEED, self.velocity.y - GRAVITY * TICK);
        self.velocity
    }
}

fn runners() -> impl Iterator<Item = (Runner, Transform)> {
    (0..COUNT).map(|index| {
        let (storey, place) = (index % STOREYS, index / STOREYS);
        let at = vec3(
            320.0 + 64.0 * place as f32,
            -TILE * (HILL.len() * storey) as f32 - 32.0,
            0.0,
        );
        (
            Runner {
                tick: 37 * index,
                velocity: Vec2::ZERO,
                is_on_ground: false,
            },
            Transform::from_translation(at),
        )
    })
}

const CELLS: UVec2 = uvec2(
    (HILLS * HILL[0].len()) as u32,
    (STOREYS * HILL.len()) as u32,
);

fn symbol_at(cell: UVec2) -> u8 {
    HILL[cell.y as usize % HILL.len()].as_bytes()[cell.x as usize % HILL[0].len()]
}

fn slope(symbol: u8) -> [Vec2; 3] {
    [
        vec2(-8.0, -8.0),
        vec2(8.0, -8.0),
        vec2(if symbol == b'/' { 8.0 } else { -8.0 }, 8.0),
    ]
}

/// The ground for a peer, merged as a game would: one box for each floor, and one polygon for each hill.
fn merged_ground() -> impl Iterator<Item = (Transform, Vec<Vec2>)> {
    let width = TILE * CELLS.x as f32;
    (1..=STOREYS).flat_map(move |storey| {
        let y = -TILE * (HILL.len() * storey - 1) as f32;
        let floor = vec![
            vec2(0.0, 0.0),
            vec2(0.0, -TILE),
            vec2(width, -TILE),
            vec2(width, 0.0),
        ];
        let hill = vec![
            vec2(48.0, 0.0),
            vec2(128.0, 0.0),
            vec2(96.0, 32.0),
            vec2(80.0, 32.0),
        ];
        let hills = (0..HILLS).map(move |index| {
            (
                Transform::from_xyz(160.0 * index as f32, y, 0.0),
                hill.clone(),
            )
        });
        hills.chain([(Transform::from_xyz(0.0, y, 0.0), floor)])
    })
}

fn glyphstage() -> App {
    use glyphstage::collision::PolygonPoints;
    use glyphstage::motion::MotionPlugin;
    use glyphstage::prelude::*;

    fn steer(mut runners: Query<(&mut Runner, &mut Motion, &mut PlatformerState)>) {
        for (mut runner, mut motion, mut state) in &mut runners {
            let (direction, jumps) = runner.next();
            motion.direction.x = direction;
            runner.is_on_ground = state.is_on_ground();
            if jumps {
                state.jump();
            }
        }
    }

    let mut app = base_app();
    app.add_plugins((MotionPlugin, CollisionPlugin::default()))
        .add_systems(Simulation, steer.in_set(Phase::Update));
    let mut app = started(app);
    let tile = |cell| {
        b"#/\\"
            .iter()
            .position(|&symbol| symbol == symbol_at(cell))
            .map(|id| TileId(id as u16))
    };
    let tiles = Grid::generate(CELLS, tile).expect("the map is small");
    let sloped = |symbol| {
        let points = PolygonPoints::new(slope(symbol)).expect("a triangle is convex");
        TileRule::SOLID.with_shape(ColliderShape::Polygon { points })
    };
    let terrain = Terrain::default()
        .with_rule(TileId(0), TileRule::SOLID)
        .with_rule(TileId(1), sloped(b'/'))
        .with_rule(TileId(2), sloped(b'\\'));
    let world = app.world_mut();
    world.spawn((TileGrid::new(&tiles, Vec2::splat(TILE)), terrain));
    let mut platformer = Platformer::default();
    platformer.action = Some(String::new());
    for runner in runners() {
        world.spawn((
            runner,
            platformer.clone(),
            Collider::rectangle(SIZE.x, SIZE.y)
                .solid()
                .with_layers(2, 1),
        ));
    }
    app
}

fn avian() -> App {
    use avian2d::prelude::*;

    fn run(
        mover: MoveAndSlide,
        time: Res<Time>,
        mut runners: Query<(&mut Runner, &mut Transform)>,
    ) {
        let (shape, config, filter) = (Collider::rectangle(SIZE.x, SIZE.y), default(), default());
        for (mut runner, mut transform) in &mut runners {
            let (velocity, mut is_on_ground) = (runner.next_velocity(), false);
            let moved = mover.move_and_slide(
                &shape,
                transform.translation.truncate(),
                0.0,
                velocity,
                time.delta(),
                &config,
                &filter,
                |hit| {
                    is_on_ground |= hit.normal.y > 0.6;
                    MoveAndSlideHitResponse::Accept
                },
            );
            transform.translation = moved.position.extend(0.0);
            runner.is_on_ground = is_on_ground;
        }
    }

    let mut app = base_app();
    app.add_plugins(PhysicsPlugins::default().with_length_unit(TILE))
        .insert_resource(SubstepCount(1))
        .add_systems(FixedUpdate, run);
    let mut app = started(app);
    for (place, points) in merged_ground() {
        let collider = Collider::convex_hull(points).expect("the ground is convex");
        app.world_mut().spawn((place, RigidBody::Static, collider));
    }
    app.update();
    app.world_mut().spawn_batch(runners());
    app
}

fn rapier() -> App {
    use bevy_rapier2d::prelude::*;

    fn run(
        mut runners: Query<(
            &mut Runner,
            &mut KinematicCharacterController,
            Option<&KinematicCharacterControllerOutput>,
        )>,
    ) {
        for (mut runner, mut controller, output) in &mut runners {
            runner.is_on_ground =
                output.is_some_and(|output| output.grounded && output.desired_translation.y <= 0.0);
            controller.translation = Some(runner.next_velocity() * TICK);
        }
    }

    let mut app = base_app();
    app.insert_resource(TimestepMode::Fixed {
        dt: TICK,
        substeps: 1,
    })
    .add_plugins(RapierPhysicsPlugin::<NoUserData>::pixels_per_meter(TILE).in_fixed_schedule())
    .add_systems(FixedUpdate, run.before(PhysicsSet::SyncBackend));
    let mut app = started(app);
    for (place, points) in merged_ground() {
        app.world_mut().spawn((
            place,
            Collider::convex_hull(&points).expect("the ground is convex"),
        ));
    }
    app.update();
    let groups = CollisionGroups::new(Group::GROUP_2, Group::GROUP_1);
    let shape = Collider::cuboid(SIZE.x / 2.0, SIZE.y / 2.0);
    let controller = KinematicCharacterController {
        filter_groups: Some(groups),
        max_slope_climb_angle: 0.88,
        min_slope_slide_angle: 0.88,
        ..default()
    };
    app.world_mut().spawn_batch(
        runners().map(move |runner| (runner, controller.clone(), shape.clone(), groups)),
    );
    app
}

/// How many runners are on the ground, and how far from their start they are on average.
fn outcome(mut app: App) -> String {
    let world = app.world_mut();
    let mut all = world.query::<(&Runner, &Transform)>();
    let mut all: Vec<_> = all.iter(world).collect();
    all.sort_by_key(|(runner, _)| runner.tick);
    let grounded = all.iter().filter(|(runner, _)| runner.is_on_ground).count();
    let strayed = (all.iter().zip(runners()))
        .map(|((_, end), (_, start))| end.translation.distance(start.translation));
    format!("{grounded}; {:.0}", strayed.sum::<f32>() / COUNT as f32)
}

fn main() {
    println!(
        "\nMedian ms for an update of {COUNT} platformers; how many end on the ground, and how far from their start\n"
    );
    println!("| Executor | Glyphstage | Avian | Rapier | Faster by | Ends |");
    println!("|---|---|---|---|---|---|");
    for executor in ["default", "single"] {
        let mut apps = [glyphstage(), avian(), rapier()];
        if executor == "single" {
            apps.iter_mut().for_each(run_systems_in_turn);
        }
        let [ours, avian, rapier] = median_ticks(&mut apps);
        let ends = apps.map(outcome).join(" / ");
        println!(
            "| {executor} | {ours:.2} | {avian:.2} | {rapier:.2} | {:.1}× | {ends} |",
            avian.min(rapier) / ours
        );
    }
}
