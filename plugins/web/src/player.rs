//! The game as the page drives it.

use std::time::Duration;

use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use glyphstage_audio::CuePlugin;
use glyphstage_cells::compose_over_art;
use glyphstage_core::{Clock, GameFiles, RendererApp, RequirePlugin, tick_in_first_frame};
use glyphstage_input::ActionSource;
use glyphstage_raster::{GlyphTable, Raster};
use glyphstage_replay::Playback;
use glyphstage_ui::UiPlugin;
use glyphstage_visual::{DrawList, VisualPlugin};
use wasm_bindgen::prelude::*;

use crate::events::PageEvent;
use crate::host;
use crate::report::{Interface, Report};

/// Registers the renderer `web`.
#[derive(Default)]
pub struct WebRendererPlugin;

impl Plugin for WebRendererPlugin {
    fn build(&self, app: &mut App) {
        app.register_renderer("web", |app| {
            app.require_plugin::<VisualPlugin>()
                .require_plugin::<UiPlugin>()
                .require_plugin::<CuePlugin>()
                .add_plugins(tick_in_first_frame)
                .set_runner(hand_to_page);
            // Nobody watches a recording that is being verified move from tick to tick.
            if !app.world().contains_resource::<Playback>() {
                DrawList::follow_ticks(app);
            }
            Ok(())
        });
    }
}

/// Gives the JSON of the page's `glyphstage.state()`.
#[derive(Resource, Clone, Copy)]
pub struct StateReader(pub fn(&mut World) -> String);

fn hand_to_page(mut app: App) -> AppExit {
    app.finish();
    app.cleanup();
    app.update();
    let source = app.world_mut().spawn(ActionSource::default()).id();
    host::play(Player {
        app,
        source,
        raster: default(),
        interface: None,
    });
    AppExit::Success
}

#[wasm_bindgen]
pub(crate) struct Player {
    app: App,
    source: Entity,
    raster: Raster,
    /// As the page last heard of it.
    interface: Option<Interface>,
}

#[wasm_bindgen]
#[expect(unreachable_pub, reason = "`wasm_bindgen` exports only what is `pub`")]
impl Player {
    /// Takes a list of events as JSON.
    pub fn send(&mut self, events: &str) -> Result<(), JsError> {
        for event in serde_json::from_str::<Vec<PageEvent>>(events)? {
            event.deliver(self.app.world_mut(), self.source);
        }
        Ok(())
    }

    /// Runs the ticks that fall in this much time. The page gives it, so that a hidden tab's does not count.
    pub fn advance(&mut self, seconds: f64) {
        let time = Duration::try_from_secs_f64(seconds).unwrap_or_default();
        self.app
            .insert_resource(TimeUpdateStrategy::ManualDuration(time))
            .update();
    }

    /// Plays some more of the recording, and says whether that has ended or has come out differently.
    pub fn verify_some(&mut self) -> bool {
        let ticks = self.app.world().resource::<Clock>().max_catch_up();
        self.app
            .insert_resource(TimeUpdateStrategy::FixedTimesteps(ticks))
            .update();
        Report::take_cues(self.app.world_mut());
        self.app
            .world()
            .get_resource::<Playback>()
            .is_none_or(|it| it.outcome().is_some())
    }

    /// Shows the picture, and gives a [`Report`] as JSON.
    pub fn draw(&mut self) -> Result<String, JsError> {
        let (has_quit, world) = (self.app.should_exit().is_some(), self.app.world_mut());
        compose_over_art(world);
        let frame = self.raster.draw_composed(
            world,
            DrawList::fraction(world.resource(), world.resource()),
        );
        host::show(frame.bytes(), frame.size().x, frame.size().y);
        let interface = world
            .run_system_cached(Interface::of)
            .ok()
            .filter(|now| self.interface.as_ref() != Some(now));
        if interface.is_some() {
            self.interface.clone_from(&interface);
        }
        let report = Report {
            cues: Report::take_cues(world),
            interface,
            lacks_glyphs: self.raster.lacks_glyphs(),
            has_quit,
        };
        Ok(serde_json::to_string(&report)?)
    }

    pub fn add_glyphs(&mut self, table: &[u8]) {
        self.raster.add_glyphs(GlyphTable::from_bytes(table));
    }

    /// One of the game's files.
    pub fn file(&self, path: &str) -> Option<Vec<u8>> {
        Some(
            self.app
                .world()
                .resource::<GameFiles>()
                .read(path)
                .ok()?
                .to_vec(),
        )
    }

    pub fn state(&mut self) -> Option<String> {
        let StateReader(read) = *self.app.world().get_resource()?;
        Some(read(self.app.world_mut()))
    }
}
