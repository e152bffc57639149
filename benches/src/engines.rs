//! One headless app for each engine, alike in all but collision. An update is one tick of 1/60 s.

use bevy::ecs::schedule::SingleThreadedExecutor;
use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;

use crate::workload::{Mover, WALL_SIDE, Workload};

const TICK: f32 = 1.0 / 60.0;

/// How many contacts have begun and ended, so that every engine's events are read.
#[derive(Resource, Default)]
pub struct EventCount(pub usize);

fn count<M: Message>(mut messages: MessageReader<M>, mut total: ResMut<EventCount>) {
    total.0 += messages.read().count();
}

/// A headless app whose every update is one fixed tick.
pub fn base_app() -> App {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, TransformPlugin))
        .init_resource::<EventCount>()
        .insert_resource(Time::<Fixed>::from_hz(60.0))
        .insert_resource(TimeUpdateStrategy::FixedTimesteps(1));
    app
}

/// Finishes the plugins of an app, and runs its first update.
pub fn started(mut app: App) -> App {
    app.finish();
    app.cleanup();
    app.update();
    app
}

/// Runs every schedule's systems one at a time, as a Glyphstage game does. A system's own parallel
/// loops still use every core.
pub fn run_systems_in_turn(app: &mut App) {
    for (_, schedule) in app.world_mut().resource_mut::<Schedules>().iter_mut() {
        schedule.set_executor(SingleThreadedExecutor::new());
    }
}

fn at(position: Vec2) -> Transform {
    Transform::from_translation(position.extend(0.0))
}

/// Moves every [`Mover`] by one tick.
pub fn advance(mut movers: Query<(&mut Mover, &mut Transform)>) {
    for (mut mover, mut transform) in &mut movers {
        let velocity = mover.steer(transform.translation.truncate());
        transform.translation += (velocity * TICK).extend(0.0);
    }
}

/// The same entities and movement, with no collision.
pub fn bare(workload: &Workload) -> App {
    let mut app = base_app();
    app.add_systems(FixedUpdate, advance);
    let world = app.world_mut();
    world.spawn_batch(workload.walls.iter().map(|&wall| at(wall)));
    world.spawn_batch(workload.balls.iter().map(|ball| (at(ball.at), ball.mover)));
    started(app)
}

/// Glyphstage's collision plugin, as a guest in the app.
pub fn glyphstage(workload: &Workload) -> App {
    use glyphstage::prelude::*;

    let mut app = base_app();
    let counters = (count::<ContactEnter>, count::<ContactExit>);
    app.add_plugins(CollisionPlugin::in_schedule(FixedUpdate))
        .add_systems(
            FixedUpdate,
            (
                advance.before(CollisionSystems),
                counters.after(CollisionSystems),
            ),
        );
    let world = app.world_mut();
    for &wall in &workload.walls {
        world.spawn((at(wall), Collider::rectangle(WALL_SIDE, WALL_SIDE).solid()));
    }
    for ball in &workload.balls {
        let (common, collider) = ((at(ball.at), ball.mover), Collider::circle(ball.radius));
        if ball.is_solid {
            world.spawn((common, collider.solid(), CollisionBody::default()));
        } else {
            world.spawn((common, collider));
        }
    }
    started(app)
}

/// Avian, with no gravity, friction or rotation, and one substep.
pub fn avian(workload: &Workload) -> App {
    use avian2d::prelude::*;

    fn steer(mut movers: Query<(&mut Mover, &Transform, &mut LinearVelocity)>) {
        for (mut mover, transform, mut velocity) in &mut movers {
            velocity.0 = mover.steer(transform.translation.truncate());
        }
    }

    let mut app = base_app();
    app.add_plugins(PhysicsPlugins::default().with_length_unit(12.0))
        .insert_resource(Gravity::ZERO)
        .insert_resource(SubstepCount(1))
        .insert_resource(DefaultFriction(Friction::ZERO))
        .add_systems(
            FixedUpdate,
            (steer, count::<CollisionStart>, count::<CollisionEnd>),
        );
    let mut app = started(app);
    let world = app.world_mut();
    for &wall in &workload.walls {
        world.spawn((
            at(wall),
            RigidBody::Static,
            Collider::rectangle(WALL_SIDE, WALL_SIDE),
        ));
    }
    for ball in &workload.balls {
        let common = (
            at(ball.at),
            ball.mover,
            Collider::circle(ball.radius),
            CollisionEventsEnabled,
        );
        if ball.is_solid {
            world.spawn((common, RigidBody::Dynamic, LockedAxes::ROTATION_LOCKED));
        } else {
            world.spawn((common, RigidBody::Kinematic, Sensor));
        }
    }
    app
}

/// Rapier, with no gravity, friction or rotation, and one substep of one solver iteration.
pub fn rapier(workload: &Workload) -> App {
    use bevy_rapier2d::prelude::*;

    fn steer(mut movers: Query<(&mut Mover, &Transform, &mut Velocity)>) {
        for (mut mover, transform, mut velocity) in &mut movers {
            velocity.linear = mover.steer(transform.translation.truncate());
        }
    }

    let mut app = base_app();
    app.insert_resource(TimestepMode::Fixed {
        dt: TICK,
        substeps: 1,
    })
    .add_plugins(RapierPhysicsPlugin::<NoUserData>::pixels_per_meter(12.0).in_fixed_schedule())
    .add_systems(
        FixedUpdate,
        (
            steer.before(PhysicsSet::SyncBackend),
            count::<CollisionEvent>,
        ),
    );
    let mut app = started(app);
    let world = app.world_mut();
    let mut contexts = world.query::<(&mut RapierConfiguration, &mut RapierContextSimulation)>();
    for (mut configuration, mut simulation) in contexts.iter_mut(world) {
        configuration.gravity = Vec2::ZERO;
        simulation.integration_parameters.num_solver_iterations = 1;
    }
    let smooth = Friction::coefficient(0.0);
    for &wall in &workload.walls {
        world.spawn((
            at(wall),
            Collider::cuboid(WALL_SIDE / 2.0, WALL_SIDE / 2.0),
            smooth,
        ));
    }
    for ball in &workload.balls {
        let mut entity = world.spawn((
            (at(ball.at), ball.mover, Collider::ball(ball.radius), smooth),
            (
                RigidBody::Dynamic,
                LockedAxes::ROTATION_LOCKED,
                Velocity::zero(),
            ),
            ActiveEvents::COLLISION_EVENTS,
        ));
        if !ball.is_solid {
            entity.insert(Sensor);
        }
    }
    app
}
