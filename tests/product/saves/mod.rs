//! Saving and loading.

mod goals;
mod identity;
mod random_updates;
mod records;
mod rust;
mod slots;
mod updates;
mod waiting;

use std::fs;
use std::path::Path;

use bevy::prelude::*;
use glyphstage::prelude::*;
use glyphstage::replay::{Recorder, Recording};
use glyphstage::story::SaveStatus;
use rand::RngExt;

use crate::support::{
    Run, assert_near, assert_on_screen, faults, fixture, go_to, program, scene_of, seeded, signal,
    tagged, with_defaults,
};

/// A game of these files, with a `Game()` unless they have their own.
fn version(files: &[(&str, &str)]) -> GameSource {
    if files.iter().any(|(name, _)| *name == "game.ron") {
        crate::support::source(files)
    } else {
        with_defaults(files)
    }
}

/// Plays one version of a game, saves, and loads that save in another.
fn across(old: &[(&str, &str)], play: impl FnOnce(&mut Harness), new: &[(&str, &str)]) -> Harness {
    let mut game = Harness::new(&version(old), ()).unwrap();
    play(game.step(1));
    let text = Saves::export(game.world_mut()).unwrap();
    let mut game = Harness::new(&version(new), ()).unwrap();
    Saves::import(game.world_mut(), text).unwrap();
    Saves::deliver_now(game.world_mut());
    game
}

/// Like [`across`], for a game of one scene.
fn scene_across(old: &str, play: impl FnOnce(&mut Harness), new: &str) -> Harness {
    across(&[("main.scene.ron", old)], play, &[("main.scene.ron", new)])
}

fn saves(game: &mut Harness) -> Mut<'_, Saves> {
    game.world_mut().resource_mut()
}

fn saving_in(folder: &Path, source: &GameSource) -> Harness {
    let mut game = Harness::new(source, ()).unwrap();
    game.world_mut().insert_resource(Saves::in_folder(folder));
    game
}

fn save(game: &mut Harness, slot: SaveSlot) -> &mut Harness {
    saves(game).save(slot);
    game.step(1)
}

fn load(game: &mut Harness, slot: SaveSlot) -> &mut Harness {
    saves(game).load(slot);
    game.step(1)
}

/// Saves after `before`, and sees that a game that loads it goes on as the first one does.
#[track_caller]
fn assert_a_load_changes_nothing(source: &GameSource, before: &str, after: &str) {
    let folder = tempfile::tempdir().unwrap();
    let [mut straight, mut loaded] = [(); 2].map(|()| saving_in(folder.path(), source));
    straight.play(before).unwrap().step(1);
    save(&mut straight, SaveSlot::Auto);
    load(loaded.step(3), SaveSlot::Auto);
    for line in std::iter::once("wait 1").chain(after.lines()) {
        let [expected, actual] =
            [&mut straight, &mut loaded].map(|game| game.play(line).unwrap().hash());
        if expected != actual {
            let [expected, actual] = [&mut straight, &mut loaded]
                .map(|game| glyphstage::core::snapshot(game.world_mut()).unwrap());
            for (key, state) in &expected.entities {
                assert_eq!(actual.entities.get(key), Some(state), "after {line}");
            }
            assert_eq!(actual.resources, expected.resources, "after {line}");
        }
        assert_eq!(actual, expected, "after {line}");
    }
    assert_eq!(faults(loaded.world()), faults(straight.world()));
}

fn wander(seed: u64, moves: usize, buttons: &[&str]) -> String {
    let mut random = seeded(seed);
    let mut line = |_| {
        let [x, y] = [(); 2].map(|()| random.random_range(-1..=1));
        let button = buttons[random.random_range(0..buttons.len())];
        format!(
            "hold move {x} {y} for {}\ntap {button}\n",
            random.random_range(1..40)
        )
    };
    (0..moves).map(&mut line).collect()
}

#[test]
fn a_fight_goes_on_from_a_save_as_if_there_had_been_none() {
    let arena = GameSource::open(fixture("arena")).unwrap();
    let to_the_archer = "hold move down for 32\nhold move right for 34\nhold move down for 32\nhold move right for 70\n";
    for seed in 0..12 {
        let before = to_the_archer.to_owned() + &wander(seed, seed as usize, &["attack"]);
        assert_a_load_changes_nothing(&arena, &before, &wander(seed + 100, 12, &["attack"]));
    }
}

#[test]
fn so_do_tweens_routes_tiles_dialogues_menus_and_changes_of_scene() {
    let game = GameSource::open(fixture("busy")).unwrap();
    for moves in 0..24 {
        let before = wander(1, moves, &["confirm"]);
        assert_a_load_changes_nothing(&game, &before, &wander(2, 16, &["confirm", "cancel"]));
    }
}

#[test]
fn a_save_meets_a_game_whose_looks_and_cast_have_changed() {
    let scene = |extra: &str, look: &str| {
        let text = format!(
            r##"Scene(actors: [
                {extra}
                (id: "hero", components: [Character(speed: 60), Glyph(text: "{look}")]),
                (at: (9, 0), tags: ["coin"], components: [Pickup, Collider(shape: Circle(radius: 1))]),
            ], rules: [(when: Signal("take"), do: Despawn("#coin"))])"##
        );
        with_defaults(&[("main.scene.ron", &text)])
    };
    let folder = tempfile::tempdir().unwrap();
    let mut old = saving_in(folder.path(), &scene(r#"(id: "cut"),"#, "old"));
    signal(old.play("hold move up for 20").unwrap(), "take");
    save(&mut old, SaveSlot::Numbered(2));

    let mut new = saving_in(folder.path(), &scene(r#"(id: "added"),"#, "new"));
    load(&mut new, SaveSlot::Latest);
    assert_near(new.position("hero"), (0.0, 20.0));
    assert_eq!((new.find("added").is_some(), new.find("cut")), (true, None));
    assert_eq!(tagged(&new, "coin"), []);
    assert_on_screen(&mut new, "new");
}

#[derive(Component, serde::Serialize, serde::Deserialize)]
struct Mana(u32);

#[test]
fn an_old_save_is_migrated_and_a_newer_or_damaged_one_is_left_alone() {
    let folder = tempfile::tempdir().unwrap();
    let source = GameSource::from_scene(r#"Scene(actors: [(id: "hero")])"#);
    let version = |is_new: bool| {
        let path = folder.path().to_owned();
        let plugin = move |app: &mut App| {
            app.insert_resource(Saves::in_folder(&path))
                .register_state::<Mana>(if is_new { "mana" } else { "mp" });
            if is_new {
                app.add_save_migration(|state| {
                    for components in state.entities.values_mut() {
                        let old = components.remove("mp");
                        components.extend(old.map(|value| ("mana".to_owned(), value)));
                    }
                    Ok(())
                });
            }
        };
        Harness::new(&source, plugin).unwrap()
    };
    let slots = [1, 2, 3].map(SaveSlot::Numbered);
    let mut old = version(false);
    old.actor("hero").insert(Mana(7));
    save(save(&mut old, slots[0]), slots[2]);
    let mut new = version(true);
    assert_eq!(
        load(&mut new, slots[0])
            .actor("hero")
            .get::<Mana>()
            .unwrap()
            .0,
        7
    );
    save(&mut new, slots[1]);

    let path = |number: u8| folder.path().join(format!("slot-{number}.save"));
    fs::write(
        path(3),
        fs::read_to_string(path(3))
            .unwrap()
            .replace(r#""mp":7"#, r#""mp":8"#),
    )
    .unwrap();
    let read = || [2, 3].map(|number| fs::read(path(number)).unwrap());
    let (before, hero) = (read(), old.find("hero"));
    load(load(save(&mut old, slots[1]), slots[1]), slots[2]);
    let statuses: Vec<_> = saves(&mut old).list().iter().map(|it| it.status).collect();
    assert_eq!(
        statuses,
        [SaveStatus::Usable, SaveStatus::Newer, SaveStatus::Damaged]
    );
    assert_eq!((read(), old.find("hero")), (before, hero));
    old.world_mut()
        .spawn((Actor::default(), glyphstage::story::LoadScreen));
    assert_on_screen(old.step(1), "from a newer version");
    assert_on_screen(&mut old, "damaged");
}

#[test]
fn a_save_that_is_cut_short_anywhere_is_listed_as_damaged() {
    let folder = tempfile::tempdir().unwrap();
    let mut game = saving_in(folder.path(), &GameSource::from_scene("Scene()"));
    save(&mut game, SaveSlot::Quick);
    let file = folder.path().join("quick.save");
    let text = fs::read_to_string(&file).unwrap();
    let mut status_of = |text: &str| {
        fs::write(&file, text).unwrap();
        saves(load(&mut game, SaveSlot::Quick)).list()[0].status
    };
    for length in (0..text.trim_end().len()).step_by(7) {
        assert_eq!(status_of(&text[..length]), SaveStatus::Damaged);
    }
    assert_eq!(
        status_of(&format!("\u{FEFF}{}", text.replace('\n', "\r\n"))),
        SaveStatus::Usable
    );
}

#[test]
fn a_failure_to_write_is_shown() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let mut game = saving_in(
        &file.path().join("below"),
        &GameSource::from_scene("Scene()"),
    );
    assert_on_screen(save(&mut game, SaveSlot::Quick).step(30), "Cannot save");
}

#[test]
fn a_save_brings_back_its_scene_and_a_hero_from_another() {
    let main = r#"Scene(actors: [(id: "hero", components: [Persistent, Character(speed: 60), Glyph(text: "hero")])])"#;
    let source = with_defaults(&[("main.scene.ron", main), ("cave.scene.ron", "Scene()")]);
    let folder = tempfile::tempdir().unwrap();
    let mut game = saving_in(folder.path(), &source);
    save(
        go_to(&mut game, "cave")
            .play("hold move right for 20")
            .unwrap(),
        SaveSlot::Auto,
    );
    let mut game = saving_in(folder.path(), &source);
    assert_eq!(scene_of(load(&mut game, SaveSlot::Latest)), "cave");
    assert_near(game.position("hero"), (20.0, 0.0));
    assert_on_screen(&mut game, "hero");
}

#[test]
fn a_recording_carries_the_save_that_it_loads_and_writes_none() {
    let (arena, folder) = (
        GameSource::open(fixture("arena")).unwrap(),
        tempfile::tempdir().unwrap(),
    );
    let (slots, file) = (
        folder.path().join("glyphstage/arena"),
        folder.path().join("run.replay"),
    );
    saving_in(&slots, &arena)
        .play("hold move down for 10\ntap save")
        .unwrap();
    let mut game = saving_in(&slots, &arena);
    Recorder::start(game.world_mut(), &file).unwrap();
    game.play("tap load\nhold move right for 10\ntap save\nwait 60")
        .unwrap();
    assert_near(game.position("hero"), (34.0, -34.0));
    drop(game);
    fs::remove_dir_all(&slots).unwrap();

    let recording = Recording::open(&file).unwrap();
    let mut again = saving_in(&slots, &recording.prepare(arena));
    again.verify(recording).unwrap();
    assert_near(again.position("hero"), (34.0, -34.0));

    let script = folder.path().join("save.input");
    fs::write(&script, "tap save").unwrap();
    let as_player = |arguments, file| {
        Run::of(
            program(arguments)
                .arg(file)
                .env("XDG_DATA_HOME", folder.path()),
        )
    };
    as_player("replay --verify", &file).assert_ends(0, "ticks match");
    as_player("sim arena --ticks 9 --input", &script).assert_ends(0, "");
    assert!(!slots.exists());
}

#[test]
fn the_pause_menu_saves_and_loads_and_the_game_then_plays_on() {
    let scene = r#"Scene(actors: [(id: "hero", components: [Character(speed: 60), PauseMenu(saves: true)])])"#;
    let mut game = Harness::from_scene(scene).unwrap();
    game.play("hold move up for 10\ntap cancel\nkey Down\nkey Enter\nkey Down\nkey Enter")
        .unwrap();
    assert_eq!(saves(game.step(1)).list()[0].slot, SaveSlot::Numbered(2));
    game.play(
        "tap cancel\nhold move up for 10\ntap cancel\nkey Down\nkey Down\nkey Enter\nkey Enter",
    )
    .unwrap();
    assert_near(
        game.play("wait 1\nhold move right for 5")
            .unwrap()
            .position("hero"),
        (5.0, 10.0),
    );
}
