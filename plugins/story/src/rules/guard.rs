//! The actors that a `Pass` rule opens and shuts.

use bevy::prelude::*;
use glyphstage_collision::{Collider, CollisionResponse};
use glyphstage_motion::Gate;

use super::activations::RuleRef;
use super::interpreter::Interpreter;
use super::queries::RuleQueries;
use super::triggers::Trigger;

impl Interpreter<'_> {
    /// Opens or shuts the actor of a `Pass` rule.
    pub(super) fn guard(&mut self, rule: &RuleRef) {
        let Trigger::Pass(who) = &rule.trigger else {
            return;
        };
        self.begin(rule, None);
        let visitor = self.context.nearest(who).unwrap_or_default();
        let is_open = self.could_pass(rule, visitor.map(|(visitor, _)| visitor));
        if let Some(gate) = self.context.component_mut::<Gate>(rule.owner) {
            gate.map_unchanged(|gate| &mut gate.open)
                .set_if_neq(is_open);
        }
        let Some(collider) = self.context.component_mut::<Collider>(rule.owner) else {
            return;
        };
        let mut response = collider.map_unchanged(|collider| &mut collider.response);
        if !is_open {
            // Collision lets whoever is inside move freely.
            response.set_if_neq(CollisionResponse::Solid);
        } else if response.set_if_neq(CollisionResponse::Trigger) {
            // Whoever was pushing against it now enters.
            let inside = |In(door), queries: RuleQueries| queries.inside(door);
            let inside = self
                .context
                .world()
                .run_system_cached_with(inside, rule.owner)
                .unwrap_or_default();
            if let Some(mut state) = self.state(rule) {
                state.neighbors.retain(|neighbor| inside.contains(neighbor));
            }
        }
    }
}
