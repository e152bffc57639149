//! Pushes dynamic bodies apart.

use bevy::prelude::*;

use super::constraint::solve_constraints;
use super::context::Pass;

impl Pass<'_> {
    pub(super) fn solve(&mut self) {
        if self.scratch.bodies.is_empty() {
            return;
        }
        for iteration in 0..self.settings.iterations.clamp(1, 32) {
            self.stats.passes += 1;
            self.stats.tests += self.scratch.constraints.len();
            let constraints = self.scratch.constraints.iter_mut();
            let pushed = &mut self.scratch.pushed;
            // Going back and forth carries a push along a row of bodies whichever way it runs.
            let corrections = if iteration % 2 == 0 {
                solve_constraints(constraints, self.proxies, pushed)
            } else {
                solve_constraints(constraints.rev(), self.proxies, pushed)
            };
            if corrections == 0 {
                break;
            }
            self.stats.corrections += corrections;
            while let Some(slot) = self.scratch.pushed.pop() {
                if let Some(index) = self.scratch.body_index(slot) {
                    self.replay_pushes(index);
                }
            }
            self.pair_escapes();
        }
        for body in &mut self.scratch.bodies {
            body.anchor = self.proxies[body.slot].shape.center;
        }
    }

    /// Moves child colliders by the corrections of their ancestors.
    pub(super) fn move_attached(&mut self) {
        for index in 0..self.scratch.attached.len() {
            let child = self.scratch.attached[index];
            let bodies = &self.scratch.bodies;
            let carried: Vec2 = self
                .proxies
                .ancestors(child)
                .filter_map(|slot| self.scratch.body_index(slot))
                .map(|ancestor| bodies[ancestor].anchor - bodies[ancestor].placed)
                .sum();
            if carried != Vec2::ZERO {
                self.carry(child, carried);
            }
        }
        self.pair_escapes();
    }

    fn carry(&mut self, child: u32, offset: Vec2) {
        self.proxies[child].shape.center += offset;
        if let Some(index) = self.scratch.body_index(child) {
            // Walls stop a child that is a body too. Its own correction leaves out its parent's.
            self.replay_pushes(index);
            self.scratch.bodies[index].anchor -= offset;
        }
        self.escape(child);
    }
}
