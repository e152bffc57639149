//! Where a saved actor was going moves with the map's rows and columns.

use bevy::prelude::*;

use super::scene_across;

/// A room whose top left is `shift` tiles into the map, with all its places written to suit.
fn room(shift: u32, components: &str, commands: &str) -> String {
    let rows = ["##########", "#........#", "#.......##", "##########"];
    let pad = " ".repeat(shift as usize);
    let above = (0..shift).map(|_| " ".repeat(10 + shift as usize));
    let rows: Vec<_> = above.chain(rows.map(|row| format!("{pad}{row}"))).collect();
    let tile = |column: u32, row: u32| format!("{}, {}", column + shift, row + shift);
    let place = |text: &str| {
        text.replace("FAR", &format!("Tile({})", tile(8, 1)))
            .replace("LOW", &format!("Tile({})", tile(2, 2)))
            .replace(
                "END",
                &format!("({}, -{})", 136 + 16 * shift, 24 + 16 * shift),
            )
    };
    format!(
        r#"Scene(
            maps: [(legend: {{'.': (), '#': (collision: Solid)}}, rows: {rows:?})],
            actors: [(id: "it", tile: ({}), components: [Motion(speed: 48), {}])],
            rules: [(when: Start, do: [Add("started"), {}])],
        )"#,
        tile(1, 1),
        place(components),
        place(commands),
    )
}

#[test]
fn routes_patrols_homes_and_tweens_go_on_as_they_would_have() {
    for (components, commands) in [
        ("GridWalker", r#"Route("it", [To(FAR), To(LOW)])"#),
        ("", r#"Route("it", [To(FAR), To(LOW)])"#),
        ("GridWalker, Route(steps: [To(FAR), To(LOW)])", ""),
        ("GridWalker, Patrol(points: [FAR, LOW])", ""),
        ("GridWalker, Wander(radius: 20, pause: (0.1, 0.2))", ""),
        ("", r#"Tween("it", (of: Position, to: END, seconds: 2))"#),
        (
            "Tween(of: Position, to: END, seconds: 2, yoyo: true, forever: true)",
            "",
        ),
        (
            "Tween(sequence: [(seconds: 0.1), (of: Position, to: END, seconds: 2)])",
            "",
        ),
    ] {
        let [mut same, mut shifted] = [0, 3].map(|shift| {
            let [old, new] = [0, shift].map(|shift| room(shift, components, commands));
            scene_across(&old, |game| _ = game.step(30), &new)
        });
        let mut travelled = 0.0;
        for _ in 0..30 {
            let before = same.position("it");
            let expected = same.step(10).position("it") + vec2(48.0, -48.0);
            let actual = shifted.step(10).position("it");
            assert!(
                actual.distance(expected) < 0.01,
                "{components}{commands}: {actual}, {expected}"
            );
            travelled += before.distance(same.position("it"));
        }
        assert!(travelled > 16.0, "{components}{commands}");
    }
}
