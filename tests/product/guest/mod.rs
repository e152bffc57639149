//! The kit beside a host's own code.

mod links;
mod mistakes;
mod plugins;
mod states;

use bevy::app::{FixedMain, FixedMainScheduleOrder, MainScheduleOrder};
use bevy::ecs::schedule::{InternedScheduleLabel, LogLevel, ScheduleBuildSettings, ScheduleLabel};
use bevy::prelude::*;
use glyphstage::core::{AfterTick, BeforeTick, RendererApp};
use glyphstage::prelude::*;
use leafwing_input_manager::prelude::*;

#[derive(Actionlike, Clone, Debug, PartialEq, Eq, Hash, Reflect)]
enum Own {
    Jump,
}

/// An app with the whole kit that has never been updated, so none of its schedules is built.
fn unbuilt_app() -> App {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, bevy::input::InputPlugin, GlyphstagePlugins))
        .add_controller("one", [(Own::Jump, ActionDef::button([]))]);
    app.finish();
    app.cleanup();
    app
}

/// Every schedule outside Bevy's main loop. Finding them this way takes in the private ones too.
fn kit_schedules(world: &World) -> Vec<InternedScheduleLabel> {
    let main = world.resource::<MainScheduleOrder>();
    let mut main_loop = vec![Main.intern(), FixedMain.intern()];
    main_loop.extend(&main.startup_labels);
    main_loop.extend(&main.labels);
    main_loop.extend(&world.resource::<FixedMainScheduleOrder>().labels);
    world
        .resource::<Schedules>()
        .iter()
        .map(|(_, schedule)| schedule.label())
        .filter(|label| !main_loop.contains(label))
        .collect()
}

/// Builds a schedule, and fails if two of its systems conflict and have no order.
///
/// Running a tick would not do: Bevy checks a schedule only when it first runs, and some never run
/// in an empty game.
fn build_strictly(world: &mut World, label: InternedScheduleLabel) -> Result<(), String> {
    world.schedule_scope(label, |world, schedule| {
        schedule.set_build_settings(ScheduleBuildSettings {
            ambiguity_detection: LogLevel::Error,
            ..default()
        });
        match schedule.initialize(world) {
            Ok(Some(_)) => Ok(()),
            Ok(None) => panic!("{label:?} was already built, so it has not been checked"),
            Err(error) => Err(error.to_string(schedule.graph(), world)),
        }
    })
}

#[test]
fn the_kits_systems_have_one_order() {
    let mut app = unbuilt_app();
    let labels = kit_schedules(app.world());
    for public in [
        BeforeTick.intern(),
        Simulation.intern(),
        ui::UiUpdate.intern(),
        AfterTick.intern(),
        Compose.intern(),
    ] {
        assert!(labels.contains(&public), "{public:?} is not checked");
    }
    for label in labels {
        if let Err(error) = build_strictly(app.world_mut(), label) {
            panic!("in {label:?}: {error}");
        }
    }
}

#[test]
fn the_check_of_order_finds_an_ambiguity_in_each_schedule() {
    let mut app = unbuilt_app();
    for label in kit_schedules(app.world()) {
        app.add_systems(label, (|_: ResMut<Variables>| {}, |_: Res<Variables>| {}));
        let outcome = build_strictly(app.world_mut(), label);
        assert!(outcome.is_err(), "{label:?} accepted an ambiguity");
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
        GameSource, GameStatePlugin, Gate, Geometry, Glyph, GlyphstagePlugins, Grid, GridPlace,
        GridWalker, Ground, Harness, HudText, Knockback, Lane, Layer, Lifetime, Motion, Music, Off,
        Patrol, Persistent, Phase, PrefabCommands, Random, Renderable, ReportStay, Roster, Route,
        RouteEnded, RouteStep, RuleApp, RuleCall, SaveApp, SaveSlot, Saves, SceneApp, SceneChange,
        SceneStarted, Scenes, SecondaryCamera, Sheet, Sight, Signal, SimTimer, Simulation, Sound,
        SpatialFilter, SpatialQuery, SpawnKey, Spot, SpriteAnimation, StageCamera, StateApp,
        StatesApp, StepMode, Stepped, StyledText, Swept, Tags, Teleport, Terrain, TileFace,
        TileGrid, TileId, TileLook, TileRule, TileSheet, Tileset, TimerFired, TimerOf, Tween,
        TweenEnded, TweenOf, UiValue, ValueChanged, Variables, View, Wander, WorldPoint, YSort, ui,
    };
}
