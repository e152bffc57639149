//! The same three pieces of a game as rules, in Lua 5.4 and in Rhai.

use std::error::Error;

use glyphstage::prelude::*;
use glyphstage_benches::rules::{rule_time, timed_game};
use glyphstage_benches::{MEASURED, WARM_UP, is_wanted, median, time};

/// In each language, what is set up once and what runs on every tick. Each keeps a `total`.
struct Workload {
    name: &'static str,
    /// How many times a tick does the thing that is measured.
    count: f64,
    game: String,
    scene: &'static str,
    lua: [&'static str; 2],
    rhai: [&'static str; 2],
}

const ACTOR: &str = r#"Prefab(tags: ["unit"], variables: {"hp": 0, "max_hp": 1000000, "regen": 2}, rules: [
    (when: Tick, if: "self.hp < self.max_hp", do: Add("self.hp", "self.regen")),
])"#;

fn workloads() -> [Workload; 3] {
    let items: String = (0..20)
        .map(|n| format!(r#""item{n}": (price: {n}, weight: 1),"#))
        .collect();
    let bag: String = (0..100).map(|n| format!(r#""item{}","#, n % 20)).collect();
    [
        Workload {
            name: "formula",
            count: 1e4,
            game: r#"Game(variables: {"attack": 17, "defence": 9, "bonus": 25, "total": 0})"#.into(),
            scene: r#"Scene(rules: [(when: Tick, do: Repeat(10000, Add("total", "max(1, attack * 2 - defence / 4) * (100 + bonus) / 100")))])"#,
            lua: [
                "attack, defence, bonus, total = 17, 9, 25, 0",
                "local max = math.max
                for _ = 1, 10000 do total = total + max(1, attack * 2 - defence // 4) * (100 + bonus) // 100 end",
            ],
            rhai: [
                "let attack = 17; let defence = 9; let bonus = 25; let total = 0;",
                "for i in 0..10000 { total += max(1, attack * 2 - defence / 4) * (100 + bonus) / 100; }",
            ],
        },
        Workload {
            name: "bag",
            count: 1e4,
            game: format!(r#"Game(variables: {{"bag": [{bag}], "total": 0}}, tables: {{"items": {{{items}}}}})"#),
            scene: r#"Scene(rules: [(when: Tick, do: Repeat(100, ForEach("item", "bag", Add("total", "items[item].price"))))])"#,
            lua: [
                "items, bag, total = {}, {}, 0
                for n = 0, 19 do items['item' .. n] = {price = n, weight = 1} end
                for n = 0, 99 do bag[n + 1] = 'item' .. n % 20 end",
                "for _ = 1, 100 do for _, item in ipairs(bag) do total = total + items[item].price end end",
            ],
            rhai: [
                "let items = #{}; let bag = []; let total = 0;
                for n in 0..20 { items[`item${n}`] = #{price: n, weight: 1}; }
                for n in 0..100 { bag.push(`item${n % 20}`); }",
                "for i in 0..100 { for item in bag { total += items[item].price; } }",
            ],
        },
        Workload {
            name: "actors",
            count: 1e3,
            game: "Game()".into(),
            scene: r##"Scene(rules: [
                (when: Start, do: Repeat(1000, Spawn("unit", At(0, 0)))), (when: Tick, do: Set("total", "first_unit.hp")),
                (when: Start, do: Set("first_unit", "actor(#unit)")),
            ])"##,
            lua: [
                "local function heal(self) if self.hp < self.max_hp then self.hp = self.hp + self.regen end end
                actors = {}
                for n = 1, 1000 do actors[n] = {hp = 0, max_hp = 1000000, regen = 2, rule = heal} end",
                "for _, actor in ipairs(actors) do actor:rule() end total = actors[1].hp",
            ],
            rhai: [
                "let actors = []; let total = 0; for n in 0..1000 { actors.push(#{hp: 0, max_hp: 1000000, regen: 2}); }",
                "fn heal() { if this.hp < this.max_hp { this.hp += this.regen; } }
                for n in 0..actors.len() { actors[n].heal(); } total = actors[0].hp;",
            ],
        },
    ]
}

/// The nanoseconds for each time that the thing is done: in rules, in Lua and in Rhai.
fn measure(workload: &Workload) -> Result<[f64; 3], Box<dyn Error>> {
    let mut game: Harness = timed_game(vec![
        ("game.ron", workload.game.clone().into()),
        ("main.scene.ron", workload.scene.into()),
        ("unit.prefab.ron", ACTOR.into()),
    ])?;
    let before = game.step(3).variable("total");
    let lua = mlua::Lua::new();
    lua.load(workload.lua[0]).exec()?;
    let lua_tick = lua.load(workload.lua[1]).into_function()?;
    let (rhai, mut scope) = (rhai::Engine::new(), rhai::Scope::new());
    rhai.run_with_scope(&mut scope, workload.rhai[0])?;
    let rhai_tick = rhai.compile(workload.rhai[1])?;

    let mut samples = [Vec::new(), Vec::new(), Vec::new()];
    for _ in 0..(WARM_UP + MEASURED) / 20 {
        samples[0].extend((0..20).map(|_| rule_time(game.step(1))));
        samples[1].extend((0..20).map(|_| time(|| lua_tick.call(()).unwrap())));
        samples[2].extend(
            (0..20).map(|_| time(|| rhai.run_ast_with_scope(&mut scope, &rhai_tick).unwrap())),
        );
    }
    let total = game.variable("total") - before;
    assert_eq!(lua.globals().get::<i64>("total")?, total);
    assert_eq!(scope.get_value("total"), Some(total));
    Ok(samples.map(|mut all| median(all.split_off(WARM_UP)) * 1e6 / workload.count))
}

fn main() -> Result<(), Box<dyn Error>> {
    println!(
        "\n| Nanoseconds for each | Rules | Lua 5.4 | Rhai | Of Lua's time | Of Rhai's |\n|---|---|---|---|---|---|"
    );
    for workload in workloads().iter().filter(|it| is_wanted(it.name)) {
        let [own, lua, rhai] = measure(workload)?;
        println!(
            "| {} | {own:.1} | {lua:.1} | {rhai:.1} | {:.2} | {:.2} |",
            workload.name,
            own / lua,
            own / rhai
        );
    }
    Ok(())
}
