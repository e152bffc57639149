//! The condition `Sees`.

use bevy::prelude::*;
use glyphstage_schema::{Arguments, Computed, RuleCondition, RuleContext, RuleResult, Target};

use crate::LineOfSight;

#[derive(Debug)]
pub(super) struct Sees {
    who: Target,
    target: Target,
    distance: Computed<f32>,
    mask: Computed<u32>,
}

impl Sees {
    pub(super) fn read(arguments: &mut Arguments) -> Option<Self> {
        let target = arguments.target("target");
        Some(Self {
            who: arguments.who(),
            distance: arguments
                .optional("distance", Arguments::distance)
                .unwrap_or(f32::INFINITY.into()),
            mask: arguments
                .optional("mask", |it, name| it.computed(name, |_| Ok(())))
                .unwrap_or(u32::MAX.into()),
            target: target?,
        })
    }
}

impl RuleCondition for Sees {
    fn holds(&self, context: &mut RuleContext) -> RuleResult<bool> {
        let (distance, mask) = (context.get(&self.distance)?, context.get(&self.mask)?);
        context.any_pair_within([&self.who, &self.target], distance, |world, pair| {
            world
                .run_system_cached_with(is_clear, (pair, mask))
                .unwrap_or(false)
        })
    }
}

fn is_clear(In((pair, mask)): In<([(Entity, Vec2); 2], u32)>, sight: LineOfSight) -> bool {
    sight.is_clear(pair, mask)
}
