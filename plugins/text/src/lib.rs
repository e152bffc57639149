//! Templates: markup in which `{coins}` and `{hero.health * 10:>4}` show expressions, and
//! `{key:confirm}` shows an action's control.
//!
//! A template is worked out when the text is used. A component uses its text in every picture,
//! through [`LiveText`]. A command uses its text once, when it runs, through [`RuleText`].

mod checks;
mod live;
mod rule_text;
mod translation;

use bevy::prelude::*;
use glyphstage_cells::{CellsPlugin, Compose, ComposeSystems};
use glyphstage_core::{RequirePlugin, StateApp, StateClass};
use glyphstage_input::ActionsPlugin;
use glyphstage_schema::SchemaPlugin;

pub use checks::{check_glyph, check_markup, check_number, check_row, check_template};
pub use live::LiveText;
pub use rule_text::RuleText;
pub use translation::{PoError, TranslationApp, Translations, Words};

/// Reports what goes wrong in the texts that components show. Plugins that show text add it.
#[derive(Default)]
pub struct TemplatesPlugin;

impl Plugin for TemplatesPlugin {
    fn build(&self, app: &mut App) {
        if app.is_repeat::<Self>() {
            return;
        }
        app.require_plugin::<SchemaPlugin>()
            .require_plugin::<CellsPlugin>()
            .require_plugin::<ActionsPlugin>()
            .add_plugins(translation::plugin)
            .init_resource::<live::Failures>()
            .register_unkept::<live::Failures>(StateClass::Local)
            .add_systems(Compose, live::report.after(ComposeSystems::Interface))
            .add_systems(Last, live::report);
    }

    fn is_unique(&self) -> bool {
        false
    }
}
