//! Counters of the work that a pass did.

use bevy::diagnostic::DiagnosticPath;
use bevy::prelude::*;

/// What the last pass did. The first four counters are Bevy diagnostics too.
#[derive(Resource, Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
#[reflect(Resource)]
#[non_exhaustive]
pub struct CollisionStats {
    /// Pairs of colliders that were near enough to test.
    pub candidates: usize,
    /// Exact tests of two shapes.
    pub tests: usize,
    /// Iterations of the solver.
    pub passes: usize,
    /// Solid overlaps with a dynamic body that remain.
    pub unresolved: usize,
    /// Pushes that were made.
    pub corrections: usize,
    /// Contacts, tiles included, counting each once.
    pub contacts: usize,
    /// Whether contacts were left out, past
    /// [`max_contacts`](crate::CollisionSettings::max_contacts).
    pub contacts_capped: bool,
    /// Colliders that travelled further than
    /// [`max_sweep`](crate::CollisionSettings::max_sweep).
    pub sweeps_capped: usize,
}

impl CollisionStats {
    /// The diagnostic for [`Self::candidates`].
    pub const CANDIDATES: DiagnosticPath = DiagnosticPath::const_new("collision/candidates");
    /// The diagnostic for [`Self::tests`].
    pub const TESTS: DiagnosticPath = DiagnosticPath::const_new("collision/tests");
    /// The diagnostic for [`Self::passes`].
    pub const PASSES: DiagnosticPath = DiagnosticPath::const_new("collision/passes");
    /// The diagnostic for [`Self::unresolved`].
    pub const UNRESOLVED: DiagnosticPath = DiagnosticPath::const_new("collision/unresolved");

    pub(crate) fn diagnostics(&self) -> [(DiagnosticPath, usize); 4] {
        [
            (Self::CANDIDATES, self.candidates),
            (Self::TESTS, self.tests),
            (Self::PASSES, self.passes),
            (Self::UNRESOLVED, self.unresolved),
        ]
    }
}
