//! Commands for what the player sees and hears.

use bevy::prelude::*;
use glyphstage::prelude::*;

use super::play;
use crate::support::{assert_near, assert_on_screen, clock, is_on_screen, signal};

#[test]
fn a_cutscene_takes_the_keys_and_the_camera_and_gives_them_back() {
    let mut game = play(
        r#"Scene(
        camera: (follow: "hero"),
        actors: [(id: "hero", components: [HERO]), (id: "tower", at: (300, 200))],
        rules: [(when: Start, do: [Lock, Pan("tower", 0.5), Say("Look!")])],
    )"#,
    );
    game.step(1).hold("move", Vec2::X).step(60);
    assert_near(game.position("hero"), (0.0, 0.0));
    assert_near(game.world().resource::<View>().center, (300.0, 200.0));
    game.release("move")
        .tap("confirm")
        .step(3)
        .hold("move", Vec2::X)
        .step(20);
    assert_near(game.position("hero"), (20.0, 0.0));
    assert_near(game.world().resource::<View>().center, (20.0, 0.0));
}

#[test]
fn a_tween_a_clip_a_shake_and_a_toast_begin() {
    let mut game = play(
        r#"Scene(actors: [(
        id: "imp",
        components: [Glyph(text: "i"), Facing(Left), SpriteAnimation(clips: {"hit_left": (glyphs: ["<-"])})],
        rules: [(when: Signal("go"), do: [
            Tween(tween: (of: Position, to: (40, 0), seconds: 0.5)),
            Play(clip: "hit_{facing}"),
            Shake(strength: 5, seconds: 2),
            Toast("Ouch", "Imp"),
        ])],
    )])"#,
    );
    assert_near(
        signal(&mut game, "go").step(31).position("imp"),
        (40.0, 0.0),
    );
    assert_on_screen(&mut game, "<-");
    assert_on_screen(&mut game, "Ouch");
    let world = game.world_mut();
    assert_eq!(world.query::<&CameraShake>().iter(world).count(), 1);
}

#[test]
fn sounds_and_music_are_asked_for_with_no_speaker() {
    let scene = r#"Scene(rules: [
        (when: Signal("on"), do: [Sound("a.wav"), Music("a.wav")]),
        (when: Signal("off"), do: StopMusic),
    ])"#;
    let mut game = crate::sound::game(scene);
    let count = |sound: On<Sound>, mut variables: ResMut<Variables>| variables.add(&sound.file, 1);
    game.world_mut().add_observer(count);
    assert_eq!(signal(&mut game, "on").variable("a.wav"), 1);
    assert_eq!(game.world().resource::<Music>().playing(), Some("a.wav"));
    assert_eq!(
        signal(&mut game, "off")
            .world()
            .resource::<Music>()
            .playing(),
        None
    );
}

#[test]
fn a_menu_opens_closes_and_opens_again_and_a_pause_keeps_real_time() {
    let mut game = play(
        r#"Scene(
        ui: [(id: "shop", enabled: false, components: [Panel(title: "Shop"), Modal], children: [
            (components: [Button(text: "Leave")], rules: [(when: Committed, do: Close)]),
        ])],
        rules: [
            (when: Signal("shop"), do: Open("shop")),
            (when: Signal("freeze"), do: [Pause, Wait(0.5), Resume]),
        ],
    )"#,
    );
    for leave in ["key Escape", "key Enter", "key Escape"] {
        assert_on_screen(signal(&mut game, "shop"), "Shop");
        assert!(!is_on_screen(game.play(leave).unwrap(), "Shop"));
    }
    assert!(clock(signal(&mut game, "freeze").step(25)).is_paused());
    assert!(!clock(game.step(10)).is_paused());
}

#[test]
fn texts_and_bars_show_variables() {
    let mut game = play(
        r#"Scene(
        actors: [(id: "hero", variables: {"hp": 4, "most": 4}, rules: [(when: Signal("hit"), do: Subtract("self.hp", 3))])],
        ui: [(children: [
            Label(text: "HP {hero.hp}"),
            (components: [Layout(width: Cells(4)), Bar(variable: "hero.hp", max_variable: "hero.most")]),
            Bar(variable: "hero.hp", max: 5, symbols: ("<fg=red>♥</>", "♡")),
        ])],
    )"#,
    );
    let full = |game: &mut Harness| game.screen()[1].matches('█').count();
    assert_eq!(full(game.step(1)), 4);
    assert_eq!(full(signal(&mut game, "hit")), 1);
    assert_on_screen(&mut game, "HP 1");
    assert_eq!(game.screen()[2].trim(), "♥♡♡♡♡");
    let cells = game.cells();
    let behind = |row| cells.cell(uvec2(2, row)).unwrap().style.background;
    assert_eq!(
        behind(2),
        behind(0),
        "symbols are on the surface, as text is"
    );
}

#[test]
fn a_press_waits_for_a_move_in_the_same_tick_and_is_lost_in_a_fade() {
    let mut game = play(
        r#"Scene(ui: [(components: [Panel, Modal], children: [
        (components: [Button(text: "a")], rules: [(when: Committed, do: Add("a"))]),
        (components: [Button(text: "b")], rules: [(when: Committed, do: GoTo(scene: "main", transition: Fade))]),
    ])])"#,
    );
    game.play("wait 3\nhold navigate down\ntap confirm\nrelease navigate\nwait 16\ntap confirm")
        .unwrap();
    assert_eq!(game.variable("a"), 0);
    assert_eq!(game.play("wait 20\ntap confirm").unwrap().variable("a"), 1);
}
