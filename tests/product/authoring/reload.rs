//! Files that change while the game plays, and Bevy's asset system.

use std::fs;
use std::path::Path;

use bevy::prelude::*;
use glyphstage::prelude::*;
use glyphstage::scene::{GameRoot, HotReload};

use crate::support::{assert_near, folder_of, is_on_screen, wait_until};

const FILES: [(&str, &str); 3] = [
    ("game.ron", r#"Game(variables: {"coins": 1})"#),
    (
        "sign.prefab.ron",
        r#"Prefab(components: [HudText(text: "old sign")])"#,
    ),
    (
        "main.scene.ron",
        r#"Scene(actors: [(id: "hero", components: [Character(speed: 60)]), (id: "sign", prefab: "sign")])"#,
    ),
];

/// As editors do: a new file takes the old one's name.
fn save_by_rename(path: &Path, text: &str) {
    let draft = path.with_extension("tmp");
    fs::write(&draft, text).unwrap();
    fs::rename(draft, path).unwrap();
}

#[test]
fn each_kind_of_file_reloads_and_the_player_and_the_variables_stay() {
    let folder = folder_of(&FILES);
    let path = |name| folder.path().join(name);
    let mut game = Harness::new(&GameSource::open(folder.path()).unwrap(), ()).unwrap();
    HotReload::start(game.world_mut()).unwrap();
    game.play("hold move right for 30").unwrap();
    game.world_mut().resource_mut::<Variables>().set("coins", 7);
    let wait_for =
        |game: &mut Harness, text| wait_until(|| is_on_screen(game.step(1), text), |&it| it);

    save_by_rename(&path("sign.prefab.ron"), &FILES[1].1.replace("old", "new"));
    wait_for(&mut game, "new sign");

    fs::write(path("main.scene.ron"), "Scene(actors: [Glyf])").unwrap();
    wait_for(&mut game, "unknown component `Glyf`");
    assert_near(
        game.play("hold move up for 10").unwrap().position("hero"),
        (30.0, 10.0),
    );

    let changed = FILES[2].1.replace(
        r#"(id: "sign", prefab: "sign")"#,
        r#"HudText(text: "{coins} and {gems}")"#,
    );
    save_by_rename(&path("main.scene.ron"), &changed);
    wait_for(&mut game, "7 and 0");
    assert!(game.find("sign").is_none() && !is_on_screen(&mut game, "Glyf"));

    save_by_rename(
        &path("game.ron"),
        r#"Game(variables: {"coins": 1, "gems": 3})"#,
    );
    wait_for(&mut game, "7 and 3");
    assert_near(game.position("hero"), (30.0, 10.0));
}

#[cfg(all(unix, feature = "terminal"))]
#[test]
fn play_watches_its_game() {
    let folder = folder_of(&FILES);
    let session = crate::terminal::Session::start("play", Some(folder.path()));
    session.wait_for("old sign");
    save_by_rename(&folder.path().join("sign.prefab.ron"), "Prefab(");
    session.wait_for("sign.prefab.ron:1:");
    save_by_rename(
        &folder.path().join("sign.prefab.ron"),
        &FILES[1].1.replace("old", "new"),
    );
    session.wait_for("new sign");
}

#[test]
fn a_host_loads_and_reloads_a_game_through_the_asset_server() {
    let folder = folder_of(&FILES);
    let assets = AssetPlugin {
        file_path: folder.path().display().to_string(),
        ..default()
    };
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, assets, GlyphstagePlugins))
        .finish();
    let server = app.world().resource::<AssetServer>().clone();
    app.insert_resource(GameRoot(server.load("game.ron")));
    let mut wait_for = |id| {
        let look = || {
            app.update();
            app.world().resource::<Roster>().find(id)
        };
        wait_until(look, Option::is_some);
    };
    wait_for("sign");
    fs::write(
        folder.path().join("main.scene.ron"),
        r#"Scene(actors: [(id: "late")])"#,
    )
    .unwrap();
    server.reload("game.ron");
    wait_for("late");
}
