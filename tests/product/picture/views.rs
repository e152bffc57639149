//! Several views of one world.

use bevy::prelude::*;
use glyphstage::input::{Devices, Pointer, PointerPosition};
use glyphstage::prelude::*;

use crate::support::{problems, save_and_load, source};

const SPLIT: &str = r##"Scene(
    camera: (follow: "a", viewport: (size: (5, 3))),
    views: [(follow: "b", viewport: (at: (5, 0), size: (5, 3)))],
    maps: [(tile_size: (10, 20), legend: {'.': (), '#': ()}, rows: ["....................", "#..................#", "...................."])],
    actors: [
        (id: "a", tile: (2, 1), components: [Glyph(text: "a"), Character(speed: 600)]),
        (id: "b", tile: (17, 1), components: [Glyph(text: "b")]),
        HudText(text: "HUD", place: Top),
    ],
)"##;

fn split(scene: &str) -> GameSource {
    source(&[
        ("game.ron", "Game(grid: (10, 3), cell_size: (10, 20))"),
        ("main.scene.ron", scene),
    ])
}

#[test]
fn each_view_follows_its_own_target_under_one_interface() {
    let mut game = Harness::new(&split(SPLIT), ()).unwrap();
    assert_eq!(game.screen(), ["...HUD....", "#.a....b.#", ".........."]);
    game.play("hold move right for 14").unwrap();
    assert_eq!(game.screen()[1], "..ab..ab.#");
    save_and_load(&mut game);
    assert_eq!(game.screen()[1], "..ab..ab.#");
}

#[test]
fn the_pointer_is_in_the_view_that_it_is_over() {
    let mut game = Harness::new(&split(SPLIT), ()).unwrap();
    for (column, id) in [(2, "a"), (7, "b")] {
        game.world_mut()
            .resource_mut::<Devices>()
            .click(PointerPosition::Cell(CellPoint(ivec2(column, 1))));
        assert_eq!(
            *game.step(2).world().resource::<Pointer>().world().unwrap(),
            game.position(id)
        );
    }
}

#[test]
fn a_view_needs_a_viewport() {
    let found = problems(&split("Scene(views: [(zoom: 2)])"));
    assert!(
        found[0].starts_with("1:15 a view needs a `viewport`"),
        "{found:?}"
    );
}
