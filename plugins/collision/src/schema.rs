//! Collision's part of a game's files: the checks of its components, and the condition `Sees`.

use bevy::prelude::*;
use glyphstage_schema::{Arguments, CheckApp, RuleCondition, RuleContext, Target, WordApp};

use crate::{Collider, CollisionBody, SpatialFilter, SpatialQuery};

pub(crate) fn plugin(app: &mut App) {
    app.add_component_check::<Collider>(|collider, context| {
        collider
            .check(&context.transform())
            .map_err(|error| error.to_string())
    })
    .add_component_check::<CollisionBody>(|body, _| {
        body.inverse_mass()
            .map(drop)
            .map_err(|error| error.to_string())
    })
    .add_condition_word("Sees(target, distance, who, mask)", |arguments| {
        let target = arguments.target("target");
        Some(Sees {
            who: arguments.who(),
            distance: arguments
                .optional("distance", Arguments::distance)
                .unwrap_or(f32::INFINITY),
            mask: arguments
                .optional("mask", Arguments::value)
                .unwrap_or(u32::MAX),
            target: target?,
        })
    });
}

#[derive(Debug)]
struct Sees {
    who: Target,
    target: Target,
    distance: f32,
    mask: u32,
}

impl RuleCondition for Sees {
    fn holds(&self, context: &mut RuleContext) -> bool {
        let mut pairs = context.pairs_within(&self.who, &self.target, self.distance);
        pairs.any(|pair| {
            context
                .world
                .run_system_cached_with(is_clear, (pair, self.mask))
                .unwrap_or(false)
        })
    }
}

/// Whether nothing solid on the layers of `mask` lies between two actors.
fn is_clear(
    In(([(eye, from), (seen, to)], mask)): In<([(Entity, Vec2); 2], u32)>,
    space: SpatialQuery,
) -> bool {
    let solids = SpatialFilter::default()
        .solid()
        .on_layers(mask)
        .excluding(eye)
        .excluding(seen);
    let line = Dir2::new_and_length(to - from).ok();
    line.is_none_or(|(direction, length)| {
        space.cast_ray(from, direction, length, &solids).is_none()
    })
}
