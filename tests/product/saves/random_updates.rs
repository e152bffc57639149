//! Edits a game at random between a save and a load.

use std::fmt::Write;

use bevy::prelude::*;
use glyphstage::prelude::*;
use rand::RngExt;
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::{IndexedRandom, SliceRandom};

use super::version;
use crate::support::*;

const WORDS: [&str; 8] = [
    "lantern", "river", "north", "gift", "stranger", "mill", "winter", "owl",
];

/// Someone with no ID, who gives a gift once, half a second after they are asked.
#[derive(Clone)]
struct Giver {
    number: usize,
    tile: [usize; 2],
    speed: u32,
    text: String,
    gives_first: bool,
}

#[derive(Clone)]
struct Plan {
    rows: Vec<Vec<char>>,
    givers: Vec<Giver>,
    /// The names of the scene, the coin's prefab, the hero and their variable.
    names: [&'static str; 4],
    bonus: i64,
    comment: &'static str,
}

const OLD_NAMES: [&str; 4] = ["cave", "coin", "hero", "hp"];
const NEW_NAMES: [&str; 4] = ["cavern", "gold", "ada", "health"];

fn sentence(random: &mut Xoshiro256PlusPlus) -> String {
    WORDS
        .sample(random, 3)
        .copied()
        .collect::<Vec<_>>()
        .join(" ")
}

impl Plan {
    fn new(random: &mut Xoshiro256PlusPlus) -> Self {
        let row = |_| {
            (0..8)
                .map(|_| if random.random_bool(0.3) { '$' } else { '.' })
                .collect()
        };
        let mut plan = Self {
            rows: (0..6).map(row).collect(),
            givers: Vec::new(),
            names: OLD_NAMES,
            bonus: 1,
            comment: "",
        };
        (0..4).for_each(|_| plan.add_giver(random));
        plan
    }

    fn add_giver(&mut self, random: &mut Xoshiro256PlusPlus) {
        let tile = [random.random_range(0..8), random.random_range(0..6)];
        self.givers.push(Giver {
            number: self.givers.len(),
            tile,
            speed: 1,
            text: sentence(random),
            gives_first: random.random(),
        });
    }

    fn edit(&mut self, random: &mut Xoshiro256PlusPlus) {
        let giver = random.random_range(0..self.givers.len());
        match random.random_range(0..10) {
            0 => self.givers.shuffle(random),
            1 => self.add_giver(random),
            2 => self.givers[giver].speed += 1,
            3 => self.givers[giver].text = sentence(random),
            4 => self.givers[giver].gives_first ^= true,
            5 => self.bonus += 1,
            6 => self.comment = "/* mended */",
            7 => {
                let name = random.random_range(0..4);
                self.names[name] = NEW_NAMES[name];
            }
            edit => {
                let (axis, place) = (edit % 2, random.random_range(0..6));
                if axis == 0 {
                    self.rows.iter_mut().for_each(|row| row.insert(place, '.'));
                } else {
                    self.rows.insert(place, vec!['.'; self.rows[0].len()]);
                }
                for giver in &mut self.givers {
                    giver.tile[axis] += usize::from(giver.tile[axis] >= place);
                }
            }
        }
    }

    fn start(&self) -> Harness {
        let Self {
            names: [scene, coin, hero, health],
            bonus,
            comment,
            ..
        } = self;
        let mut actors = String::new();
        for Giver {
            number,
            tile: [x, y],
            speed,
            text,
            gives_first,
        } in &self.givers
        {
            let (gift, wait) = (
                format!(r#"Add("gift{number}")"#),
                format!(r#"Pause, Wait(0.5), Toast("{text}"), Resume"#),
            );
            let [first, second] = if *gives_first {
                [gift, wait]
            } else {
                [wait, gift]
            };
            let _ = writeln!(
                actors,
                r#"(tile: ({x}, {y}), tags: ["giver{number}"], components: [Motion(speed: {speed})], rules: [
                (when: Signal("ask{number}"), {comment} once: true, do: [{first}, {second}]),
            ]),"#
            );
        }
        let rows = self.rows.iter().map(String::from_iter).collect::<Vec<_>>();
        let text = format!(
            r#"Scene(maps: [(legend: {{'.': (), '$': (prefab: "{coin}", on: '.')}}, rows: {rows:?})],
            actors: [{actors} (id: "{hero}", variables: {{"{health}": 9}}, components: [Persistent])])"#
        );
        let lists = ["scenes", "prefabs", "actors", "variables"]
            .iter()
            .zip(OLD_NAMES)
            .zip(self.names);
        let renamed = lists
            .filter(|((_, old), new)| old != new)
            .map(|((list, old), new)| format!("{list}: {{{old:?}: {new:?}}}"));
        let game = format!(
            r#"Game(start: "{scene}", variables: {{"bonus": {bonus}}}, renamed: ({}))"#,
            renamed.collect::<Vec<_>>().join(", ")
        );
        let prefab = r#"Prefab(tags: ["coin"], components: [Remembered])"#;
        let files = [
            ("game.ron", &*game),
            (&format!("{scene}.scene.ron"), &text),
            (&format!("{coin}.prefab.ron"), prefab),
            ("yard.scene.ron", "Scene()"),
        ];
        Harness::new(&version(&files), ()).unwrap()
    }
}

#[test]
fn no_ordinary_update_harms_a_save() {
    for seed in 0..60 {
        let mut random = seeded(seed);
        let mut plan = Plan::new(&mut random);
        let mut game = plan.start();
        game.step(1)
            .actor("hero")
            .get_mut::<ActorVariables>()
            .unwrap()
            .set("hp", 2);
        let mut is_left = Vec::new();
        for coin in tagged(&game, "coin") {
            is_left.push(random.random_bool(0.5) || !game.world_mut().despawn(coin));
        }
        for number in (0..4)
            .filter(|_| random.random_bool(0.7))
            .collect::<Vec<_>>()
        {
            signal(game.step(40), &format!("ask{number}"));
        }
        if random.random_bool(0.3) {
            go_to(game.step(40), "yard");
        }
        // Two updates in a row, with a save after each.
        for _ in 0..2 {
            let text = Saves::export(game.world_mut()).unwrap();
            (0..random.random_range(1..5)).for_each(|_| plan.edit(&mut random));
            game = plan.start();
            Saves::import(game.world_mut(), text).unwrap();
            game.step(1);
        }

        let [scene, _, hero, health] = plan.names;
        assert!(!clock(game.step(40)).is_paused(), "seed {seed}");
        assert_eq!(
            (variable_of(&mut game, hero, health), game.variable("bonus")),
            (2, plan.bonus),
            "seed {seed}"
        );
        for is_revisit in [false, true] {
            if is_revisit || scene_of(&game) == "yard" {
                go_to(&mut game, scene);
            }
            let cells = (0..)
                .zip(&plan.rows)
                .flat_map(|(y, row)| (0..).zip(row).map(move |(x, &symbol)| (x, y, symbol)));
            let coins = cells
                .filter(|cell| cell.2 == '$')
                .zip(&is_left)
                .filter(|(_, is_left)| **is_left);
            let expected: Vec<_> = coins
                .map(|((x, y, _), _)| at(x as f32 * 16.0 + 8.0, y as f32 * -16.0 - 8.0))
                .collect();
            let found = tagged(&game, "coin")
                .into_iter()
                .map(|coin| *game.world().get::<Transform>(coin).unwrap());
            assert_eq!(found.collect::<Vec<_>>(), expected, "seed {seed}");
            for Giver { number, speed, .. } in &plan.givers {
                let giver = tagged(&game, &format!("giver{number}"))[0];
                assert_eq!(
                    game.world().get::<Motion>(giver).unwrap().speed,
                    *speed as f32,
                    "seed {seed}"
                );
                signal(&mut game, &format!("ask{number}")).step(32);
                assert_eq!(
                    game.variable(&format!("gift{number}")),
                    1,
                    "seed {seed}, giver {number}"
                );
            }
        }
        assert_eq!(faults(game.world()), [""; 0], "seed {seed}");
    }
}
