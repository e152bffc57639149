//! Publishes the counters of a pass, and warns when a pass hits a limit.

use bevy::diagnostic::{Diagnostic, Diagnostics, RegisterDiagnostic};
use bevy::prelude::*;

use crate::world::CollisionWorld;
use crate::{CollisionSettings, CollisionStats};

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<CollisionStats>();
    for (path, _) in CollisionStats::default().diagnostics() {
        app.register_diagnostic(Diagnostic::new(path));
    }
}

pub(crate) fn publish(
    world: Res<CollisionWorld>,
    settings: Res<CollisionSettings>,
    mut stats: ResMut<CollisionStats>,
    mut diagnostics: Diagnostics,
) {
    *stats = world.stats;
    for (path, count) in stats.diagnostics() {
        diagnostics.add_measurement(&path, || count as f64);
    }
    if stats.contacts_capped {
        let cap = settings.max_contacts;
        warn_once!("collision is at its cap of {cap} contacts, and leaves some out");
    }
    if stats.sweeps_capped > 0 {
        let cap = settings.max_sweep;
        warn_once!(
            "a collider moved more than {cap} units in a tick; use `Teleport` to skip the way"
        );
    }
}
