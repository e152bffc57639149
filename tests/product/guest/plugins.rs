//! Each plugin by itself, and all of them in any order.

use std::time::Duration;

use bevy::prelude::*;
use glyphstage::core::{CorePlugin, run_tick};
use glyphstage::prelude::*;
use glyphstage::scene::{Game, GameRoot, ScenesPlugin};
use glyphstage::{
    audio, camera, cells, import, input, motion, replay, save, story, text, tilemap, tween, visual,
};
use rand::seq::SliceRandom;

use crate::support::{at, faults, folder_of, seeded, wait_until, with_defaults};

fn alone(plugin: impl Plugin) -> App {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, plugin));
    app
}

fn tick(app: &mut App) -> &mut World {
    run_tick(app.world_mut(), Duration::from_millis(500));
    assert_eq!(faults(app.world()), [""; 0]);
    app.world_mut()
}

fn start(app: &mut App, source: &GameSource) {
    Game::load(source, app.world())
        .unwrap()
        .start(app.world_mut());
    app.update();
}

fn text_of(app: &mut App) -> String {
    cells::compose(tick(app))
        .flatten()
        .rows()
        .concat()
        .trim()
        .to_owned()
}

fn x_after_a_tick(app: &mut App, bundle: impl Bundle) -> f32 {
    let entity = app.world_mut().spawn(bundle).id();
    tick(app).get::<Transform>(entity).unwrap().translation.x
}

#[test]
fn those_that_move_things_do_so_alone() {
    let mut app = alone(CollisionPlugin::default());
    app.world_mut()
        .spawn(Collider::rectangle(20.0, 20.0).solid());
    let ball = (
        Collider::circle(5.0).solid(),
        CollisionBody::default(),
        at(12.0, 0.0),
    );
    assert_eq!(x_after_a_tick(&mut app, ball).round(), 15.0);

    assert_eq!(
        x_after_a_tick(&mut alone(motion::MotionPlugin), Motion::new(Vec2::X, 10.0)),
        5.0
    );
    let slide = Tween::of(tween::Property::Position, vec2(100.0, 0.0), 2.0);
    assert_eq!(
        x_after_a_tick(&mut alone(tween::TweenPlugin), (Actor::default(), slide)),
        25.0
    );

    let mut app = alone(camera::StageCameraPlugin);
    let hero = app.world_mut().spawn(at(30.0, 0.0)).id();
    assert_eq!(
        x_after_a_tick(&mut app, (StageCamera::default(), CameraFollow::new(hero))),
        30.0
    );
}

#[test]
fn those_that_show_things_do_so_alone() {
    let mut app = alone(cells::CellsPlugin);
    app.add_systems(Compose, |mut canvas: ResMut<Canvas>| {
        canvas
            .layer(Layer::HUD)
            .print(default(), &StyledText::parse("Hi"));
    });
    assert_eq!(text_of(&mut app), "Hi");

    let mut app = alone(tilemap::TilemapsPlugin);
    let mut tiles = TileGrid::empty(uvec2(1, 1), vec2(20.0, 20.0));
    tiles.fill(tiles.area(), Some(TileId(0))).unwrap();
    app.world_mut()
        .spawn((tiles, Tileset::new([TileFace::glyph("~")])));
    assert_eq!(text_of(&mut app), "~~");

    let mut app = alone(visual::VisualPlugin);
    app.world_mut().spawn(Glyph::new("&"));
    assert_eq!(text_of(&mut app), "&");

    let mut app = alone(ui::UiPlugin);
    app.world_mut().spawn(ui::Button::new("Buy"));
    assert!(text_of(&mut app).contains("Buy"));

    let mut app = alone(text::TemplatesPlugin);
    app.world_mut().resource_mut::<Variables>().set("coins", 3);
    assert_eq!(
        text::LiveText::of(tick(&mut app))
            .resolve("{coins}!")
            .to_plain(),
        "3!"
    );
}

#[test]
fn input_and_sound_work_alone() {
    let mut app = alone(input::ActionsPlugin);
    app.world_mut()
        .resource_mut::<input::Devices>()
        .tap(input::Keystroke::key(KeyCode::Enter));
    assert!(tick(&mut app).resource::<Actions>().just_pressed("confirm"));

    let mut app = alone(audio::SoundPlugin);
    app.world_mut().trigger(Sound::new("absent.wav"));
    assert!(faults(app.world())[0].starts_with("absent.wav"));
}

#[test]
fn those_that_need_a_game_work_alone() {
    let hero = GameSource::from_scene(r#"Scene(actors: [(id: "hero")])"#);
    let mut app = alone(ScenesPlugin);
    start(&mut app, &hero);
    assert!(tick(&mut app).resource::<Roster>().find("hero").is_some());

    let mut app = alone(story::StoryPlugin);
    start(
        &mut app,
        &GameSource::from_scene(r#"Scene(rules: [(when: Start, do: Add("score", 3))])"#),
    );
    assert_eq!(tick(&mut app).resource::<Variables>().get("score"), 3);

    let mut app = alone(save::SavePlugin);
    start(&mut app, &hero);
    tick(&mut app).resource_mut::<Saves>().save(SaveSlot::Quick);
    tick(&mut app).resource_mut::<Variables>().set("coins", 3);
    app.world_mut()
        .resource_mut::<Saves>()
        .load(SaveSlot::Quick);
    assert_eq!(tick(&mut app).resource::<Variables>().get("coins"), 0);

    let (mut app, folder) = (alone(replay::ReplayPlugin), folder_of(&[]));
    start(&mut app, &hero);
    replay::Recorder::start(app.world_mut(), folder.path().join("one")).unwrap();
    replay::Recorder::finish(tick(&mut app)).unwrap();
    assert_eq!(
        replay::Recording::open(folder.path().join("one"))
            .unwrap()
            .ticks(),
        1
    );
}

#[cfg(feature = "tiled")]
#[test]
fn the_importer_needs_only_scenes() {
    let map = r#"<map version="1.10" orientation="orthogonal" width="1" height="1" tilewidth="16" tileheight="16">
        <objectgroup id="1"><object id="1" name="well" x="4" y="4"/></objectgroup></map>"#;
    let mut app = alone(import::ImportPlugin);
    app.add_plugins(ScenesPlugin);
    start(
        &mut app,
        &with_defaults(&[
            ("main.scene.ron", r#"Scene(tiled: "a.tmx")"#),
            ("a.tmx", map),
        ]),
    );
    assert!(tick(&mut app).resource::<Roster>().find("well").is_some());
}

#[test]
fn plugins_and_calls_work_in_any_order() {
    let mut steps: [fn(&mut App) -> &mut App; 14] = [
        |app| app.add_plugins(MinimalPlugins),
        |app| app.add_plugins(GlyphstagePlugins),
        |app| app.add_plugins(CorePlugin),
        |app| app.add_plugins(CollisionPlugin::default()),
        |app| app.add_plugins(ui::UiPlugin),
        |app| app.add_plugins(story::StoryPlugin),
        |app| app.add_plugins(replay::ReplayPlugin),
        |app| app.add_plugins(visual::VisualPlugin),
        |app| app.add_action("jump", ActionDef::button([Control::Key(KeyCode::Space)])),
        |app| app.add_action("navigate", ActionDef::axis_2d()),
        |app| app.add_scene("cellar", || -> Result { Ok(()) }),
        |app| {
            app.add_systems(
                Simulation,
                (|mut all: ResMut<Variables>| all.add("ticks", 1)).in_set(Phase::Update),
            )
        },
        |app| app.add_systems(Compose, || {}),
        |app| app.register_state::<Marker>("marker"),
    ];
    let scene = GameSource::from_scene(
        r#"Scene(actors: [Character], rules: [(when: Pressed("jump"), do: Add("jumps"))])"#,
    );
    let mut random = seeded(3);
    let mut hashes: Vec<_> = (0..12)
        .map(|_| {
            steps.shuffle(&mut random);
            let mut app = App::new();
            steps.iter().fold(&mut app, |app, step| step(app)).finish();
            start(&mut app, &scene);
            app.world_mut()
                .resource_mut::<input::Devices>()
                .tap(input::Keystroke::key(KeyCode::Space));
            let world = tick(&mut app);
            assert_eq!(
                ["jumps", "ticks"].map(|name| world.resource::<Variables>().get(name)),
                [1, 1]
            );
            assert_eq!(
                world
                    .resource::<input::Bindings>()
                    .controls("navigate", Lane::Up),
                []
            );
            glyphstage::core::state_hash(world)
        })
        .collect();
    hashes.dedup();
    assert_eq!(hashes.len(), 1);
}

#[derive(Component, serde::Serialize, serde::Deserialize)]
struct Marker;

#[test]
fn a_missing_plugin_is_named() {
    for (scene, plugin) in [
        ("Scene(rules: [])", "StoryPlugin"),
        ("Scene(camera: ())", "StageCameraPlugin"),
        ("Scene(actors: [Collider])", "CollisionPlugin"),
    ] {
        let report = Game::load(&GameSource::from_scene(scene), alone(ScenesPlugin).world())
            .err()
            .unwrap();
        assert_eq!(report.problems().len(), 1, "{report}");
        assert!(
            report.to_string().contains(&format!("needs `{plugin}`")),
            "{report}"
        );
    }
    let mut app = App::new();
    app.add_plugins(CorePlugin).finish();
    assert!(faults(app.world())[0].contains("`TimePlugin`"));
}

#[test]
fn a_game_from_the_asset_system_has_its_own_seed_or_else_the_hosts() {
    for (settings, seed) in [
        ("Game(grid: (20, 10))", 42),
        ("Game(grid: (20, 10), seed: 7)", 7),
    ] {
        let folder = folder_of(&[("game.ron", settings), ("main.scene.ron", "Scene()")]);
        let assets = AssetPlugin {
            file_path: folder.path().display().to_string(),
            ..default()
        };
        let mut app = App::new();
        app.add_plugins((MinimalPlugins, GlyphstagePlugins, assets))
            .insert_resource(Random::new(42))
            .finish();
        let root = GameRoot(app.world().load_asset("game.ron"));
        app.insert_resource(root);
        let has_started = || {
            app.update();
            app.world().resource::<Scenes>().current().is_some()
        };
        wait_until(has_started, |&it| it);
        assert_eq!(app.world().resource::<Random>().seed(), seed);
        assert_eq!(
            app.world().resource::<glyphstage::core::Stage>().grid,
            uvec2(20, 10)
        );
    }
}
