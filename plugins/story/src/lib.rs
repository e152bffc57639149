//! What a game does with no Rust: rules, pickups and doors.
//!
//! A rule says what happens when: `(when: Enter("#player"), if: Is("has_key"), do: Despawn)`.
//! Rust adds words of its own with [`RuleApp`], and talks to rules with [`Signal`].
//!
//! ```
//! # use bevy::prelude::*;
//! # use glyphstage_core::*;
//! # use glyphstage_scene::*;
//! # use glyphstage_story::*;
//! let mut app = App::new();
//! app.add_plugins(StoryPlugin);
//! let scene = r#"Scene(rules: [(when: Signal("goal"), do: Add("score", 3))])"#;
//! Game::load(&GameSource::from_scene(scene), app.world())?.start(app.world_mut());
//! app.update();
//!
//! app.world_mut().trigger(Signal::new("goal"));
//! run_tick(app.world_mut(), default());
//! assert_eq!(app.world().resource::<Variables>().get("score"), 3);
//! # Ok::<(), Report>(())
//! ```

mod endings;
mod inbox;
mod lifetime;
mod memory;
mod migrate;
mod presets;
mod rules;
mod unstick;

use bevy::prelude::*;
use glyphstage_audio::SoundPlugin;
use glyphstage_camera::StageCameraPlugin;
use glyphstage_collision::CollisionPlugin;
use glyphstage_core::{RequirePlugin, Simulation};
use glyphstage_save::SavePlugin;
use glyphstage_scene::ScenesPlugin;
use glyphstage_tween::PresentationTweenSystems;
use glyphstage_ui::UiSystems;
use glyphstage_visual::VisualPlugin;

pub use glyphstage_save::{
    LoadScreen, SaveApp, SaveEnded, SaveInfo, SaveScreen, SaveSlot, SaveStatus, Saves,
};
pub use inbox::Signal;
pub use lifetime::Lifetime;
pub use memory::Remembered;
pub use presets::{Door, PauseOn, Pickup};
pub use rules::{RuleApp, RuleCall, RuleStatus, RuleTrace};

/// Runs rules, pickups and doors. It adds every plugin that has words for rules.
#[derive(Default)]
pub struct StoryPlugin;

/// Rules run: on every tick, after the world's step and before the UI takes in the changes.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct RuleSystems;

impl Plugin for StoryPlugin {
    fn build(&self, app: &mut App) {
        if app.is_repeat::<Self>() {
            return;
        }
        app.require_plugin::<ScenesPlugin>()
            .require_plugin::<CollisionPlugin>()
            .require_plugin::<StageCameraPlugin>()
            .require_plugin::<VisualPlugin>()
            .require_plugin::<SavePlugin>()
            .require_plugin::<SoundPlugin>()
            .add_format_migration(1, migrate::from_format_1)
            .add_format_migration(2, migrate::from_format_2)
            .add_observer(unstick::after_update)
            .add_plugins((
                inbox::plugin,
                endings::plugin,
                lifetime::plugin,
                memory::plugin,
            ))
            .add_plugins((presets::plugin, rules::plugin))
            .configure_sets(
                Simulation,
                RuleSystems
                    .after(PresentationTweenSystems)
                    .before(UiSystems::Settle),
            )
            .add_systems(
                Simulation,
                (
                    lifetime::count_down,
                    rules::run,
                    lifetime::despawn_pending,
                    end_tick,
                )
                    .chain_ignore_deferred()
                    .in_set(RuleSystems),
            );
    }

    fn is_unique(&self) -> bool {
        false
    }
}

fn end_tick(
    clock: Res<glyphstage_core::Clock>,
    mut inbox: ResMut<inbox::Inbox>,
    mut arrivals: ResMut<memory::Arrivals>,
) {
    if std::mem::replace(&mut inbox.steps_seen, clock.steps()) != clock.steps() {
        arrivals.0.clear();
    }
}
