//! The crowd as actors of a whole game.

use bevy::app::Plugins;
use bevy::prelude::*;
use glyphstage::prelude::*;
use glyphstage::scene::Report;

use crate::workload::{Mover, Workload};

fn steer(mut movers: Query<(&mut Mover, &Transform, &mut Motion)>) {
    for (mut mover, transform, mut motion) in &mut movers {
        let direction = mover.steer(transform.translation.truncate());
        motion.set_if_neq(Motion::new(direction, 1.0));
    }
}

/// A game of this many moving, colliding actors.
pub fn crowd_of_actors<M>(count: usize, plugins: impl Plugins<M>) -> Result<Harness, Report> {
    let steering = |app: &mut App| {
        app.register_component_state(StateDef::<Mover>::transient("mover"))
            .add_systems(Simulation, steer.in_set(Phase::Update));
    };
    let mut game = Harness::new(&GameSource::from_scene("Scene()"), (steering, plugins))?;
    for ball in Workload::crowd(count).balls {
        game.world_mut().spawn((
            (
                Actor::default(),
                Transform::from_translation(ball.at.extend(0.0)),
            ),
            (ball.mover, Motion::default()),
            (
                Collider::circle(ball.radius).solid(),
                CollisionBody::default(),
            ),
        ));
    }
    Ok(game)
}
