// The source that the web player is built from has no `docs/`.
#![cfg_attr(any(doc, doctest), doc = include_str!("../docs/crate.md"))]
#![cfg_attr(not(any(doc, doctest)), doc = "A 2D game kit for Bevy.")]

mod app;
#[cfg(feature = "cli")]
mod bundle;
#[cfg(all(feature = "cli", not(target_arch = "wasm32")))]
mod cli;
#[doc(hidden)]
pub mod embed;
mod harness;
#[cfg(feature = "cli")]
mod launcher;
#[cfg(feature = "cli")]
mod outcome;
#[cfg(all(feature = "cli", target_arch = "wasm32"))]
mod page;
#[cfg(feature = "cli")]
mod player_files;

use bevy::app::PluginGroupBuilder;
use bevy::prelude::*;

pub use glyphstage_audio as audio;
pub use glyphstage_camera as camera;
pub use glyphstage_cells as cells;
pub use glyphstage_collision as collision;
pub use glyphstage_core as core;
pub use glyphstage_import as import;
pub use glyphstage_input as input;
pub use glyphstage_inspector as inspector;
#[cfg(all(feature = "cli", not(target_arch = "wasm32")))]
pub use glyphstage_lsp as lsp;
pub use glyphstage_motion as motion;
pub use glyphstage_pictures as pictures;
pub use glyphstage_raster as raster;
pub use glyphstage_replay as replay;
pub use glyphstage_save as save;
pub use glyphstage_schema as schema;
pub use glyphstage_story as story;
#[cfg(all(feature = "terminal-renderer", not(target_arch = "wasm32")))]
pub use glyphstage_terminal as terminal;
pub use glyphstage_text as text;
pub use glyphstage_tilemap as tilemap;
pub use glyphstage_tween as tween;
pub use glyphstage_ui as ui;
pub use glyphstage_visual as visual;
#[cfg(all(feature = "window-renderer", not(target_arch = "wasm32")))]
pub use glyphstage_window as window;
pub use harness::Harness;
#[cfg(feature = "cli")]
pub use launcher::{Launcher, run};

/// Loading a game and changing its scenes, with what the importers put on their actors.
pub mod scene {
    #[cfg(feature = "ldtk")]
    pub use glyphstage_import::LdtkEntity;
    #[cfg(feature = "tiled")]
    pub use glyphstage_import::{TiledObject, TiledProperties};
    pub use glyphstage_scene::*;
}

/// What most games use. It can be glob-imported beside Bevy's prelude and leafwing's.
pub mod prelude {
    pub use crate::audio::{Music, Sound};
    pub use crate::camera::{
        CameraBounds, CameraFollow, CameraShake, SecondaryCamera, StageCamera,
    };
    pub use crate::cells::{Canvas, Compose, Layer, StyledText};
    pub use crate::collision::{
        Collider, ColliderShape, CollisionBody, CollisionPlugin, CollisionResponse,
        CollisionSystems, ContactEnter, ContactExit, ContactStay, Contacts, Crushed, MoveAndSlide,
        OneWay, ReportStay, SpatialFilter, SpatialQuery, Swept, Terrain, TileRule,
    };
    pub use crate::core::{
        Actor, ActorVariables, CellPoint, Checkpoint, Clock, DisplayPose, GameFiles, Grid, Off,
        Persistent, Phase, Random, Roster, SimTimer, Simulation, SpawnKey, StateApp, StateDef,
        StepMode, Tags, Teleport, TileGrid, TileId, TimerFired, TimerOf, Variables, View,
        WorldPoint,
    };
    pub use crate::input::{
        ActionApp, ActionDef, ActionSource, Actions, CheckActions, Control, Controller, Lane,
    };
    pub use crate::motion::{
        ActionMovement, Bounce, Bumped, Chase, Facing, Gate, GridWalker, Jumped, Knockback, Landed,
        Motion, Patrol, Platformer, PlatformerState, Route, RouteEnded, RouteStep, Spot, Stepped,
        TakesTurns, Wander,
    };
    pub use crate::save::{History, SaveApp, SaveSlot, Saves};
    pub use crate::scene::{
        GameSource, GameStatePlugin, PrefabCommands, SceneApp, SceneChange, SceneStarted, Scenes,
        StatesApp,
    };
    pub use crate::schema::FunctionApp;
    pub use crate::story::{Lifetime, RuleApp, RuleCall, Signal};
    pub use crate::tilemap::{
        Ambient, ColorMap, Geometry, Ground, Light, LineOfSight, Sight, TileFace, TileLook,
        TileSheet, Tileset,
    };
    pub use crate::tween::{Tween, TweenEnded, TweenOf};
    pub use crate::ui::{self, Cancelled, Committed, UiValue, ValueChanged};
    pub use crate::visual::{
        Character, Clip, ClipFinished, Emitter, Flash, Glyph, GridPlace, HudText, Particles,
        Renderable, Sheet, SpriteAnimation, Squash, Trail, YSort,
    };
    pub use crate::{GlyphstagePlugins, Harness};
}

/// Every plugin of the kit. Its renderers are only registered, and do nothing until installed.
pub struct GlyphstagePlugins;

impl PluginGroup for GlyphstagePlugins {
    fn build(self) -> PluginGroupBuilder {
        let group = PluginGroupBuilder::start::<Self>()
            .add(core::CorePlugin)
            .add(schema::SchemaPlugin)
            .add(cells::CellsPlugin)
            .add(input::ActionsPlugin)
            .add(text::TemplatesPlugin)
            .add(collision::CollisionPlugin::default())
            .add(camera::StageCameraPlugin)
            .add(tilemap::TilemapsPlugin)
            .add(motion::MotionPlugin)
            .add(visual::VisualPlugin)
            .add(tween::TweenPlugin)
            .add(ui::UiPlugin)
            .add(audio::SoundPlugin)
            .add(scene::ScenesPlugin)
            .add(import::ImportPlugin)
            .add(save::SavePlugin)
            .add(story::StoryPlugin)
            .add(replay::ReplayPlugin)
            .add(inspector::InspectorPlugin);
        #[cfg(all(feature = "terminal-renderer", not(target_arch = "wasm32")))]
        let group = group.add(terminal::TerminalRendererPlugin);
        #[cfg(all(feature = "window-renderer", not(target_arch = "wasm32")))]
        let group = group.add(window::WindowRendererPlugin);
        group
    }
}

/// Runs the manual's examples as tests.
#[cfg(doctest)]
#[doc = include_str!("../README.md")]
#[doc = include_str!("../docs/architecture.md")]
#[cfg_attr(feature = "window-renderer", doc = include_str!("../docs/guides/bevy.md"))]
#[doc = include_str!("../docs/reference/collision.md")]
#[doc = include_str!("../docs/reference/commands.md")]
#[doc = include_str!("../docs/reference/editors.md")]
#[doc = include_str!("../docs/reference/expressions.md")]
#[cfg_attr(feature = "window-renderer", doc = include_str!("../docs/reference/guest.md"))]
#[doc = include_str!("../docs/reference/input.md")]
#[doc = include_str!("../docs/reference/maps.md")]
#[cfg_attr(feature = "window-renderer", doc = include_str!("../docs/reference/picture.md"))]
#[doc = include_str!("../docs/reference/renderers.md")]
#[doc = include_str!("../docs/reference/rules.md")]
#[doc = include_str!("../docs/reference/saves.md")]
#[doc = include_str!("../docs/reference/scenes.md")]
#[doc = include_str!("../docs/reference/simulation.md")]
#[doc = include_str!("../docs/reference/sound.md")]
#[doc = include_str!("../docs/reference/testing.md")]
#[doc = include_str!("../docs/reference/tweens.md")]
#[doc = include_str!("../docs/reference/ui.md")]
#[doc = include_str!("../docs/reference/walking.md")]
#[doc = include_str!("../docs/reference/platformers.md")]
struct Manual;
