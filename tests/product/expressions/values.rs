//! What expressions come to.

use bevy::prelude::*;
use glyphstage::core::Value;
use glyphstage::prelude::*;
use glyphstage::schema::Kinds;
use rand::RngExt;

use super::{MARKET, check, files, run, start};
use crate::support::{faults, faults_of, problems, seeded, source};

/// Each line is an expression, `=>`, and its value as it would be written.
#[track_caller]
fn assert_values(table: &str) {
    let rows: Vec<_> = table
        .lines()
        .filter_map(|it| it.trim().rsplit_once(" => "))
        .collect();
    let set = |(index, (expression, _)): (usize, &(&str, _))| {
        format!("Set(\"v{index}\", {expression:?})")
    };
    let game = run(&rows
        .iter()
        .enumerate()
        .map(set)
        .collect::<Vec<_>>()
        .join(",\n"));
    assert_eq!(faults(game.world()), [""; 0]);
    for (index, (expression, value)) in rows.iter().enumerate() {
        assert_eq!(
            game.value(&format!("v{index}")).to_string(),
            *value,
            "{expression}"
        );
    }
}

#[test]
fn the_market_comes_out_as_its_comments_say() {
    let scripts =
        r#"scripts: {"hurt": (with: ["who", "amount"], do: Subtract("who.hp", "max(1, amount)"))}"#;
    let mut game = start(
        &format!("{MARKET} {scripts}"),
        r#"Scene(
        actors: [(id: "foe", at: (40, 0), variables: {"hp": 20, "defence": 9})],
        rules: [(when: Start, if: "gold >= items.herb.price and not ('sword' in bag)", do: [
            Subtract("gold", "items.herb.price"),
            Set("bag", "bag + ['herb']"),
            Repeat(2, Call("hurt", {"who": "foe", "amount": "15 / 2 - foe.defence / 4"})),
            ForEach("item", "bag", Add("worth", "items[item].price")),
            Set("title", "name + ' the Bold'"),
            Set("reach", "foe.x * 0.5"),
            Say("{title} has {len(bag)} herbs."),
        ])])"#,
    );
    check(
        &mut game,
        "wait 60\nexpect [gold, foe.hp, worth] == [2, 10, 16]\nexpect screen shows \"Ada the Bold has 2 herbs.\"",
    );
    assert_eq!(game.value("reach"), &Value::Decimal(20.0));
    assert_eq!(
        game.world()
            .resource::<glyphstage::scene::Game>()
            .warnings()
            .problems()
            .len(),
        0
    );
}

#[test]
fn operators() {
    assert_values(
        "7 / 2 => 3
        -7 / 2 => -3
        7 / 2.0 => 3.5
        -7 % 3 => -1
        7.5 % 2 => 1.5
        1 + 2 * 3 - -4 => 11
        10 - 3 - 2 => 5
        gold-1 => 9
        high-score => 7
        1e3 + .5 => 1000.5
        0.0 * -1 => 0.0
        not 1 == 2 => 1
        not 0 and 0 => 0
        1 or 1 / 0 => 1
        1 == 1.0 and [1, {a: 2}] == [1.0, {a: 2.0}] => 1
        9007199254740993 > 9007199254740992.0 => 1
        'a' < 'b' => 1
        'x' if gold > 99 else 'y' if gold > 9 else 'z' => 'y'
        ['herb' in bag, 'da' in name, 'hp' in stats, 'mp' not in stats] => [1, 1, 1, 1]
        [1, 2, 1] - [1] + [3] => [2, 1, 3]
        stats + {hp: 4, 'm p': 1} => {hp: 4, m p: 1}
        [items[bag[0]].heal, name[1], foe['hp']] => [30, 'd', 20]
        'it\\'s' => 'it\\'s'",
    );
}

#[test]
fn functions_of_numbers_texts_and_lists() {
    assert_values(
        "[min(3, 1.5, 2), max([1, 9]), sum([1, 2.5]), abs(-2), sign(-0.5), clamp(12, 0, 10)] => [1.5, 9, 3.5, 2, -1, 10]
        [floor(-1.5), ceil(1.2), round(2.5), round(3.14159, 2)] => [-2, 2, 3, 3.14]
        [sqrt(9), pow(2, 10), pow(2, -1), lerp(0, 10, 0.25)] => [3.0, 1024, 0.5, 2.5]
        [sin(1), cos(1), degrees(atan2(1, 0)), radians(180)] => [0.8414709848078965, 0.5403023058681398, 90.0, 3.141592653589793]
        [text(2.50), text([1, 'a']), number(' 12 '), number('x', -1)] => ['2.5', '1, a', 12, -1]
        [upper('é'), lower('É'), trim(' a '), replace('aba', 'a', 'cc')] => ['É', 'é', 'a', 'ccbcc']
        [split('a,b', ','), split('ab', ''), join([1, 'b'], '-')] => [['a', 'b'], ['a', 'b'], '1-b']
        [len('e\u{301}界'), len(bag), len(items), find('abc', 'c'), find(bag, 'x'), count([1, 2, 1], 1)] => [2, 1, 2, 2, -1, 2]
        [first(range(2, 5)), last(range(3)), get(bag, 4, 'none'), get(stats, 'hp', 0)] => [2, 2, 'none', 3]
        [slice('hello', 1, -1), slice(range(4), -2), slice(bag, 5, 2), reverse('ab'), repeat([0], 2)] => ['ell', [2, 3], [], 'ba', [0, 0]]
        [insert([1], 1, 2), remove([1, 2, 1], 1), remove(stats, 'hp'), remove_at([5, 6], 0), unique([1, 2, 1.0])] => [[1, 2], [2, 1], {}, [6], [1, 2]]
        [sort([3, 1.5, 2]), sort(keys(items), it => -items[it].price)] => [[1.5, 2, 3], ['sword', 'herb']]
        map(filter(range(5), n => n % 2), n => map(range(n), m => n * m)) => [[0], [0, 3, 6]]
        [any(bag, it => it == 'herb'), all([1, 0], it => it), values(stats)] => [1, 0, [3]]",
    );
}

#[test]
fn functions_of_the_world() {
    assert_values(
        "[foe.x, foe.y, far.y, foe.column, foe.tile, hero.facing, hero.direction] => [56.0, -8.0, 5, 3, {column: 3, row: 0}, 'left', {x: -1, y: 0}]
        [hero.tags, hero.id, hero.enabled, hero.velocity] => [['player'], 'hero', 1, {x: 0.0, y: 0.0}]
        [count(#bat), len(actors('#bat')), #bat.hp, map(#bat, it => it.id), actor('f' + 'oe').hp] => [2, 2, 1, ['near', 'far'], 20]
        [nearest(#bat, hero).id, nearest(#bat, foe).id, nearest(#bat, far).id, not nearest(hero, hero)] => ['near', 'far', 'near', 1]
        [within(#bat, 16, foe) == [far], actors_at(tile(3, 0)) == [foe], actors_at(at(-99, 0))] => [1, 1, []]
        [distance(hero, foe), distance(foe, tile(3, 1)), degrees(angle(foe, far))] => [48.0, 16.0, -90.0]
        [tile_at(tile(4, 0)), tile_at(hero, ground), tile_at(tile(-1, 0))] => ['#', '.', '']
        [tile_is(tile(4, 1), 'wall'), tile_is(tile(2, 1), 'water'), tile_is(hero, 'water')] => [1, 1, 0]
        [action('confirm'), action('move'), scene(), time() > 0] => [0, {x: 0.0, y: 0.0}, 'main', 1]",
    );
}

#[test]
fn chance_keeps_to_its_ranges_and_weights_and_follows_the_seed() {
    let commands = r#"Set("seen", {}), Repeat(1000, [Add("seen[text(random(1, 3))]"), Add("seen[pick({rare: 1, usual: 9, never: 0})]")]),
        Set("order", "shuffle(range(20))"), Set("share", "random(1, 1.5)"), Set("picked", "pick(bag + ['x'], [0, 2])")"#;
    let mut game = run(commands);
    check(
        &mut game,
        "expect keys(seen) == ['1', '2', '3', 'rare', 'usual'] and abs(seen.rare - 100) < 35
        expect order != range(20) and sort(order) == range(20) and share > 1 and share < 1.5 and picked == 'x'",
    );
    assert_eq!(game.value("order"), run(commands).value("order"));
}

#[test]
fn a_part_is_set_in_place_and_a_copy_stays_as_it_was() {
    let mut game = run(
        r##"Set("grid", "repeat([[0, 0]], 2)"), Set("old", "grid"), Set("grid[1][0]", 5), Add("grid[1][0]", 0.5),
        Add("stats.hp"), Set("stats.mp", 2), Add("log", "['a']"), Subtract("bag", "['herb']"),
        Set("party", ["foe", (hp: "gold")]), Add("party[0].hp", 3), Add("party[1].hp"), Add("#bat.hp", 2), Set("nearest(#bat, foe).hp", 0)"##,
    );
    check(
        &mut game,
        "expect grid == [[0, 0], [5.5, 0]] and old == [[0, 0], [0, 0]] and stats == {hp: 4, mp: 2}
        expect log == ['a'] and bag == [] and foe.hp == 23 and party[1].hp == 11 and [near.hp, far.hp] == [3, 0]",
    );
}

#[test]
fn a_name_is_a_local_then_a_variable_then_a_table_then_an_actor() {
    let mut game = start(
        r#"variables: {"key": 3, "in": 4}, tables: {"door": (open: 9)}"#,
        r#"Scene(actors: [(id: "key", at: (5, 0), variables: {"weight": 2}), (id: "door#12", variables: {"is-open": 6}), (id: "door")],
        rules: [(when: Start, do: [
            Set("a", ["key", "key.weight", "key.x + key", "door.open", "door#12.is-open", "in"]),
            Add("door#12.is-open"), Set("b", "door#12.is-open"),
            Branch(true, [Let("key", 8), Add("key"), Set("c", "key")]), Set("d", "key"),
            Despawn("key"),
        ])])"#,
    );
    check(
        &mut game,
        "wait 1\nexpect [a, b, c, d] == [[3, 2, 8.0, 9, 6, 4], 7, 9, 3] and count('key') == 0",
    );
}

#[test]
fn whole_number_arithmetic_agrees_with_rusts() {
    fn any(random: &mut impl RngExt, depth: u32) -> (String, Option<i64>) {
        if depth == 0 {
            let number = [random.random_range(-9..10), random.random::<i64>() >> 20]
                [usize::from(random.random_bool(0.2))];
            return (number.to_string(), Some(number));
        }
        let [(left, a), (right, b)] = [(); 2].map(|()| any(random, depth - 1));
        let operations: [(_, fn(i64, i64) -> _); 5] = [
            ('+', i64::checked_add),
            ('-', i64::checked_sub),
            ('*', i64::checked_mul),
            ('/', i64::checked_div),
            ('%', i64::checked_rem),
        ];
        let (symbol, operation) = operations[random.random_range(0..5)];
        (
            format!("({left} {symbol} {right})"),
            a.zip(b).and_then(|(a, b)| operation(a, b)),
        )
    }
    let mut random = seeded(1);
    let cases: Vec<_> = (0..200).map(|_| any(&mut random, 3)).collect();
    let rule = |(index, (text, _)): (usize, &(String, _))| {
        format!("(when: Start, do: Set(\"v{index}\", \"{text}\")),\n")
    };
    let mut game = start(
        "",
        &format!(
            "Scene(rules: [{}])",
            cases.iter().enumerate().map(rule).collect::<String>()
        ),
    );
    let variables = game.step(1).world().resource::<Variables>();
    for (index, (text, expected)) in cases.iter().enumerate() {
        let name = format!("v{index}");
        assert_eq!(
            variables.contains(&name).then(|| variables.get(&name)),
            *expected,
            "{text}"
        );
    }
    assert_eq!(
        faults_of(&mut game).len(),
        cases.iter().filter(|it| it.1.is_none()).count()
    );
}

#[test]
fn any_jumble_of_tokens_is_refused_or_runs_and_never_panics() {
    let tokens: Vec<_> = "( ) [ ] { } , . : + - * / % == < in not and if else => ' \\ # #bat gold bag name items stats foe hp x 0 1.5 -1 'a' len( min( slice( sort( pick( text( é"
        .split(' ')
        .collect();
    let mut random = seeded(2);
    let game = run("");
    let mut valid = 0;
    for _ in 0..30_000 {
        let text: Vec<_> = (0..random.random_range(1..7))
            .map(|_| tokens[random.random_range(0..tokens.len())])
            .collect();
        let text = text.join(["", " "][random.random_range(0..2)]);
        let source = glyphstage::schema::Source::new("jumble", &*text);
        if let Ok(expression) =
            glyphstage::schema::Expression::parse(game.world(), source.into(), 0..text.len())
        {
            valid += usize::from(expression.evaluate(game.world(), None).is_ok());
        }
        glyphstage::text::LiveText::of(game.world()).resolve(&format!("{{{text}}}"));
    }
    assert!(valid > 1000, "{valid}");
}

#[test]
fn each_kind_of_value_has_a_hash_of_its_own() {
    let values = [
        "1", "1.0", "\"'1'\"", "[1]", "[[1]]", "[]", "{}", "\"''\"", "(a: 1)", "(b: 1)", "\"foe\"",
        "0",
    ];
    let hashes = values.map(|value| run(&format!("Set(\"v\", {value})")).hash().0);
    assert_eq!(std::collections::BTreeSet::from(hashes).len(), values.len());
}

#[test]
fn a_table_can_be_a_file_as_people_save_it() {
    let game = r#"Game(tables: {"items": "data/items.ron"})"#;
    let scene = r#"Scene(rules: [(when: Start, do: Set("n", "items['épée'].price"))])"#;
    let table = "\u{feff}// prices\r\n{\r\n  \"épée\": (price: 12),\r\n}\r\n";
    let mut files = vec![("game.ron", game), ("main.scene.ron", scene)];
    assert!(problems(&source(&files))[0].starts_with("1:24 data/items.ron: "));
    files.push(("data/items.ron", table));
    assert_eq!(
        Harness::new(&source(&files), ())
            .unwrap()
            .step(1)
            .variable("n"),
        12
    );
}

#[test]
fn a_game_adds_functions_and_fields_which_see_the_world_as_it_is() {
    let scene = r#"Scene(actors: [(id: "oak", scale: (2, 2))], rules: [(when: Start, do: [
        Set("n", 4), Set("a", "[twice('n'), oak.size, random(1, 1)]"), Set("b", Between(3, 3)), Set("c", "twice('')"), Set("d"),
    ])])"#;
    let plugin = |app: &mut App| {
        app.add_rule_function("twice(name: text) -> number", |call| {
            let (name, variables) = (call.text(0)?, call.world().resource::<Variables>());
            Ok(variables
                .contains(&name)
                .then(|| 2 * variables.get(&name))
                .ok_or("no such variable")?
                .into())
        })
        .add_rule_function("random(a, b)", |_| Ok("mine".into()))
        .add_actor_property("size", Kinds::NUMBER, |world, it| {
            Some(world.get::<Transform>(it)?.scale.x.into())
        });
    };
    let mut game = Harness::new(&files("", scene), plugin).unwrap();
    assert_eq!(game.step(1).value("a").to_string(), "[8, 2.0, 'mine']");
    assert_eq!([game.variable("b"), game.variable("d")], [3, 0]);
    assert!(
        faults_of(&mut game)[0].contains("no such variable, in `twice('')` at main.scene.ron:2:")
    );
}
