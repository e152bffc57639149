//! What Rust makes, and what no file writes, survives a load.

use std::time::Duration;

use bevy::prelude::*;
use glyphstage::prelude::*;
use rand::RngExt;
use serde::{Deserialize, Serialize};

use super::{load, save, saving_in};
use crate::support::*;

/// Loads a save of one run in another, which has nothing in memory to help it.
fn in_next_run(game: &mut Harness, mut next: Harness) -> Harness {
    let text = Saves::export(game.world_mut()).unwrap();
    Saves::import(next.world_mut(), text).unwrap();
    Saves::deliver_now(next.world_mut());
    next
}

#[derive(Component, Serialize, Deserialize)]
struct Kind(char);

#[derive(Component, Reflect)]
#[reflect(Component)]
struct Lair;

#[expect(
    clippy::unnecessary_wraps,
    reason = "a scene's system must return a result"
)]
fn dig(mut random: ResMut<Random>, mut commands: Commands) -> Result {
    for place in 0..random.stream("lair").random_range(2..9) {
        let kind = random.stream("lair").random_range('a'..='z');
        let art = Renderable::default().with_color(Color::srgba(0.1, 0.2, 0.3, 0.4));
        commands.spawn((
            Actor::new(format!("monster {place}")),
            at(place as f32 * 20.0, 0.0),
            Kind(kind),
            Glyph::new(kind.to_string()),
            art,
        ));
    }
    Ok(())
}

#[test]
fn a_level_comes_back_once_however_rust_built_it() {
    let ways: [fn(&mut App) -> &mut App; 4] = [
        |app| app.add_scene("main", dig),
        |app| app.add_systems(Startup, dig),
        |app| {
            app.add_observer(
                |_: On<Add, Lair>, random: ResMut<Random>, commands: Commands| {
                    dig(random, commands)
                },
            )
        },
        |app| {
            app.add_observer(
                |_: On<SceneStarted>, random: ResMut<Random>, commands: Commands| {
                    dig(random, commands)
                },
            )
        },
    ];
    for (way, seed) in ways
        .into_iter()
        .flat_map(|way| [(way, 1), (way, 2), (way, 3)])
    {
        let start = |seed| {
            let scene = GameSource::from_scene("Scene(actors: [Lair])").with_seed(seed);
            Harness::new(&scene, move |app: &mut App| {
                _ = way(app.register_state::<Kind>("kind"));
            })
            .unwrap()
        };
        let mut game = start(seed);
        game.step(2).actor("monster 0").despawn();
        let mut loaded = in_next_run(&mut game, start(99));
        assert_eq!(
            (loaded.step(1).hash(), loaded.screen()),
            (game.step(1).hash(), game.screen())
        );
        assert_eq!(
            loaded.actor("monster 1").get::<Renderable>(),
            game.actor("monster 1").get()
        );
        assert_eq!(faults(loaded.world()), [""; 0]);
    }
}

#[test]
fn a_map_that_rust_made_keeps_its_looks() {
    let mut game = empty_game();
    let mut tiles = TileGrid::empty(uvec2(3, 1), Vec2::splat(16.0));
    tiles.fill(tiles.area(), Some(TileId(0))).unwrap();
    game.world_mut().spawn((
        Actor::default(),
        tiles,
        Tileset::new([TileFace::glyph("<fg=red;options=bold>W")]),
    ));
    assert_on_screen(game.step(1), "WWW");
    assert!(in_next_run(&mut game, empty_game()).cells() == game.cells());
}

#[derive(Component, Serialize, Deserialize)]
struct Fuse;

#[test]
fn a_timer_fires_after_a_load() {
    let boom = |_: On<TimerFired>, mut variables: ResMut<Variables>| variables.add("boom", 1);
    let timer = || SimTimer::after(Duration::from_secs(1));
    let start = || game_with(move |app| _ = app.register_state::<Fuse>("fuse").add_observer(boom));
    let mut game = start();
    game.world_mut().spawn((Fuse, timer()));
    assert_eq!(
        in_next_run(game.step(5), start()).step(90).variable("boom"),
        1
    );

    let mut game = empty_game();
    game.world_mut().spawn(timer()).observe(boom);
    save(&mut game, SaveSlot::Quick).step(90);
    for ticks in [10, 90, 90] {
        assert_eq!(
            load(&mut game, SaveSlot::Quick)
                .step(ticks)
                .variable("boom"),
            i64::from(ticks == 90)
        );
    }
}

#[test]
fn an_unread_message_is_read_once_in_every_phase() {
    let scene = r"Scene(actors: [(components: [Collider, Motion(direction: (1, 0), speed: 60)]), (at: (40, 0), components: [Collider])])";
    for (phase, ticks) in [Phase::Input, Phase::Update, Phase::Settled]
        .into_iter()
        .flat_map(|phase| (6..11).map(move |ticks| (phase, ticks)))
    {
        let count = |mut hits: MessageReader<ContactEnter>,
                     colliders: Query<&Collider>,
                     mut variables: ResMut<Variables>| {
            variables.add(
                "hits",
                hits.read()
                    .filter(|hit| colliders.contains(hit.other))
                    .count() as i64,
            );
        };
        let mut game = Harness::new(&GameSource::from_scene(scene), move |app: &mut App| {
            _ = app.add_systems(Simulation, count.in_set(phase));
        })
        .unwrap();
        let early = Saves::export(game.world_mut()).unwrap();
        let checkpoint = Checkpoint::take(game.step(ticks).world_mut());
        assert_eq!(
            save(&mut game, SaveSlot::Quick).step(20).variable("hits"),
            2
        );
        assert_eq!(
            load(&mut game, SaveSlot::Quick).step(20).variable("hits"),
            2,
            "{phase:?} {ticks}"
        );
        checkpoint.restore(game.world_mut());
        assert_eq!(game.step(20).variable("hits"), 2, "{phase:?} {ticks}");
        checkpoint.restore(game.world_mut());
        Saves::import(game.world_mut(), early).unwrap();
        assert_eq!(
            (
                game.step(1).variable("hits"),
                game.step(20).variable("hits")
            ),
            (0, 2)
        );
    }
}

#[test]
fn the_hosts_own_entities_keep_to_themselves() {
    let folder = tempfile::tempdir().unwrap();
    let launch = || saving_in(folder.path(), &GameSource::from_scene("Scene()"));
    let bullet = (Collider::circle(2.0), Motion::new(Vec2::X, 60.0));
    let mut first = launch();
    first.world_mut().spawn(bullet);
    save(&mut first, SaveSlot::Auto);

    let mut second = launch();
    let cursor = second.world_mut().spawn(Glyph::new(">")).id();
    let late = load(&mut second, SaveSlot::Auto)
        .step(9)
        .world_mut()
        .spawn(bullet)
        .id();
    let world = load(&mut second, SaveSlot::Auto).world_mut();
    assert!(world.get::<Motion>(cursor).is_none() && world.get::<Glyph>(cursor).is_some());
    assert!(world.get_entity(late).is_err());
    assert_eq!(world.query::<&Motion>().iter(world).count(), 1);
}

#[derive(Resource, Serialize, Deserialize)]
struct BossFight(u32);

#[derive(Component, Debug, PartialEq, Serialize, Deserialize)]
struct Range(Option<f32>);

#[test]
fn a_later_resource_goes_infinity_stays_and_what_cannot_be_saved_is_a_fault() {
    let mut game = game_with(|app| {
        _ = app
            .register_state_resource::<BossFight>("boss")
            .register_state::<Range>("range");
    });
    game.world_mut()
        .spawn((Actor::new("archer"), Range(Some(f32::INFINITY))));
    save(&mut game, SaveSlot::Quick)
        .world_mut()
        .insert_resource(BossFight(9));
    assert!(
        !load(&mut game, SaveSlot::Quick)
            .world()
            .contains_resource::<BossFight>()
    );
    assert_eq!(
        game.actor("archer").get(),
        Some(&Range(Some(f32::INFINITY)))
    );
    assert_eq!(faults_of(&mut game), [""; 0]);
    game.world_mut().spawn(Range(None));
    assert!(faults_of(game.step(1))[0].contains("no `SpawnKey`"));
}

#[derive(Component, Reflect, Default, Debug, PartialEq)]
#[reflect(Component, Default)]
struct Radiance {
    power: f32,
    reach: f32,
}

#[test]
fn tweened_fields_toasts_and_contexts_are_saved() {
    let start = |reach| {
        Harness::from_scene(&format!(r#"Scene(actors: [(id: "lamp", components: [Radiance(reach: {reach}), Renderable])], rules: [(when: Start, do: [
        Toast("Lit"),
        Tween("lamp", (of: Field("Radiance.power"), to: 5, seconds: 0.1)),
        Tween("lamp", (of: Field("Renderable.opacity"), to: 0.5, seconds: 0.1)),
    ])])"#)).unwrap()
    };
    let mut game = start(1);
    game.step(20)
        .world_mut()
        .resource_mut::<Actions>()
        .push_context("driving");
    let mut loaded = in_next_run(&mut game, start(2));
    assert_eq!(
        loaded.step(1).actor("lamp").get(),
        Some(&Radiance {
            power: 5.0,
            reach: 2.0
        })
    );
    assert_eq!(
        loaded.actor("lamp").get::<Renderable>().unwrap().opacity,
        0.5
    );
    assert_eq!(loaded.world().resource::<Actions>().context(), "driving");
    assert_on_screen(&mut loaded, "Lit");
}

#[test]
fn the_ui_and_what_was_despawned_are_as_in_straight_play() {
    let modal = |children| {
        format!(
            "Scene(ui: [(components: [Panel, Modal, Layout(height: Cells(6))], children: [{children}])])"
        )
    };
    let pet = r#"(id: "pet", components: [Persistent, Glyph(text: "PET")], children: [(tags: ["hat"], at: (0, 40), components: [Glyph(text: "HAT")])])"#;
    let travels = |then| {
        format!(
            r#"Scene(actors: [{pet}], rules: [(when: Start, once: true, do: GoTo("main")), (when: After(0.1), do: Despawn("{then}"))])"#
        )
    };
    for (scene, before, after) in [
        (modal("NumberInput"), "wait 2\ntype 42", "key Enter"),
        (modal(r#"Select(options: ["a", "b"])"#), "wait 2\ntap confirm", "tap navigate down\ntap confirm"),
        (modal(r#"Button, (components: [Button], rules: [(when: Committed, do: Say("hi"))])"#), "wait 2\ntap navigate down\ntap confirm\nwait 9", "tap confirm"),
        (modal(r#"Button, Button, Button, Button, MenuList(items: ["1", "2", "3", "4"]), Button"#), "wait 2", &"tap navigate down\n".repeat(6)),
        (r#"Scene(ui: [(id: "a", enabled: false, components: [Panel(title: "A"), Modal], children: [Checkbox]), (components: [Panel, Modal], children: [Checkbox])],
            rules: [(when: After(0.1), do: Open("a"))])"#.into(), "wait 9", "tap confirm\ntap cancel"),
        (travels("pet"), "wait 20", "wait 1"),
        (travels("#hat"), "wait 20", "wait 1"),
    ] {
        let mut game = Harness::from_scene(&scene).unwrap();
        let mut loaded = in_next_run(game.play(before).unwrap(), Harness::from_scene(&scene).unwrap());
        for line in std::iter::once("wait 1").chain(after.lines()) {
            let [expected, actual] = [&mut game, &mut loaded].map(|game| (game.play(line).unwrap().hash(), game.screen()));
            assert_eq!(actual, expected, "{scene} {line}");
        }
    }
}
