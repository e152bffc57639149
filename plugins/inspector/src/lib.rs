//! Shows a game's actors, variables and rules while it plays, and steps it forwards and backwards.
//!
//! The inspector draws on the canvas and reads the devices between ticks. It has no entities and no
//! part in the simulation, so looking never changes a game.

mod actor_page;
mod controls;
mod draw;
mod line;
mod pages;
mod timing;

use bevy::prelude::*;
use glyphstage_cells::{Compose, ComposeSystems};
use glyphstage_core::{RequirePlugin, SpawnKey, StateApp, StateClass};
use glyphstage_input::{Bindings, Control, DeviceEvent, PointerPosition};
use glyphstage_replay::{ReplayPlugin, Rewind};
use glyphstage_schema::{SchemaApp, Setting};
use glyphstage_story::StoryPlugin;

use pages::{Page, Row};

/// Adds the field `inspector` to `game.ron`, and runs the [`Inspector`] once that is started.
#[derive(Default)]
pub struct InspectorPlugin;

impl Plugin for InspectorPlugin {
    fn build(&self, app: &mut App) {
        if app.is_repeat::<Self>() {
            return;
        }
        let is_started = resource_exists::<Inspector>;
        app.require_plugin::<StoryPlugin>()
            .require_plugin::<ReplayPlugin>()
            .add_plugins(timing::plugin)
            .register_unkept::<Inspector>(StateClass::Local)
            .add_game_section("inspector", |reader, node| {
                if let Some(is_wanted) = reader.value(node) {
                    reader.game.settings.push(Box::new(Wanted(is_wanted)));
                }
            })
            .add_systems(
                RunFixedMainLoop,
                controls::update
                    .run_if(is_started)
                    .in_set(RunFixedMainLoopSystems::BeforeFixedMainLoop),
            )
            .add_systems(
                Compose,
                draw::draw
                    .run_if(is_started)
                    .after(ComposeSystems::Interface)
                    // The panel has a layer of its own, so the order of drawing makes no difference.
                    .ambiguous_with_all(),
            );
    }

    fn is_unique(&self) -> bool {
        false
    }
}

/// What `game.ron` says of the inspector, if anything.
#[derive(Resource, Clone, Copy)]
struct Wanted(bool);

impl Setting for Wanted {
    fn apply(&self, world: &mut World) {
        world.insert_resource(*self);
    }
}

/// While this resource exists, [a key](Self::key) opens the inspector.
#[derive(Resource, Default)]
#[doc(alias = "debugger")]
pub struct Inspector {
    panel: Option<Panel>,
    /// Expressions, which outlast the panel.
    watches: Vec<String>,
}

impl Inspector {
    /// The key that opens and closes it: F3, or if an action has that, the next function key that is free.
    pub fn key(world: &World) -> Option<KeyCode> {
        use KeyCode::{F3, F4, F5, F6, F7, F8, F9, F10};
        let bindings = world.resource::<Bindings>();
        let is_free = |&key: &KeyCode| bindings.actions_on(Control::Key(key)).next().is_none();
        [F3, F4, F5, F6, F7, F8, F9, F10].into_iter().find(is_free)
    }

    /// Lets the key open it, and begins to keep the ticks that it can go back through.
    pub fn start(world: &mut World) {
        world.init_resource::<Self>();
        world.init_resource::<Rewind>();
        world.init_resource::<timing::Timing>();
    }

    /// Starts it if the game's `game.ron` says so, or says nothing and `by_default` is true.
    pub fn start_if_wanted(world: &mut World, by_default: bool) {
        if world
            .get_resource()
            .map_or(by_default, |&Wanted(is_wanted)| is_wanted)
        {
            Self::start(world);
        }
    }

    /// Whether it shows.
    pub fn is_open(&self) -> bool {
        self.panel.is_some()
    }
}

/// What is being typed at the bottom of the panel.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Prompt {
    Search,
    Line,
}

/// The inspector while it is open.
#[derive(Default)]
struct Panel {
    page: Page,
    /// The actor whose own page shows in place of the tree.
    actor: Option<SpawnKey>,
    rows: Vec<Row>,
    /// Whether `rows` may be out of date.
    is_stale: bool,
    cursor: usize,
    search: String,
    prompt: Option<Prompt>,
    line: String,
    /// The answer to the last thing that was asked.
    message: String,
    is_running: bool,
    is_tall: bool,
    trace: Vec<String>,
    pointer: Option<PointerPosition>,
    /// The releases that the game has yet to hear of, lest its keys stay down.
    releases: Vec<DeviceEvent>,
}
