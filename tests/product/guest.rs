//! The kit beside a host's own code.

use bevy::ecs::schedule::{LogLevel, ScheduleBuildSettings, ScheduleLabel};
use bevy::prelude::*;
use glyphstage::cells::CellsPlugin;
use glyphstage::core::{AfterTick, BeforeTick, RendererApp, run_tick};
use glyphstage::prelude::*;
use glyphstage::{audio, camera, input, motion, replay, scene, story, tilemap, tween, visual};
use leafwing_input_manager::prelude::*;

use crate::support::game_with;

#[derive(Actionlike, Clone, Debug, PartialEq, Eq, Hash, Reflect)]
enum Own {
    Jump,
}

#[test]
fn the_kits_systems_have_one_order() {
    let mut game = game_with(|app| {
        app.add_controller("one", [(Own::Jump, ActionDef::button([]))]);
        for label in [
            BeforeTick.intern(),
            Simulation.intern(),
            AfterTick.intern(),
            Compose.intern(),
        ] {
            app.edit_schedule(label, |schedule| {
                schedule.set_build_settings(ScheduleBuildSettings {
                    ambiguity_detection: LogLevel::Error,
                    ..default()
                });
            });
        }
    });
    assert_eq!(game.step(1).screen().len(), 36);
}

#[test]
fn each_plugin_works_alone() {
    let plugins: [fn(&mut App) -> &mut App; 13] = [
        |app| app.add_plugins(CellsPlugin),
        |app| app.add_plugins(input::ActionsPlugin),
        |app| app.add_plugins(CollisionPlugin::default()),
        |app| app.add_plugins(camera::StageCameraPlugin),
        |app| app.add_plugins(tilemap::TilemapsPlugin),
        |app| app.add_plugins(motion::MotionPlugin),
        |app| app.add_plugins(visual::VisualPlugin),
        |app| app.add_plugins(tween::TweenPlugin),
        |app| app.add_plugins(ui::UiPlugin),
        |app| app.add_plugins(audio::SoundPlugin),
        |app| app.add_plugins(scene::ScenesPlugin),
        |app| app.add_plugins(story::StoryPlugin),
        |app| app.add_plugins(replay::ReplayPlugin),
    ];
    for add in plugins {
        let mut app = App::new();
        add(app.add_plugins(MinimalPlugins)).update();
        run_tick(app.world_mut(), default());
        assert_eq!(app.world().resource::<Clock>().tick(), 1);
    }
}

#[test]
fn a_host_keeps_its_own_rate_and_leafwing_actions() {
    let mut app = App::new();
    app.add_plugins((
        MinimalPlugins,
        bevy::input::InputPlugin,
        InputManagerPlugin::<Own>::default(),
    ))
    .insert_resource(Time::<Fixed>::from_hz(25.0))
    .insert_resource(bevy::time::TimeUpdateStrategy::FixedTimesteps(1))
    .add_plugins(GlyphstagePlugins);
    let player = app
        .world_mut()
        .spawn(InputMap::new([(Own::Jump, KeyCode::Space)]))
        .id();
    app.update();
    KeyCode::Space.press(app.world_mut());
    app.update();
    assert!(
        app.world()
            .get::<ActionState<Own>>(player)
            .unwrap()
            .pressed(&Own::Jump)
    );
    assert!(app.world().resource::<Actions>().just_pressed("confirm"));
    assert_eq!(app.world().resource::<Clock>().delta().as_millis(), 40);
}

#[test]
fn a_host_can_add_a_renderer() {
    let mut app = App::new();
    app.register_renderer("Plotter", |app| {
        app.init_resource::<Variables>();
        Ok(())
    });
    let error = app.install_renderer("printer").unwrap_err();
    assert_eq!(
        error.to_string(),
        r#"there is no renderer "printer"; choose one of: plotter"#
    );
    app.install_renderer(" PLOTTER ").unwrap();
    assert!(app.world().contains_resource::<Variables>());
}

/// A name that two of the three preludes share fails to compile here.
#[expect(unused_imports, reason = "naming them is the test")]
mod preludes_do_not_clash {
    use super::{
        ActionApp, ActionDef, ActionMovement, ActionSource, Actions, Actor, ActorVariables, Bounce,
        Bumped, CameraBounds, CameraFollow, CameraShake, Cancelled, Canvas, CellPoint, Character,
        Chase, Clip, ClipFinished, Clock, Collider, ColliderShape, CollisionBody, CollisionPlugin,
        CollisionResponse, CollisionSystems, ColorMap, Committed, Compose, ContactEnter,
        ContactExit, ContactStay, Contacts, Control, Controller, DisplayPose, Facing, GameFiles,
        GameSource, Gate, Geometry, Glyph, GlyphstagePlugins, Grid, GridPlace, GridWalker, Ground,
        Harness, HudText, Knockback, Lane, Layer, Lifetime, Motion, Music, Off, Patrol, Persistent,
        Phase, PrefabCommands, Random, Renderable, ReportStay, Roster, Route, RouteEnded,
        RouteStep, RuleApp, RuleCall, SaveApp, SaveSlot, Saves, SceneApp, SceneChange,
        SceneStarted, Scenes, Sheet, Sight, Signal, SimTimer, Simulation, Sound, SpatialFilter,
        SpatialQuery, SpawnKey, Spot, SpriteAnimation, StageCamera, StateApp, StepMode, Stepped,
        StyledText, Swept, Tags, Teleport, Terrain, TileFace, TileGrid, TileId, TileLook, TileRule,
        TileSheet, Tileset, TimerFired, TimerOf, Tween, TweenEnded, TweenOf, UiValue, ValueChanged,
        Variables, View, Wander, WorldPoint, YSort, ui,
    };
}
