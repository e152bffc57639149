//! How walking answers the player's keys.

use bevy::prelude::*;
use glyphstage::core::PlayerSettings;
use glyphstage::input::{DeviceEvent, Devices, Keystroke};
use glyphstage::prelude::*;

use super::{HERO, cell, game};
use crate::support::{assert_near, game_of, report_key, scene_of, without_key_releases};

const FREE: &str = "Character(speed: 60)";

fn solid(width: u8) -> String {
    format!(
        "{FREE}, Collider(shape: Box(width: {width}, height: {width}), response: Solid), CollisionBody"
    )
}

#[test]
fn a_player_slips_into_a_gap_that_is_near_and_not_into_one_that_is_far() {
    for (width, x, gets_through) in [
        (14, 43.0, true),
        (14, 35.5, true),
        (16, 42.3, true),
        (14, 47.0, false),
        (18, 40.0, false),
    ] {
        let mut game = game(&["##.##", ".....", "..h.."], &[('h', &solid(width))]);
        Teleport(vec2(x, -40.0)).apply(game.actor("h"));
        let end = game.hold("move", Vec2::Y).step(60).position("h");
        assert_eq!(end.y > 0.0, gets_through, "{width} at {x}: {end}");
        assert!(gets_through || end.x == x, "{width} at {x}: {end}");
    }
}

#[test]
fn a_diagonal_slides_along_a_wall_and_stops_in_a_corner() {
    let rows = ["######", "h....#"];
    let mut walker = game(&rows, &[('h', HERO)]);
    assert_eq!(cell(walker.hold("move", Vec2::ONE).step(90), "h"), (4, 1));
    let mut free = game(&rows, &[('h', &solid(12))]);
    assert_near(
        free.hold("move", Vec2::ONE).step(120).position("h"),
        (74.0, -22.0),
    );
}

#[test]
fn a_held_direction_goes_on_through_a_door_and_a_dialogue_and_a_held_button_does_not() {
    let hero = r#"(id: "hero", components: [Character(speed: 60), Collider], rules: [(when: Pressed("confirm"), do: Add("presses"))])"#;
    let first = format!(
        r#"Scene(actors: [{hero}, (at: (50, 0), components: [Collider], rules: [(when: Enter, do: GoTo("hall"))])])"#
    );
    let hall = format!(r#"Scene(actors: [{hero}], rules: [(when: After(1), do: Say("."))])"#);
    for is_keyboard in [false, true] {
        let mut game = game_of(&[("main.scene.ron", &first), ("hall.scene.ron", &hall)]);
        let send =
            |game: &mut Harness, event| game.world_mut().resource_mut::<Devices>().send(event);
        if is_keyboard {
            send(
                &mut game,
                DeviceEvent::KeyDown(Keystroke::key(KeyCode::ArrowRight)),
            );
        } else {
            game.hold("move", Vec2::X);
        }
        let talking_at = game.step(150).position("hero");
        assert!(
            scene_of(&game) == "hall" && talking_at.x > 30.0,
            "{talking_at}"
        );
        assert_eq!(game.step(10).position("hero"), talking_at);
        send(
            &mut game,
            DeviceEvent::KeyDown(Keystroke::key(KeyCode::Enter)),
        );
        assert!(game.step(30).position("hero").x > talking_at.x + 20.0);
        assert_eq!(game.variable("presses"), 0);

        send(&mut game, DeviceEvent::FocusLost);
        let stopped_at = game.step(1).position("hero");
        assert_eq!(game.step(10).position("hero"), stopped_at);
    }
}

#[derive(Resource, Default)]
struct Trail(Vec<f32>);

#[test]
fn without_key_releases_a_hold_never_slows_and_a_tap_goes_a_short_way() {
    let mut game = game(&["h"], &[('h', FREE)]);
    without_key_releases(&mut game);
    let hero = game.find("h").unwrap();
    let note = move |transforms: Query<&Transform>, mut trail: ResMut<Trail>| {
        trail.0.push(transforms.get(hero).unwrap().translation.x);
    };
    game.app_mut()
        .init_resource::<Trail>()
        .add_systems(glyphstage::core::AfterTick, note);
    report_key(&mut game, KeyCode::ArrowRight, 7).step(23);
    report_key(&mut game, KeyCode::ArrowRight, 30);
    let steps: Vec<_> = game
        .world()
        .resource::<Trail>()
        .0
        .windows(2)
        .map(|pair| pair[1] - pair[0])
        .collect();
    assert!(
        steps[0] > 0.3 && steps.windows(2).all(|pair| pair[1] > pair[0] - 0.001),
        "{steps:?}"
    );
    let released_at = game.position("h");
    assert_eq!(game.step(60).position("h"), released_at);

    let tapped = report_key(&mut game, KeyCode::ArrowUp, 7)
        .step(120)
        .position("h")
        - released_at;
    assert!(
        tapped.x == 0.0 && (8.0..16.0).contains(&tapped.y),
        "{tapped}"
    );
}

#[test]
fn without_key_releases_a_tap_is_one_step_unless_the_player_keeps_walking() {
    for (keeps_walking, column) in [(false, 1), (true, 9)] {
        let mut game = game(&["h..................."], &[('h', HERO)]);
        without_key_releases(&mut game);
        game.world_mut()
            .resource_mut::<PlayerSettings>()
            .keeps_walking = keeps_walking;
        report_key(&mut game, KeyCode::ArrowRight, 7).step(78);
        report_key(&mut game, KeyCode::Backspace, 7).step(60);
        assert_eq!(cell(&mut game, "h"), (column, 0));
    }
}

#[test]
fn without_key_releases_a_tap_is_one_step_at_any_speed_and_a_hold_goes_on() {
    for speed in [60, 180, 900] {
        let hero = format!("GridWalker, Character(speed: {speed})");
        let mut game = game(&[&format!("h{}", ".".repeat(99))], &[('h', &hero)]);
        without_key_releases(&mut game);
        for taps in 1..4 {
            report_key(&mut game, KeyCode::ArrowRight, 7).step(20);
            assert_eq!(cell(&mut game, "h"), (taps, 0), "{speed}");
        }
        report_key(&mut game, KeyCode::ArrowRight, 60);
        assert!(cell(&mut game, "h").0 >= 3 + speed / 20, "{speed}");
    }
}

#[test]
fn a_lock_stops_a_player_who_keeps_walking() {
    let mut game = Harness::from_scene(&format!(r#"Scene(actors: [(id: "h", components: [{FREE}])], rules: [(when: After(0.5), do: [Lock, Wait(1)])])"#)).unwrap();
    without_key_releases(&mut game);
    game.world_mut()
        .resource_mut::<PlayerSettings>()
        .keeps_walking = true;
    assert_near(
        report_key(&mut game, KeyCode::ArrowRight, 7)
            .step(200)
            .position("h"),
        (30.0, 0.0),
    );
}

#[test]
fn a_walker_hops_down_a_one_way_ledge_and_cannot_come_back() {
    let mut game = Harness::from_scene(&format!(
        r#"Scene(maps: [(legend: {{'.': (), 'v': (collision: Solid, one_way: Down)}}, rows: [".", "v", "."])], actors: [(id: "h", tile: (0, 0), components: [{HERO}])])"#
    ))
    .unwrap();
    assert_eq!(cell(game.hold("move", Vec2::NEG_Y).step(40), "h"), (0, 2));
    assert_eq!(cell(game.hold("move", Vec2::Y).step(40), "h"), (0, 2));
}
