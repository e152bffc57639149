//! A small game and its tests, which play it through a `Harness` with no window or terminal.
//!
//! Test it with `cargo test --example headless_test`. Play it with
//! `cargo run --example headless_test`, and add `-- --renderer terminal` for glyphs.

use bevy::prelude::*;
use glyphstage::motion::Obstacle;
use glyphstage::prelude::*;

const GAME: &str = r#"Game(title: "Vault", grid: (48, 14), window_scale: 3)"#;

const SCENE: &str = r#"Scene(
    camera: (bounds: Map("vault")),
    maps: [(
        id: "vault",
        legend: {'X': (glyph: "<fg=gray>█", collision: Solid), '.': (glyph: " ")},
        rows: [
            "XXXXXXXXXXXXXXXX",
            "X.........X....X",
            "X..............X",
            "X.........X....X",
            "X.........X....X",
            "X.........X....X",
            "XXXXXXXXXXXXXXXX",
        ],
    )],
    actors: [
        (id: "hero", tile: (2, 2), depth: 1, components: [
            Character(speed: 96),
            GridWalker,
            Collider(shape: Circle(radius: 4)),
        ]),
        (id: "door", tile: (10, 2), components: [Gate, Glyph(text: "<fg=red>▒▒", anchor: Center)]),
        (tile: (2, 5), components: [
            Pickup(variable: "keys"),
            Collider(shape: Circle(radius: 4)),
            Glyph(text: "<fg=yellow>o╖", anchor: Center),
        ]),
        (tile: (14, 2), components: [
            Pickup(variable: "gold", amount: 50),
            Collider(shape: Circle(radius: 4)),
            Glyph(text: "<fg=yellow>$"),
        ]),
        HudText(place: Top, text: "Keys {keys}  Gold {gold}"),
        HudText(place: Bottom, text: "<fg=gray>{key:move} walk"),
    ],
)"#;

fn main() -> std::process::ExitCode {
    glyphstage::run(source(), plugin)
}

fn source() -> GameSource {
    let files = [("game.ron", GAME), ("main.scene.ron", SCENE)];
    GameFiles::from_memory(files.map(|(name, text)| (name, text.as_bytes()))).into()
}

fn plugin(app: &mut App) {
    app.add_observer(unlock);
}

fn unlock(bump: On<Bumped>, mut variables: ResMut<Variables>, mut commands: Commands) {
    if let Obstacle::Gate(door) = bump.obstacle
        && variables.get("keys") > 0
    {
        variables.add("keys", -1);
        commands.entity(door).despawn();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const ROBBERY: &str = "
        hold move down for 1s
        hold move up for 25
        hold move right for 3s
    ";

    fn new_game() -> Harness {
        Harness::new(&source(), plugin).unwrap()
    }

    #[test]
    fn the_door_stops_a_hero_with_no_key() {
        let mut game = new_game();
        game.hold("move", Vec2::X).step(180);
        assert_eq!(game.position("hero").x, game.position("door").x - 16.0);
        assert_eq!(game.variable("gold"), 0);
    }

    #[test]
    fn the_door_takes_one_key() {
        let mut game = new_game();
        // A test can set the world up, and need not play its way there.
        game.world_mut().resource_mut::<Variables>().set("keys", 2);
        game.hold("move", Vec2::X).step(180);
        assert_eq!(game.find("door"), None);
        assert_eq!(game.variable("keys"), 1);
    }

    #[test]
    fn a_whole_game_ends_with_the_gold_on_screen() {
        let screen = new_game().play(ROBBERY).unwrap().screen();
        assert_eq!(screen[0].trim(), "Keys 0  Gold 50");
    }

    #[test]
    fn the_same_input_gives_the_same_state() {
        let hash_after = |script| new_game().play(script).unwrap().hash();
        assert_eq!(hash_after(ROBBERY), hash_after(ROBBERY));
    }
}
