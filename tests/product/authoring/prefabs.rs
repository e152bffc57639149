use bevy::prelude::*;
use glyphstage::prelude::*;

use crate::support::{
    assert_near, faults_of, game_of, problems, tagged, variable_of, with_defaults,
};

const MONSTER: (&str, &str) = (
    "monster.prefab.ron",
    r#"Prefab(
        tags: ["enemy"],
        variables: {"health": 2, "fury": 1},
        components: [
            Motion(speed: 30),
            Wander,
            Collider(shape: Box(width: 12, height: 12), response: Solid),
        ],
        children: [(tags: ["shadow"], at: (0, -4))],
    )"#,
);

#[test]
fn overrides_go_field_by_field_through_a_chain() {
    let ogre = r#"Prefab(
        extends: "monster",
        variables: {"health": 9},
        without: ["Wander"],
        components: [Collider(shape: Box(height: 20))],
    )"#;
    let scene = r#"Scene(actors: [
        (id: "boss", prefab: "ogre", tags: ["boss"], components: [Collider(shape: Box(width: 7), layer: 4)]),
        (id: "blob", prefab: "ogre", components: [Collider(shape: Circle(radius: 3))]),
    ])"#;
    let mut game = game_of(&[
        MONSTER,
        ("big/ogre.prefab.ron", ogre),
        ("main.scene.ron", scene),
    ]);
    let mut collider = |id| *game.actor(id).get::<Collider>().unwrap();
    let (boss, blob) = (collider("boss"), collider("blob"));
    assert_eq!(boss.shape, Collider::rectangle(7.0, 20.0).shape);
    assert_eq!((boss.response, boss.layer), (CollisionResponse::Solid, 4));
    assert_eq!(blob.shape, Collider::circle(3.0).shape);
    assert_eq!(
        ["health", "fury"].map(|it| variable_of(&mut game, "boss", it)),
        [9, 1]
    );
    assert_eq!(
        ["enemy", "boss", "shadow"].map(|it| tagged(&game, it).len()),
        [2, 1, 2]
    );
    assert!(!game.actor("boss").contains::<Wander>());
}

#[test]
fn a_legend_and_rust_spawn_them() {
    let scene = r#"Scene(maps: [(legend: "tiles.ron", rows: [".m.m"])])"#;
    let legend = r#"{'.': (), 'm': (prefab: "monster", on: '.')}"#;
    let mut game = game_of(&[MONSTER, ("tiles.ron", legend), ("main.scene.ron", scene)]);
    let world = game.world_mut();
    world.commands().spawn_prefab("monster", vec2(5.0, 6.0));
    world.commands().spawn_prefab("dragon", Vec2::ZERO);
    world.flush();
    let places = [(24.0, -8.0), (56.0, -8.0), (5.0, 6.0)];
    let monsters = tagged(&game, "enemy");
    assert_eq!(monsters.len(), places.len());
    for (monster, place) in monsters.into_iter().zip(places) {
        assert_near(
            game.world()
                .get::<Transform>(monster)
                .unwrap()
                .translation
                .xy(),
            place,
        );
    }
    assert_eq!(
        faults_of(&mut game),
        [r#"prefab "dragon": the game has none [unknown-prefab]"#]
    );
}

#[test]
fn cycles_and_faulty_overrides_are_named_once_each() {
    let scene = r#"Scene(actors: [
    (prefab: "hen"),
    (prefab: "monstr"),
    (prefab: "monster", without: ["Wandr"], components: [Collider(shape: Box(hight: 1))]),
])"#;
    let game = with_defaults(&[
        MONSTER,
        ("egg.prefab.ron", r#"Prefab(extends: "hen")"#),
        ("hen.prefab.ron", r#"Prefab(children: [(prefab: "egg")])"#),
        ("main.scene.ron", scene),
    ]);
    assert_eq!(
        problems(&game),
        [
            "1:28 prefabs cannot use each other in a circle: egg → hen → egg",
            "3:14 there is no prefab `monstr`; did you mean `monster`?",
            "4:35 its prefab has no `Wandr`; did you mean `Wander`?",
            "4:78 unknown field `hight`; did you mean `height`?",
        ]
    );
}

#[test]
fn prefabs_that_multiply_are_refused_without_being_spelt_out() {
    let level = |n: u32| {
        let children = format!(r#"(prefab: "p{}"),"#, n + 1).repeat(if n < 20 { 10 } else { 0 });
        (
            format!("p{n}.prefab.ron"),
            format!("Prefab(children: [{children}])"),
        )
    };
    let levels: Vec<_> = (0..=20).map(level).collect();
    let mut files: Vec<_> = levels
        .iter()
        .map(|(name, text)| (&**name, &**text))
        .collect();
    files.push(("main.scene.ron", r#"Scene(actors: [(prefab: "p0")])"#));
    assert_eq!(
        problems(&with_defaults(&files)),
        ["1:1 with its prefabs it comes to more than the limit of 500000 actors in 64 levels"]
    );
}

#[test]
fn actors_past_the_limit_are_refused_before_any_is_read() {
    let scene = format!("Scene(actors: [\n{}])", "Nonsense,\n".repeat(500_001));
    assert_eq!(
        problems(&GameSource::from_scene(&scene)),
        ["500002:1 a scene is limited to 500000 actors"]
    );
}
