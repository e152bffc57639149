//! A game's own components that name actors and assets.

use bevy::prelude::*;
use glyphstage::prelude::*;
use glyphstage::scene::Game;

use crate::support::{problems, save_and_load, wait_until, with_defaults};

#[derive(Asset, Reflect)]
struct Lore(String);

#[derive(TypePath)]
struct LoreLoader;

impl bevy::asset::AssetLoader for LoreLoader {
    type Asset = Lore;
    type Settings = ();
    type Error = BevyError;

    async fn load(
        &self,
        reader: &mut dyn bevy::asset::io::Reader,
        (): &(),
        _: &mut bevy::asset::LoadContext<'_>,
    ) -> Result<Lore> {
        let mut bytes = Vec::new();
        reader.read_to_end(&mut bytes).await?;
        Ok(Lore(String::from_utf8(bytes)?))
    }

    fn extensions(&self) -> &[&str] {
        &["lore"]
    }
}

#[derive(Component, Reflect, Default)]
#[reflect(Component, Default)]
struct Signpost {
    to: Option<Entity>,
    lore: Handle<Lore>,
}

const SCENE: &str = r#"Scene(actors: [
    (id: "sign", components: [Signpost(to: "well", lore: "well.lore")]),
    (id: "other", components: [Signpost(to: "inn", lore: "inn.lore")]),
    (id: "well"),
    (id: "inn"),
])"#;

fn village(scene: &str, well: &str) -> GameSource {
    with_defaults(&[
        ("main.scene.ron", scene),
        ("well.lore", well),
        ("inn.lore", "Warm"),
    ])
}

fn with_assets(app: &mut App) {
    app.add_plugins(AssetPlugin::default())
        .init_resource::<History>()
        .init_asset::<Lore>()
        .register_asset_reflect::<Lore>()
        .register_asset_loader(LoreLoader);
}

#[track_caller]
fn assert_points(game: &mut Harness, to: &str, lore: &str) {
    let to = game.find(to).unwrap();
    assert_eq!(game.actor("sign").get::<Signpost>().unwrap().to, Some(to));
    let read = || {
        let handle = game
            .step(1)
            .actor("sign")
            .get::<Signpost>()
            .unwrap()
            .lore
            .clone();
        game.world()
            .resource::<Assets<Lore>>()
            .get(&handle)
            .map(|it| it.0.clone())
    };
    assert_eq!(wait_until(read, Option::is_some).unwrap(), lore);
}

fn turn_sign(game: &mut Harness) {
    let other = game.actor("other").take::<Signpost>().unwrap();
    game.actor("sign").insert(other);
}

#[test]
fn they_survive_a_save_an_undo_and_a_reload() {
    let mut game = Harness::new(&village(SCENE, "Deep"), with_assets).unwrap();
    assert_points(&mut game, "well", "Deep");
    save_and_load(&mut game);
    assert_points(&mut game, "well", "Deep");

    game.world_mut().resource_mut::<History>().checkpoint();
    game.step(1).actor("well").despawn();
    turn_sign(&mut game);
    game.step(1).world_mut().resource_mut::<History>().undo();
    assert_points(game.step(2), "well", "Deep");

    turn_sign(&mut game);
    save_and_load(&mut game);
    assert_points(&mut game, "inn", "Warm");

    Game::reload(&village(SCENE, "Dry"), game.world_mut());
    assert_points(game.step(1), "well", "Dry");
}

#[test]
fn they_are_saved_in_an_app_with_no_assets() {
    let mut game = Harness::new(&village(SCENE, "Deep"), ()).unwrap();
    let inn = game.actor("other").get::<Signpost>().unwrap().lore.clone();
    turn_sign(&mut game);
    save_and_load(&mut game);
    assert_eq!(game.actor("sign").get::<Signpost>().unwrap().lore, inn);
    assert_ne!(inn, Handle::default());
}

#[test]
fn check_finds_a_wrong_name_of_either() {
    let wrong = SCENE.replace(
        r#"to: "well", lore: "well.lore""#,
        r#"to: "wel", lore: "wel.lore""#,
    );
    let found = problems(&village(&wrong, ""));
    assert_eq!(found.len(), 2, "{found:#?}");
    assert!(
        found[0].starts_with("2:44") && found[0].contains("`well`"),
        "{found:#?}"
    );
    assert!(found[1].contains("`well.lore`"), "{found:#?}");
}

#[test]
fn a_link_to_an_actor_that_has_gone_is_dead_and_the_rest_is_saved() {
    let files = [
        ("main.scene.ron", r#"Scene(actors: [(id: "well")])"#),
        (
            "post.prefab.ron",
            r#"Prefab(components: [Signpost(to: "well")])"#,
        ),
    ];
    let mut game = Harness::new(&with_defaults(&files), ()).unwrap();
    game.actor("well").despawn();
    game.world_mut().commands().spawn_prefab("post", Vec2::ZERO);
    game.world_mut().flush();
    for _ in 0..2 {
        let world = game.step(1).world_mut();
        let to = world
            .query::<&Signpost>()
            .single(world)
            .unwrap()
            .to
            .unwrap();
        assert!(world.get_entity(to).is_err());
        save_and_load(&mut game);
    }
}
