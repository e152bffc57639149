//! Walls that move, turn, appear, or block from one side.

use bevy::ecs::system::RunSystemOnce;
use bevy::prelude::*;
use glyphstage::collision::Riding;
use glyphstage::prelude::*;

use super::{Arena, WALL};
use crate::support::{assert_near, at, save_and_load, signal};

const BODY: &str = "Collider(shape: Box(width: 12, height: 16), response: Solid), CollisionBody";

fn block() -> Collider {
    Collider::rectangle(10.0, 10.0)
}

#[derive(Resource, Default)]
struct Crushes(Vec<Crushed>);

fn watch_crushes(arena: &mut Arena) {
    arena
        .init_resource::<Crushes>()
        .add_observer(|on: On<Crushed>, mut all: ResMut<Crushes>| all.0.push(*on));
}

#[test]
fn a_lift_keeps_its_rider_on_top_however_it_is_moved() {
    for how in [
        "Motion(direction: (0, 1), speed: 600)",
        "Motion(direction: (0, 1), speed: 90000), Swept",
        "Tween(of: Position, to: (0, 240), seconds: 1)",
        "Route(steps: [To(At(0, 400))]), Motion(speed: 300)",
    ] {
        let mut game = Harness::from_scene(&format!(
            r#"Scene(actors: [
                (id: "lift", components: [Collider(shape: Box(width: 200, height: 8), response: Solid), {how}]),
                (id: "rider", at: (0, 12), components: [{BODY}]),
            ])"#
        ))
        .unwrap();
        for _ in 0..30 {
            assert_near(
                game.step(1).position("rider") - game.position("lift"),
                (0.0, 12.0),
            );
        }
        assert!(game.position("lift").y > 100.0, "{how}");
    }
}

#[test]
fn a_wall_carries_only_what_stands_on_it() {
    for (riding, gravity, x) in [
        (None, 1.0, 30.0),
        (None, 0.0, 0.0),
        (Some(Riding::Always), 0.0, 30.0),
        (Some(Riding::Never), 1.0, 0.0),
    ] {
        let mut arena = Arena::new();
        let belt = arena.spawn(Collider::rectangle(200.0, 10.0).solid());
        let body = arena.body(block(), (0.0, 10.0));
        if let Some(riding) = riding {
            arena.entity(body).insert(riding);
        }
        for _ in 0..10 {
            arena
                .shift(belt, (3.0, 0.0))
                .shift(body, (0.0, -gravity))
                .pass();
        }
        assert_near(arena.position(body), (x, 10.0));
    }
}

#[test]
fn a_body_with_nowhere_to_go_is_crushed_once_and_stays_on_its_side() {
    for speed in [0.3, 4.0, 500.0] {
        let mut arena = Arena::new();
        watch_crushes(&mut arena);
        arena.spawn((Collider::rectangle(1.0, 100.0).solid(), at(30.5, 0.0)));
        let press = arena.spawn((Collider::rectangle(2000.0, 100.0).solid(), at(-1010.0, 0.0)));
        let body = arena.body(block(), (0.0, 0.0));
        while arena.position(press).x < -950.0 {
            arena.shift(press, (speed, 0.0)).pass();
        }
        assert_near(arena.position(body), (25.0, 0.0));
        let crushes = &arena.world().resource::<Crushes>().0;
        assert_eq!(
            crushes
                .iter()
                .map(|crush| (crush.entity, crush.by, crush.normal))
                .collect::<Vec<_>>(),
            [(body, press, Vec2::NEG_X)]
        );
    }
}

#[test]
fn a_body_that_just_fits_is_not_crushed_and_one_between_two_presses_keeps_to_the_middle() {
    let mut arena = Arena::new();
    watch_crushes(&mut arena);
    let [left, right] = [-20.0, 20.0].map(|x| arena.spawn((block().solid(), at(x, 0.0))));
    let body = arena.body(block(), (3.0, 0.0));
    for step in 1..=14 {
        arena
            .shift(left, (1.0, 0.0))
            .shift(right, (-1.0, 0.0))
            .pass();
        assert_eq!(
            arena.world().resource::<Crushes>().0.len(),
            usize::from(step > 10),
            "step {step}"
        );
    }
    assert_near(arena.position(body), (0.0, 0.0));
    arena.shift(body, (50.0, 0.0)).pass();
    assert_near(arena.position(body), (0.0, 0.0));
    arena.shift(body, (0.0, 20.0)).pass();
    assert_near(arena.position(body), (0.0, 20.0));
}

#[test]
fn a_rule_hears_who_crushed_its_actor() {
    let mut game = Harness::from_scene(&format!(
        r#"Scene(maps: [(at: (-16, -8), legend: {{'X': (collision: Solid)}}, rows: ["XXX"])], actors: [
            (id: "press", at: (0, 40), variables: {{"damage": 7}}, components: [Collider(response: Solid), Motion(direction: (0, -1), speed: 30)]),
            (components: [{BODY}], rules: [(when: Crushed, do: Add("hurt", "other.damage"))]),
        ])"#
    ))
    .unwrap();
    assert_eq!(game.step(30).variable("hurt"), 0);
    assert_eq!(game.step(30).variable("hurt"), 7);
}

#[test]
fn a_paddle_that_turns_fast_sweeps_a_body_ahead_of_it() {
    let mut arena = Arena::new();
    let paddle = arena.spawn(Collider::rectangle(200.0, 1.0).solid());
    let ball = arena.body(Collider::circle(2.0), (60.0, 10.0));
    arena.pass();
    arena
        .entity(paddle)
        .get_mut::<Transform>()
        .unwrap()
        .rotate_z(0.7);
    arena.pass();
    assert!(
        arena.position(ball).to_angle() > 0.7,
        "{}",
        arena.position(ball)
    );
}

#[test]
fn a_wall_that_appears_over_a_body_in_any_way_lets_it_walk_out_and_not_back() {
    let door = "Collider(shape: Box(width: 32, height: 32), response: Solid)";
    let ways = [
        (r#"(id: "door", components: [Collider])"#.to_owned(), r#"Edit("door", Collider(response: Solid))"#),
        (format!(r#"(id: "door", enabled: false, components: [{door}])"#), r#"Enable("door")"#),
        (format!(r#"(id: "door", at: (0, 500), components: [{door}])"#), r#"Teleport("door", At(0, 0))"#),
        (r#"(id: "door", components: [Collider(response: Solid, mask: 2)])"#.to_owned(), r#"Edit("door", Collider(mask: 1))"#),
        (r#"(id: "door", at: (0, 99), components: [Collider(shape: Box(width: 2, height: 2), response: Solid)])"#.to_owned(), r#"Edit("door", Collider(shape: Box(width: 32, height: 230)))"#),
        (String::new(), r#"Spawn("door", At(0, 0))"#),
        (String::new(), "SetTile(Tile(0, 0), '#')"),
    ];
    for ((actor, shut), saves) in ways.iter().flat_map(|way| [(way, false), (way, true)]) {
        let scene = format!(
            r#"Scene(
                maps: [(at: (-16, 16), tile_size: (32, 32), legend: {{'#': (collision: Solid), '.': ()}}, rows: ["."])],
                actors: [(id: "hero", at: (2, 0), components: [Character(speed: 60), {BODY}]), {actor}],
                rules: [(when: Signal("shut"), do: {shut})],
            )"#
        );
        let prefab = format!("Prefab(components: [{door}])");
        let mut game =
            crate::support::game_of(&[("main.scene.ron", &scene), ("door.prefab.ron", &prefab)]);
        signal(game.step(2), "shut");
        if saves {
            save_and_load(&mut game);
        }
        assert_eq!(game.step(3).position("hero"), vec2(2.0, 0.0), "{shut}");
        if saves {
            save_and_load(&mut game);
        }
        let out = game.hold("move", Vec2::NEG_X).step(40).position("hero");
        assert!(out.x < -35.0, "{shut}: {out}");
        assert_near(
            game.hold("move", Vec2::X).step(60).position("hero"),
            (-22.0, 0.0),
        );
    }
}

#[test]
fn a_body_that_is_teleported_into_a_wall_can_walk_out() {
    let mut arena = Arena::new();
    arena.map(vec2(-32.0, 8.0), &["  ##  "]);
    let body = arena.body(block(), (0.0, 50.0));
    arena.pass();
    Teleport(vec2(14.0, 0.0)).apply(arena.entity(body));
    arena.pass();
    assert_eq!(arena.position(body), vec2(14.0, 0.0));
    arena.shift(body, (-30.0, 0.0)).pass();
    assert_eq!(arena.position(body), vec2(-16.0, 0.0));
}

#[test]
fn a_pass_door_that_shuts_on_one_visitor_is_shut_to_all_others() {
    let mut game = Harness::from_scene(&format!(
        r##"Scene(actors: [
            (components: [Collider], rules: [(when: Pass("#guest"), if: Less("paid", 1), do: Add("paid"), else: Add("refused"))]),
            (id: "first", at: (-32, 0), tags: ["guest"], components: [Motion(direction: (1, 0), speed: 60), {BODY}]),
            (id: "second", at: (0, 44), tags: ["guest"], components: [Motion(direction: (0, -1), speed: 60), {BODY}]),
        ])"##
    ))
    .unwrap();
    assert_near(game.step(90).position("first"), (58.0, 0.0));
    assert_near(game.position("second"), (0.0, 24.0));
    assert_eq!([game.variable("paid"), game.variable("refused")], [1, 1]);
}

#[test]
fn a_pass_door_that_opens_and_shuts_beside_a_visitor_stays_shut() {
    let mut game = Harness::from_scene(&format!(
        r#"Scene(actors: [
            (components: [Collider], rules: [(when: Pass, if: Is("open")), (when: After(1), do: Set("open")), (when: After(1.5), do: Set("open", 0))]),
            (id: "hero", at: (40, 0), components: [Character(speed: 60), {BODY}]),
        ])"#
    ))
    .unwrap();
    game.play("hold move left for 40\nwait 80\nhold move left for 80")
        .unwrap();
    assert_near(game.position("hero"), (22.0, 0.0));
}

#[test]
fn a_one_way_wall_blocks_from_one_side_and_turns_with_its_entity() {
    let quarter = Quat::from_rotation_z(std::f32::consts::FRAC_PI_2);
    for (side, place, blocks) in [
        (OneWay::Up, Transform::IDENTITY, Vec2::Y),
        (OneWay::Up, Transform::from_rotation(quarter), Vec2::NEG_X),
        (
            OneWay::Up,
            Transform::from_scale(vec3(-1.0, 1.0, 1.0)),
            Vec2::Y,
        ),
        (
            OneWay::Up,
            Transform::from_scale(vec3(1.0, -1.0, 1.0)),
            Vec2::NEG_Y,
        ),
        (
            OneWay::Right,
            Transform::from_scale(vec3(-1.0, 1.0, 1.0)),
            Vec2::NEG_X,
        ),
    ] {
        for (from, step) in [Vec2::X, Vec2::Y, Vec2::NEG_X, Vec2::NEG_Y]
            .into_iter()
            .flat_map(|from| [(from, 2.0), (from, 60.0)])
        {
            let mut arena = Arena::new();
            arena.spawn((block().solid().with_one_way(side), place));
            let body = arena.body(block(), from * 30.0);
            for _ in 0..(60.0 / step) as u8 {
                arena.shift(body, -from * step).pass();
            }
            assert_near(
                arena.position(body),
                from * if from == blocks { 10.0 } else { -30.0 },
            );
        }
    }
}

#[test]
fn a_body_rests_on_one_way_tiles_until_it_drops_through() {
    let mut arena = Arena::new();
    let map = arena.map(Vec2::ZERO, &["####"]);
    arena
        .entity(map)
        .insert(Terrain::default().with_rule(WALL, TileRule::SOLID.with_one_way(OneWay::Up)));
    let body = arena.body(block(), (8.0, 20.0));
    for _ in 0..20 {
        arena.shift(body, (2.0, -3.0)).pass();
    }
    assert_near(arena.position(body), (48.0, 5.0));
    arena
        .entity(body)
        .get_mut::<CollisionBody>()
        .unwrap()
        .drops_through = true;
    arena.shift(body, (0.0, -3.0)).pass();
    assert_near(arena.position(body), (48.0, 2.0));
}

#[test]
fn a_tween_and_a_push_stop_at_a_thin_wall() {
    for how in [
        r#"Tween("self", (of: Position, to: (300, 0), seconds: 0.1))"#,
        r"Push(distance: 300, from: At(-9, 0))",
    ] {
        let mut game = Harness::from_scene(&format!(
            r#"Scene(actors: [
                (at: (50, 0), components: [Collider(shape: Box(width: 1, height: 99), response: Solid)]),
                (id: "body", components: [{BODY}], rules: [(when: Start, do: {how})]),
            ])"#
        ))
        .unwrap();
        assert!(
            (0..20).all(|_| game.step(1).position("body").x < 43.51),
            "{how}"
        );
        assert_near(game.position("body"), (43.5, 0.0));
    }
}

#[test]
fn a_cast_that_starts_in_touch_hits_only_what_it_moves_into() {
    let mut arena = Arena::new();
    arena.map(Vec2::ZERO, &["######"]);
    arena.pass();
    for shape in [
        block().shape,
        Collider::circle(5.0).shape,
        Collider::capsule(2.0, 10.0).shape,
    ] {
        let hits = [Dir2::Y, Dir2::X, Dir2::NEG_X, Dir2::NEG_Y].map(|way| {
            let hit = arena
                .ask(move |space| space.cast_shape(shape, vec2(37.0, 5.0), way, 30.0, &default()));
            hit.map(|hit| (hit.distance, hit.normal.round()))
        });
        assert_eq!(hits, [None, None, None, Some((0.0, Vec2::Y))]);
    }
    assert_eq!(
        arena.ask(|space| space.cast_ray(vec2(8.0, 0.0), Dir2::Y, 9.0, &default())),
        None
    );
}

#[test]
fn the_pass_follows_a_controller_round_a_corner() {
    let mut arena = Arena::new();
    arena.spawn((Collider::rectangle(2.0, 40.0).solid(), at(20.0, 0.0)));
    let body = arena.body(block(), (0.0, 0.0));
    arena.pass();
    let go_round = move |mover: MoveAndSlide, mut transforms: Query<&mut Transform>| {
        let mut transform = transforms.get_mut(body).unwrap();
        [
            vec2(30.0, 10.0),
            vec2(0.0, 20.0),
            vec2(26.0, 0.0),
            vec2(0.0, -30.0),
        ]
        .map(|offset| {
            mover
                .move_and_slide(body, &mut transform, offset)
                .hits
                .len()
        })
    };
    assert_eq!(
        arena.world_mut().run_system_once(go_round).unwrap(),
        [1, 0, 0, 0]
    );
    arena.pass();
    assert_near(arena.position(body), (40.0, 0.0));
}

#[test]
fn a_press_that_goes_right_over_a_body_never_throws_it() {
    for height in [20.0, 64.0] {
        let mut arena = Arena::new();
        arena.map(vec2(16.0, 24.0), &["#", "#", "#"]);
        let press = arena.spawn((Collider::rectangle(32.0, height).solid(), at(-10.0, 0.0)));
        let body = arena.body(block(), (11.0, 0.0));
        for _ in 0..120 {
            arena.shift(press, (0.5, 0.0)).pass();
            assert_near(arena.position(body), (11.0, 0.0));
        }
    }
}
