//! Particles, flashes, squashes, trails and the hit-stop.

use bevy::prelude::*;
use glyphstage::cells::Modifier;
use glyphstage::core::PlayerSettings;
use glyphstage::prelude::*;

use super::{assert_refused, game_of};
use crate::support::{self, color_at, raster_of, save_and_load, signal};

fn count(game: &Harness) -> usize {
    game.world().resource::<Particles>().count()
}

fn reduce_motion(game: &mut Harness) {
    game.world_mut()
        .resource_mut::<PlayerSettings>()
        .reduced_motion = true;
}

const BURST: &str = r##"actors: [(id: "anvil")], rules: [(when: Signal("hit"), do: [Checkpoint, Burst(at: "anvil", emitter: (
    count: 8, direction: 0, spread: 0, speed: (60, 60), seconds: (1, 1), size: (4, 4), fade: false, colors: ["#ff0000"], glyphs: "*+",
))]), (when: Signal("back"), do: Undo)]"##;

#[test]
fn a_burst_flies_shows_in_both_looks_and_ends() {
    let mut game = game_of((20, 3), BURST);
    signal(game.step(1), "hit").step(20);
    assert_eq!(count(&game), 8);
    assert_eq!(game.screen()[1].find('*'), Some(12));
    assert_eq!(color_at(&mut game, (20.0, 0.0)), [255, 0, 0]);
    assert_eq!(game.step(24).screen()[1].find('+'), Some(15));
    assert_eq!(count(game.step(20)), 0);
}

#[test]
fn an_undo_fires_no_burst_again_and_reduced_motion_thins_it() {
    let mut game = game_of((20, 3), BURST);
    game.step(1).tap("confirm").step(2);
    signal(&mut game, "hit").step(70);
    assert_eq!(count(signal(&mut game, "back")), 0);
    reduce_motion(&mut game);
    assert_eq!(count(signal(game.step(70), "hit")), 2);
}

#[test]
fn a_steady_emitter_keeps_its_rate_stops_in_a_pause_and_never_reaches_the_hash() {
    let scene = |rate| {
        format!(
            r#"actors: [Emitter(rate: {rate}, seconds: (9, 9))], rules: [(when: Tick, do: Set("roll", Between(1, 999)))]"#
        )
    };
    let [mut game, mut other] = [30, 600].map(|rate| game_of((20, 3), &scene(rate)));
    assert_eq!(game.step(120).hash(), other.step(120).hash());
    assert_eq!([count(&game), count(&other)], [60, 1200]);
    support::clock(&mut game).pause();
    let screen = game.step(1).cells();
    assert_eq!(game.step(30).cells(), screen);
}

#[test]
fn a_burst_takes_a_prefabs_emitter_and_glows_in_the_dark() {
    let prefab = |glows| {
        format!(
            r"Prefab(components: [Emitter(count: 1, speed: (0, 0), size: (8, 8), glows: {glows})])"
        )
    };
    let scene =
        r##"Scene(ambient: "#000000", rules: [(when: Start, do: Burst("spark", At(0, 0)))])"##;
    for (glows, color) in [(true, [255; 3]), (false, [0; 3])] {
        let mut game = support::game_of(&[
            ("main.scene.ron", scene),
            ("spark.prefab.ron", &prefab(glows)),
        ]);
        assert_eq!(color_at(game.step(2), (0.0, 0.0)), color);
    }
    let plain =
        support::with_defaults(&[("main.scene.ron", scene), ("spark.prefab.ron", "Prefab()")]);
    assert!(support::problems(&plain)[0].contains("with an `Emitter`"));
}

#[test]
fn a_faulty_emitter_is_refused_with_its_place() {
    assert_refused(
        "actors: [Emitter(seconds: (2, 1))]",
        "the least and then the most",
    );
    assert_refused(
        r#"actors: [Emitter(image: "hero.png", frame_size: (12, 12), frames: [2])]"#,
        "no frame 2",
    );
    assert_refused(
        r#"rules: [(when: Start, do: Burst((image: "none.png"), At(0, 0)))]"#,
        "none.png",
    );
    assert_refused("rules: [(when: Start, do: HitStop(61))]", "0 to 60");
}

const FOE: &str = r##"actors: [(id: "foe", components: [Glyph(text: "g"), Renderable(source: Image("hero.png"))])], rules: [
    (when: Signal("flash"), do: Flash("foe", "#00ff00")), (when: Signal("squash"), do: Squash("foe", 0.5))]"##;

#[test]
fn a_flash_fills_art_and_glyph_for_a_moment() {
    let mut game = game_of((9, 3), FOE);
    let before = (raster_of(game.step(1)), game.cells());
    signal(&mut game, "flash");
    assert_eq!(color_at(&mut game, (-6.0, 0.0)), [0, 255, 0]);
    let style = game.cells().cell(uvec2(4, 1)).unwrap().style;
    assert!(style.modifiers.contains(Modifier::REVERSED));
    assert!((raster_of(game.step(7)), game.cells()) == before);
    reduce_motion(&mut game);
    assert_ne!(
        color_at(signal(&mut game, "flash"), (-6.0, 0.0)),
        [0, 255, 0]
    );
}

#[test]
fn a_squash_widens_art_and_springs_back() {
    let mut game = game_of((9, 3), FOE);
    let (before, beside) = (raster_of(game.step(1)), color_at(&mut game, (14.0, 0.0)));
    assert_ne!(color_at(signal(&mut game, "squash"), (14.0, 0.0)), beside);
    assert!(raster_of(game.step(20)) == before);
    reduce_motion(&mut game);
    assert!(raster_of(signal(&mut game, "squash")) == before);
}

#[test]
fn a_trail_follows_only_what_moves() {
    let scene = r#"actors: [(id: "dart", components: [Glyph(text: ">"), Trail(rate: 60, seconds: 0.1), Motion(direction: (1, 0), speed: 480)])]"#;
    let mut game = game_of((40, 3), scene);
    assert!(game.step(12).screen()[1].contains("░░░░>"));
    game.actor("dart").remove::<Motion>();
    assert_eq!(game.step(10).screen()[1].trim(), ">");
}

#[test]
fn a_hit_stop_holds_the_world_for_its_ticks_keeps_a_press_and_is_saved() {
    let scene = r#"rules: [(when: Signal("hit"), do: HitStop(10)), (when: Tick, do: Add("steps")),
        (when: Pressed("confirm"), do: Set("pressed_at", "steps"))]"#;
    let mut game = game_of((9, 3), scene);
    signal(game.step(4), "hit").tap("confirm");
    assert_eq!(game.step(10).variable("steps"), 5);
    assert_eq!(game.variable("pressed_at"), 0);
    assert_eq!(game.step(1).variable("pressed_at"), 6);

    save_and_load(signal(&mut game, "hit"));
    assert_eq!(game.step(5).variable("steps"), 7);
    assert!(game.step(10).variable("steps") > 7);
}

#[test]
fn weather_fills_every_view_from_the_first_tick() {
    let mut game = game_of(
        (40, 10),
        r#"camera: (viewport: (size: (20, 10))), views: [(follow: "far", viewport: (at: (20, 0), size: (20, 10)))],
        actors: [(id: "far", at: (9000, 0)), Emitter(rate: 20, in_view: true, seconds: (5, 5), speed: (0, 0), glyphs: "*")]"#,
    );
    let screen = game.step(1).screen();
    assert_eq!(count(&game), 200);
    for half in [0..20, 20..40] {
        let stars = screen
            .iter()
            .map(|row| format!("{row:40}")[half.clone()].matches('*').count());
        assert!(stars.sum::<usize>() > 50, "{screen:#?}");
    }
}

#[test]
fn a_flash_shows_in_the_dark() {
    let mut game = game_of(
        (20, 3),
        r##"ambient: "#000000", actors: [(components: [Renderable(size: (8, 8))], rules: [(when: Signal("hit"), do: Flash)])]"##,
    );
    assert_eq!(color_at(game.step(1), (0.0, 0.0)), [0; 3]);
    assert_eq!(color_at(signal(&mut game, "hit"), (0.0, 0.0)), [255; 3]);
}

#[test]
fn children_lights_and_particles_keep_to_their_actors_parallax() {
    let mut game = game_of(
        (20, 3),
        r##"ambient: "#000000", camera: (at: (800, 0)), actors: [(
            components: [Parallax(factor: (0, 0)), Renderable(size: (8, 8), color: "#ffffff"), Light(intensity: 16), Emitter(offset: (-40, 0), speed: (0, 0), glyphs: "*")],
            children: [(at: (40, 0), components: [Glyph(text: "c")])],
        )]"##,
    );
    let row = game.step(30).screen()[1].clone();
    assert!(row.contains('*') && row.contains('c'), "{row}");
    assert_eq!(color_at(&mut game, (800.0, 0.0)), [255; 3]);
}

#[test]
fn a_tween_fades_a_hud_out() {
    let mut game = game_of(
        (20, 3),
        r#"actors: [(components: [HudText(text: "READY"), Tween(of: Opacity, to: 0, seconds: 1)])]"#,
    );
    assert!(support::is_on_screen(game.step(1), "READY"));
    assert!(!support::is_on_screen(game.step(70), "READY"));
}
