//! Each way of interrupting a game, against each kind of thing that can be under way.

use std::fs;

use glyphstage::core::PlayerSettings;
use glyphstage::prelude::*;
use glyphstage::replay::{Recorder, Recording};
use glyphstage::scene::{Game, HotReload};

use crate::support::{self, clock, color_at, folder_of, load_into, scene_of, signal, wait_until};

/// Something that `begin` sets going. `midway` holds for a while after that, and `finish` ends it.
struct Subject {
    actors: &'static str,
    rules: &'static str,
    rest: &'static str,
    begin: &'static str,
    midway: fn(&mut Harness),
    finish: &'static str,
}

#[track_caller]
fn play(game: &mut Harness, script: &str) {
    if let Err(report) = game.play(script) {
        panic!("{report}\n{:#?}", game.screen());
    }
}

/// The texts are `Hello` and `Buy`, which the language `eo` makes longer.
const DIALOGUE: Subject = Subject {
    actors: "",
    rules: r#"(when: Start, do: [Say(["One", "Hello"]), Choose("Well?", {"No": Set("answer", 1), "Buy": Set("answer", 2)})])"#,
    rest: "",
    begin: "wait 30\ntap confirm\nwait 60",
    midway: |game| play(game, "wait until screen shows \"Hello\" within 1s"),
    finish: "tap confirm until screen shows \"Buy\"\ntap navigate down\ntap confirm\nwait 2\nexpect answer == 2",
};

const SCRIPTS: Subject = Subject {
    actors: "",
    rules: r#"(when: Start, do: [Set("total", 0), Call("sum", {"items": "[1, 2, 3, 4]"}, "result"), Set("answer", "result * 2")])"#,
    rest: "",
    begin: "wait 150",
    midway: |game| play(game, "expect total == 3"),
    finish: "wait until answer == 20 within 5s\nexpect total == 10",
};

const TURNS: Subject = Subject {
    actors: r#"(id: "hero", tile: (0, 0), components: [Character(speed: 96), GridWalker, TakesTurns]),
        (id: "snail", tile: (0, 1), components: [Glyph, GridWalker, TakesTurns(speed: 50)], rules: [(when: Turn, do: [Add("crawls"), Spend])])"#,
    rules: r#"(when: Start, do: [Set("crawls", 0), Teleport("hero", Tile(0, 0))])"#,
    rest: r#"maps: [(legend: {'.': ()}, rows: [".........", "........."])]"#,
    begin: "wait 5\ntap move right\nwait 20\ntap move right\nwait 3",
    midway: |game| play(game, "expect hero.column == 2"),
    finish: "wait 20\ntap move right\nwait 20\ntap move right\nwait 20\nexpect hero.column == 4 and crawls == 2",
};

const PLATFORMER: Subject = Subject {
    actors: r#"(id: "hero", at: (24, 9), components: [Glyph, Platformer(jump_height: 120), Collider(shape: Box(width: 10, height: 14), response: Solid)],
        rules: [(when: Landed, do: Add("landings"))])"#,
    rules: r#"(when: After(0.5), do: [Set("landings", 0), Jump("hero")])"#,
    rest: r####"maps: [(legend: {'#': (collision: Solid)}, rows: ["###"])]"####,
    begin: "wait 2\nwait until hero.y < 10\nwait until hero.y > 40",
    midway: |game| play(game, "expect hero.y > 40 and landings == 0"),
    finish: "wait until landings == 1 within 3s\nwait 30\nexpect landings == 1 and hero.y < 8",
};

const TWEENS: Subject = Subject {
    actors: r#"(id: "gate", components: [Glyph], rules: [(when: TweenEnded("open"), do: Add("ends"))])"#,
    rules: r#"(when: Start, do: Tween("gate", (name: "open", of: Position, to: (120, 0), seconds: 2)))"#,
    rest: "",
    begin: "wait 60",
    midway: |game| play(game, "expect gate.x > 55 and gate.x < 70 and ends == 0"),
    finish: "wait 70\nexpect gate.x == 120 and ends == 1",
};

const LIGHTS: Subject = Subject {
    actors: r##"(components: [Renderable(color: "#ffffff")]), (id: "lamp", components: [Light(color: "#ff0000", radius: 500)])"##,
    rules: r##"(when: Start, do: [Edit("lamp", Light(color: "#00ff00")), Tween("ambient", (of: Field("Ambient.color"), to: "#0000ff", seconds: 4))]),
        (when: TweenEnded(who: "ambient"), do: Set("answer"))"##,
    rest: r##"ambient: "#000000""##,
    begin: "wait 120",
    midway: |game| {
        let [red, green, blue] = color_at(game, (0.0, 0.0));
        assert!(
            red == 0 && green > 245 && (120..145).contains(&blue),
            "{red} {green} {blue}"
        );
    },
    finish: "wait until answer within 3s",
};

const MENUS: Subject = Subject {
    actors: "",
    rules: r#"(when: Start, do: [Ask(menu: "shop", as: "item"), Set("answer", "item")])"#,
    rest: r#"ui: [(id: "shop", enabled: false, components: [Panel(title: "Hello")], children: [MenuList(items: ["Look", "Buy", "Sell"])])]"#,
    begin: "wait 5\ntap navigate down\nwait 2",
    midway: |game| play(game, "expect screen shows \"> Buy\""),
    finish: "tap navigate down\ntap confirm\nwait 2\nexpect answer == 2",
};

const GAME: &str = r#"Game(grid: (60, 20), variables: {"answer": 0, "ends": 0}, scripts: {
    "sum": (with: ["items"], do: [ForEach("item", "items", [Wait(1), Add("total", "item")]), Return("total")]),
})"#;
const OTHER: &str = "Scene(rules: [(when: After(1), do: PopScene(transition: Cut))])";
const ESPERANTO: &str =
    "msgid \"Hello\"\nmsgstr \"Hello, saluton\"\n\nmsgid \"Buy\"\nmsgstr \"Buy, aĉeti\"\n";

impl Subject {
    /// An update puts another actor and another rule before all that there were.
    fn scene(&self, is_updated: bool) -> String {
        let Self {
            actors,
            rules,
            rest,
            ..
        } = self;
        let (actor, rule) = if is_updated {
            (
                "(at: (200, 0), components: [Glyph]),",
                "(when: Every(9), do: Wait(1)),",
            )
        } else {
            ("", "")
        };
        format!(
            r#"Scene(actors: [{actor} {actors}], rules: [{rule}
            (when: Signal("keep"), do: Checkpoint), (when: Signal("back"), do: Undo),
            (when: Signal("push"), do: PushScene(scene: "other", transition: Cut)), {rules}], {rest})"#
        )
    }

    fn with_files<T>(&self, is_updated: bool, make: impl FnOnce(&[(&str, &str)]) -> T) -> T {
        let scene = self.scene(is_updated);
        make(&[
            ("game.ron", GAME),
            ("main.scene.ron", &scene),
            ("other.scene.ron", OTHER),
            ("languages/eo.po", ESPERANTO),
        ])
    }

    fn source(&self, is_updated: bool) -> GameSource {
        self.with_files(is_updated, support::source)
    }

    fn survives(&self, interrupt: impl FnOnce(Harness) -> Harness) {
        let mut game =
            Harness::new(&self.source(false), ()).unwrap_or_else(|report| panic!("{report}"));
        play(&mut game, self.begin);
        (self.midway)(&mut game);
        let mut game = interrupt(game);
        (self.midway)(game.step(1));
        play(&mut game, self.finish);
    }

    fn save(&self) {
        self.survives(|mut game| load_into(&mut game, &self.source(false)));
    }

    fn update(&self) {
        self.survives(|mut game| load_into(&mut game, &self.source(true)));
    }

    fn undo(&self) {
        self.survives(|mut game| {
            play(signal(&mut game, "keep"), self.finish);
            signal(&mut game, "back");
            game
        });
    }

    fn pause(&self) {
        self.survives(|mut game| {
            clock(&mut game).pause();
            clock(game.step(300)).resume();
            game
        });
    }

    fn stack(&self) {
        self.survives(|mut game| {
            assert_eq!(scene_of(signal(&mut game, "push").step(30)), "other");
            play(&mut game, "wait until scene() == 'main' within 2s");
            game
        });
    }

    fn translation(&self) {
        self.survives(|mut game| {
            game.world_mut().resource_mut::<PlayerSettings>().language = "eo".parse().ok();
            game
        });
    }

    /// A reload begins the scene again, so what was under way must leave nothing in the way.
    fn reload(&self) {
        let folder = self.with_files(false, folder_of);
        let mut game = Harness::new(&GameSource::open(folder.path()).unwrap(), ()).unwrap();
        HotReload::start(game.world_mut()).unwrap();
        play(&mut game, self.begin);
        let content = |game: &Harness| game.world().resource::<Game>().content_hash();
        let old = content(&game);
        clock(&mut game).pause();
        fs::write(folder.path().join("main.scene.ron"), self.scene(true)).unwrap();
        wait_until(|| content(game.step(1)), |&new| new != old);
        clock(&mut game).resume();
        play(&mut game, self.begin);
        (self.midway)(&mut game);
        play(&mut game, self.finish);
    }

    fn replay(&self) {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("run.replay");
        let mut game = Harness::new(&self.source(false), ()).unwrap();
        Recorder::start(game.world_mut(), &file).unwrap();
        play(&mut game, &[self.begin, self.finish].join("\n"));
        Recorder::finish(game.world_mut()).unwrap();
        let recording = Recording::open(&file).unwrap();
        let mut again = Harness::new(&recording.prepare(self.source(false)), ()).unwrap();
        again.sync_test(recording, 4).unwrap();
        assert_eq!(again.hash(), game.hash());
    }
}

macro_rules! pairs {
    ($($module:ident: $subject:ident),*) => {$(
        mod $module {
            pairs!($subject => save, update, undo, reload, pause, stack, translation, replay);
        }
    )*};
    ($subject:ident => $($interruption:ident),*) => {$(
        #[test]
        fn $interruption() {
            super::$subject.$interruption();
        }
    )*};
}

pairs!(dialogue: DIALOGUE, scripts: SCRIPTS, turns: TURNS, platformers: PLATFORMER, tweens: TWEENS, lights: LIGHTS, menus: MENUS);
