//! What a `Sight` shows and remembers.

use bevy::prelude::*;
use glyphstage::prelude::*;
use glyphstage::tilemap::{Fog, Seen};

use super::game_of;

const TWO_ROOMS: &str = r############"camera: (at: (44, -40)),
    maps: [(
        tile_size: (8, 16),
        legend: {'#': (collision: Solid), '.': (), '~': (collision: Solid, layer: 2)},
        rows: [
            "###########",
            "#...#.....#",
            "#.~.#.....#",
            "#.........#",
            "###########",
        ],
    )],
    actors: [
        (id: "hero", tile: (1, 1), components: [Glyph, Sight(mask: 1)]),
        (tile: (3, 1), components: [Glyph(text: "a")]),
        (tile: (8, 1), components: [Glyph(text: "b")]),
    ]"############;

#[test]
fn tiles_are_remembered_and_actors_are_not() {
    let mut game = game_of((11, 5), TWO_ROOMS);
    let first = [
        "#####      ",
        "#@.a#      ",
        "#.~.#      ",
        "#.....     ",
        "#######    ",
    ];
    assert_eq!(game.step(1).screen(), first);
    let ink = |game: &mut Harness| game.cells().cell(uvec2(2, 1)).unwrap().style.foreground;
    let lit = ink(&mut game);

    Teleport(vec2(52.0, -24.0)).apply(game.actor("hero"));
    let second = [
        "###########",
        "#...#.@.b.#",
        "#.~.#.....#",
        "#.........#",
        "###########",
    ];
    assert_eq!(game.step(1).screen(), second);
    assert_ne!(ink(&mut game), lit);
    let fog = game.world().resource::<Fog>();
    let seen = [uvec2(3, 1), uvec2(8, 1)].map(|cell| fog.of(cell));
    assert_eq!(seen, [Seen::Before, Seen::Now]);

    game.world_mut().resource_mut::<Scenes>().go_to("main");
    assert_eq!(game.step(1).screen(), first);
}
