//! A game that starts, pauses and ends with Bevy's `States`.

use bevy::prelude::*;
use bevy::state::app::StatesPlugin;
use glyphstage::prelude::*;
use glyphstage::replay::{Playback, Recorder, Recording};

use crate::support::{clock, folder_of, set_frame_rate, source};

#[derive(States, Reflect, Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
enum Screen {
    #[default]
    Menu,
    Playing,
    Paused,
}

fn quest() -> GameSource {
    let scene = r#"Scene(
        actors: [(id: "hero", components: [Character(speed: 60), Persistent])],
        rules: [(when: Tick, do: Add("luck", "random(1, 100)")), (when: Pressed("confirm"), do: Say("Hello"))],
    )"#;
    source(&[
        ("game.ron", r#"Game(variables: {"luck": 1})"#),
        ("main.scene.ron", scene),
    ])
}

fn host(app: &mut App) {
    let pause_on_cancel = |actions: Res<Actions>, mut next: ResMut<NextState<Screen>>| {
        if actions.just_pressed("cancel") {
            next.set(Screen::Paused);
        }
    };
    let spawn_pet = |mut commands: Commands| {
        _ = commands.spawn((
            Actor::new("pet"),
            Glyph::new("d"),
            DespawnOnExit(Screen::Playing),
        ));
    };
    app.add_plugins((
        GameStatePlugin::playing_in(Screen::Playing).paused_in(Screen::Paused),
        StatesPlugin,
    ))
    .init_state::<Screen>()
    .add_systems(OnEnter(Screen::Playing), spawn_pet)
    .add_systems(Simulation, pause_on_cancel.in_set(Phase::Input));
}

fn enter(game: &mut Harness, screen: Screen) -> &mut Harness {
    game.world_mut()
        .resource_mut::<NextState<Screen>>()
        .set(screen);
    game.step(1)
}

#[test]
fn the_game_runs_only_in_its_states_and_comes_back_clean() {
    let mut game = Harness::new(&quest(), host).unwrap();
    assert_eq!(
        (game.step(5).find("hero"), clock(&mut game).tick()),
        (None, 0)
    );

    let first = enter(&mut game, Screen::Playing)
        .play("hold move right for 30")
        .unwrap()
        .hash();
    let place = game.position("hero");
    assert!(place.x > 29.0 && game.find("pet").is_some());
    assert_eq!(
        enter(&mut game, Screen::Paused)
            .play("hold move up for 9")
            .unwrap()
            .position("hero"),
        place
    );
    assert!(game.find("pet").is_none());
    enter(&mut game, Screen::Playing).tap("confirm").step(9);

    assert!(
        enter(&mut game, Screen::Menu)
            .screen()
            .concat()
            .trim()
            .is_empty()
    );
    assert_eq!(
        (
            game.world().resource::<Roster>().iter().count(),
            game.variable("luck")
        ),
        (0, 1)
    );
    let entities = game.world().entities().count_spawned();
    assert_eq!(
        enter(&mut game, Screen::Playing)
            .play("hold move right for 30")
            .unwrap()
            .hash(),
        first
    );
    assert_eq!(
        enter(&mut game, Screen::Menu)
            .world()
            .entities()
            .count_spawned(),
        entities
    );
}

#[test]
fn a_change_of_state_falls_on_the_same_tick_in_a_replay() {
    for rate in [13, 144] {
        let folder = folder_of(&[]);
        let file = folder.path().join("session.replay");
        let mut game = Harness::new(&quest(), host).unwrap();
        Recorder::start(game.world_mut(), &file).unwrap();
        set_frame_rate(&mut game, rate);
        enter(&mut game, Screen::Playing)
            .hold("move", Vec2::X)
            .step(20)
            .tap("cancel")
            .step(20);
        assert_eq!(**game.world().resource::<State<Screen>>(), Screen::Paused);
        enter(&mut game, Screen::Playing).step(20);
        Recorder::finish(game.world_mut()).unwrap();

        let recording = Recording::open(&file).unwrap();
        let mut again = Harness::new(&recording.prepare(quest()), host).unwrap();
        assert_eq!(again.verify(recording).unwrap(), clock(&mut game).tick());
        assert_eq!(again.hash(), game.hash());
    }
}

#[test]
fn a_save_that_the_menu_asks_for_waits_for_the_game_and_leaves_no_trace() {
    let mut game = Harness::new(&quest(), host).unwrap();
    let place = enter(&mut game, Screen::Playing)
        .play("hold move right for 30")
        .unwrap()
        .position("hero");
    game.world_mut()
        .resource_mut::<Saves>()
        .save(SaveSlot::Quick);
    enter(game.step(1), Screen::Menu)
        .world_mut()
        .resource_mut::<Saves>()
        .load(SaveSlot::Quick);
    assert!(game.step(3).find("hero").is_none());
    assert_eq!(enter(&mut game, Screen::Playing).position("hero"), place);
    assert!(enter(&mut game, Screen::Menu).find("hero").is_none());
    assert_eq!(
        enter(&mut game, Screen::Playing).position("hero"),
        Vec2::ZERO
    );
}

#[test]
fn another_game_in_the_menu_takes_the_place_of_the_first() {
    let mut game = Harness::new(&quest(), host).unwrap();
    let other = source(&[
        ("game.ron", r#"Game(variables: {"luck": 5})"#),
        ("cave.scene.ron", "Scene()"),
    ]);
    glyphstage::scene::Game::reload(&other, game.world_mut());
    assert_eq!(
        crate::support::scene_of(enter(&mut game, Screen::Playing).step(3)),
        "cave"
    );
    assert_eq!(game.variable("luck"), 5);
}

#[derive(States, Reflect, Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
enum Level {
    #[default]
    Easy,
    Hard,
}

#[derive(Component)]
struct PauseMenu;

#[test]
fn states_that_change_together_replay_together_and_a_seek_enters_and_exits_them() {
    let plugin = |app: &mut App| {
        let note_level = |level: Res<State<Level>>, mut variables: ResMut<Variables>| {
            variables.set("level", **level as i64);
        };
        let note_screen = |screen: Res<State<Screen>>, mut variables: ResMut<Variables>| {
            variables.set("screen", **screen as i64);
        };
        app.add_plugins(host)
            .init_state::<Level>()
            .record_state::<Level>()
            .add_systems(OnEnter(Screen::Playing), note_level)
            .add_systems(OnEnter(Level::Hard), note_screen)
            .add_systems(OnEnter(Screen::Paused), |mut commands: Commands| {
                commands.spawn((PauseMenu, DespawnOnExit(Screen::Paused)));
            });
    };
    let folder = folder_of(&[]);
    let file = folder.path().join("session.replay");
    let mut game = Harness::new(&quest(), plugin).unwrap();
    Recorder::start(game.world_mut(), &file).unwrap();
    game.step(2)
        .world_mut()
        .resource_mut::<NextState<Level>>()
        .set(Level::Hard);
    enter(enter(&mut game, Screen::Playing).step(20), Screen::Paused).step(20);
    Recorder::finish(game.world_mut()).unwrap();

    let recording = Recording::open(&file).unwrap();
    let mut again = Harness::new(&recording.prepare(quest()), plugin).unwrap();
    let world = again.world_mut();
    Playback::start(world, recording).unwrap();
    world.resource_mut::<Playback>().allow_seeking();
    for (tick, menus) in [(40, 1), (10, 0), (42, 1)] {
        Playback::seek(world, tick, u64::MAX);
        assert_eq!(world.query::<&PauseMenu>().iter(world).count(), menus);
    }
    assert_eq!(again.hash(), game.hash());
}
