//! What [`run`](crate::run) does in a browser.

use std::error::Error;
use std::process::ExitCode;

use bevy::log::LogPlugin;
use bevy::prelude::*;
use glyphstage_web::{BrowserStorage, StateReader, WebRendererPlugin, host};
use serde::Serialize;
use serde_json::Value as Json;

use crate::bundle::Bundle;
use crate::core::{AfterTick, Random, RendererApp, RequirePlugin, StoredFile};
use crate::outcome::{Outcome, TicksRun, count_tick, outcome};
use crate::replay::{Ending, Playback, Recorder, Recording, ReplayError, SIMULATION_VERSION};
use crate::save::Saves;
use crate::scene::Game;
use crate::{Launcher, player_files};

impl Launcher {
    pub(crate) fn play_in_page(self) -> ExitCode {
        host::report_panics(default());
        self.start_in_page().map_or_else(
            |error| {
                host::fail(&format!("The game cannot start: {error}"), None);
                ExitCode::FAILURE
            },
            |()| ExitCode::SUCCESS,
        )
    }

    fn start_in_page(self) -> Result<(), Box<dyn Error>> {
        let mut app = self.app;
        app.require_plugin::<LogPlugin>()
            .add_plugins(WebRendererPlugin)
            .init_resource::<TicksRun>()
            .insert_resource(Random::new(host::seed().into()))
            .insert_resource(StateReader(state))
            .add_systems(AfterTick, count_tick);
        let source = Bundle::read(&host::bundle())?.into_source(self.game);
        let world = app.world_mut();
        if let Some(bytes) = host::recording() {
            let recording = Recording::from_bytes(&bytes)?;
            Game::load(&recording.prepare(source), world)?.start(world);
            Playback::start(world, recording)?;
        } else {
            Game::load(&source, world)?.start(world);
            open_storage(world);
            crate::ui::prefer_languages(world, host::languages());
            Recorder::start_in_memory(world)?;
            crate::inspector::Inspector::start_if_wanted(world, false);
            host::report_panics(world.resource::<Recorder>().for_crash());
        }
        app.install_renderer("web")?;
        app.run();
        Ok(())
    }
}

fn open_storage(world: &mut World) {
    let game = world.resource::<Game>();
    let name = game.id().map_or_else(
        || format!("{} at {}", game.title(), host::folder()),
        String::from,
    );
    let storage = BrowserStorage::of_game(&name);
    for warning in player_files::load(world, |name| StoredFile::new(storage.clone(), name)) {
        warn!("{warning}");
    }
    world.insert_resource(Saves::in_storage(storage));
}

#[derive(Serialize)]
struct State {
    #[serde(flatten)]
    outcome: Outcome,
    #[serde(flatten)]
    verdict: Option<Verdict>,
}

#[derive(Serialize)]
struct Verdict {
    /// `true`, the first tick that differs, or `false` if the ticks cannot be compared.
    verified: Json,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<String>,
}

fn verdict(playback: &Playback) -> Option<Verdict> {
    let recording = playback.recording();
    let error = match playback.outcome()? {
        Err(error) => Some(error.to_string()),
        Ok(ticks) if recording.ending() == Ending::Truncated => {
            Some(ReplayError::Truncated(ticks).to_string())
        }
        Ok(_) if recording.has_comparable_hashes() => None,
        Ok(_) => Some(format!(
            "it has simulation version {}, and this page has {SIMULATION_VERSION}",
            recording.simulation_version()
        )),
    };
    Some(Verdict {
        verified: playback
            .divergence()
            .map_or(error.is_none().into(), Json::from),
        error,
    })
}

fn state(world: &mut World) -> String {
    let state = State {
        outcome: outcome(world, true),
        verdict: world.get_resource().and_then(verdict),
    };
    serde_json::to_string(&state).unwrap_or_default()
}
