//! The condition `Sees`.

use bevy::prelude::*;
use glyphstage_schema::{Arguments, RuleCondition, RuleContext, Target};

use crate::LineOfSight;

#[derive(Debug)]
pub(super) struct Sees {
    who: Target,
    target: Target,
    distance: f32,
    mask: u32,
}

impl Sees {
    pub(super) fn read(arguments: &mut Arguments) -> Option<Self> {
        let target = arguments.target("target");
        Some(Self {
            who: arguments.who(),
            distance: arguments
                .optional("distance", Arguments::distance)
                .unwrap_or(f32::INFINITY),
            mask: arguments
                .optional("mask", Arguments::value)
                .unwrap_or(u32::MAX),
            target: target?,
        })
    }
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

fn is_clear(In((pair, mask)): In<([(Entity, Vec2); 2], u32)>, sight: LineOfSight) -> bool {
    sight.is_clear(pair, mask)
}
