//! Every trigger, condition and command, in a rule of each of 300 actors and of each of 3,000.

use std::error::Error;
use std::sync::Arc;

use bevy::prelude::*;
use glyphstage::prelude::*;
use glyphstage::schema::{RuleCondition, Statement, Words};
use glyphstage_benches::rules::{rule_time, timed_game};
use glyphstage_benches::{is_wanted, median, time};

const COUNTS: [usize; 2] = [300, 3_000];
const ROUNDS: usize = 12;
const TURN: usize = 4;

const WALKER: &str = "Motion(speed: 60), Wander(radius: 12, pause: (0, 0.05)),";
const BODY: &str =
    "Collider(shape: Circle(radius: 17)), Motion(speed: 60), Wander(radius: 12, pause: (0, 0.05)),";
const PLATFORMER: &str =
    r#"Platformer(action: ""), Collider(shape: Box(width: 8, height: 8), response: Solid),"#;
const TURNS: &str = "GridWalker, TakesTurns,";
const CLIP: &str =
    r#"Glyph, SpriteAnimation(clips: {"idle": (glyphs: ["a"], fps: 60, looping: false)}),"#;

/// Each with the components that it needs, and the commands that bring it about on every tick.
const TRIGGERS: &[(&str, &str, &str)] = &[
    ("Start", "", r#"Spawn(prefab: "spark", lifetime: 0)"#),
    ("Tick", "", ""),
    (r##"Enter("#unit")"##, BODY, ""),
    (
        r##"Enter("#unit")"##,
        "GridWalker, Motion(speed: 960, direction: (1, 0)),",
        "",
    ),
    (r##"Stay("#unit")"##, BODY, ""),
    (r##"Exit("#unit")"##, BODY, ""),
    (r##"StepOn("#unit")"##, WALKER, ""),
    (
        r##"StepOff("#player")"##,
        WALKER,
        r#"Teleport("self", "self")"#,
    ),
    ("Jumped", PLATFORMER, "Jump"),
    ("Landed", PLATFORMER, "SetVelocity(y: 20)"),
    ("Crushed", BODY, ""),
    ("Turn", TURNS, "Spend"),
    ("Pass", "Collider,", ""),
    ("Pass", "Gate,", ""),
    (r#"Interact("Talk")"#, "", ""),
    (r#"Pressed("confirm")"#, "", ""),
    (r#"Released("confirm")"#, "", ""),
    (r#"Pushed("confirm")"#, "", ""),
    (r#"Held("confirm")"#, "", ""),
    (r#"Repeated("confirm")"#, "", ""),
    ("Clicked", "Glyph,", ""),
    (r##"Clicked("#unit")"##, "Glyph,", ""),
    ("After(99)", "", ""),
    (r#"Every("1 / 60.0")"#, "", ""),
    (r#"Committed("button")"#, "", ""),
    (r#"ValueChanged("button")"#, "", ""),
    (r#"Cancelled("button")"#, "", ""),
    (r##"Changed("#player.hp")"##, "", r##"Add("#player.hp")"##),
    (
        r##"Becomes("self.hp % 2 and count(#unit)")"##,
        "",
        r#"Add("self.hp")"#,
    ),
    (r#"Signal("ping")"#, "", r#"Signal("ping", "self")"#),
    (
        "ClipEnded",
        CLIP,
        r#"Branch(Chance(0.5), Play("self", "idle"))"#,
    ),
    (
        "TweenEnded",
        "",
        r#"Tween("self", (of: Opacity, to: 1, seconds: 0))"#,
    ),
    ("RouteEnded", "", r#"Route("self", [Face(Up)])"#),
    (
        r#"Despawned("hero")"#,
        "",
        r#"Spawn(prefab: "spark", lifetime: 0)"#,
    ),
];

const CONDITIONS: &[(&str, &str)] = &[
    (r##"Is("#player.hp")"##, ""),
    (r##"Equal("#unit.hp", Count("#unit"))"##, ""),
    (r#"Less("self.hp", Between(1, 9))"#, ""),
    (r##"More("len(#unit)", 1)"##, ""),
    (r##"AtLeast("distance(self, nearest(#unit))", 1)"##, WALKER),
    (
        r##"AtMost("len(within(#unit, 40) + actors_at(self))", 1)"##,
        WALKER,
    ),
    (r##"Exists("#unit")"##, ""),
    (r##"Tagged("#player", "unit")"##, ""),
    (r##"Touching("#unit")"##, BODY),
    (r##"Touching("#unit")"##, WALKER),
    (r##"Near("#player", 64)"##, ""),
    (r##"Near("#unit", 8)"##, WALKER),
    (r##"Sees("#player", 160)"##, ""),
    (r##"Sees("#unit")"##, WALKER),
    ("OnGround", PLATFORMER),
    ("Falling", PLATFORMER),
    ("Climbing", PLATFORMER),
    ("RouteFailed", WALKER),
    ("HasTurn", TURNS),
    ("Chance(0.5)", ""),
    ("Saved(1)", ""),
    (r##"Not("count(#unit)")"##, ""),
    (r##"All(["#unit", "#player"])"##, ""),
    (r##"Any(["not #unit", "#player"])"##, ""),
];

/// One use of these takes a whole menu, map or scene, so no crowd has them. `genres` measures levels.
const FOR_ONE_ACTOR: [&str; 5] = ["Ask", "Generate", "Scatter", "PushScene", "PopScene"];

const COMMANDS: &[(&str, &str)] = &[
    (r#"Say("Hello, {self.hp}")"#, ""),
    (r#"Choose("Well?", {"Yes": []})"#, ""),
    (r##"Pick("#player")"##, ""),
    (r#"Float("-1")"#, ""),
    (r#"Log("Hello")"#, ""),
    (r##"Set("n", Count("#unit"))"##, ""),
    (r##"Add("#player.hp")"##, ""),
    (r#"Subtract("self.hp")"#, ""),
    (r##"Let("all", "#unit")"##, ""),
    (r#"Branch("self.hp", Stop)"#, ""),
    ("Repeat(3, Continue)", ""),
    (r##"ForEach("it", "#unit", Break)"##, ""),
    ("While(true, Break)", ""),
    ("Repeat(1, Break)", ""),
    (r#"Call("nothing")"#, ""),
    ("Return", ""),
    (r##"WaitUntil("not #unit")"##, ""),
    ("Wait(1)", ""),
    (r#"Signal("ping", "hero")"#, ""),
    (
        r##"Spawn(prefab: "spark", towards: "#player", lifetime: 0)"##,
        "",
    ),
    (r#"Spawn(prefab: "spark", as: "it"), Despawn("it")"#, ""),
    (r##"Enable("#player")"##, ""),
    (r##"Disable, Enable, Set("n", "nearest(#unit).hp")"##, ""),
    (r##"Tag("self", "marked"), Set("n", "count(#marked)")"##, ""),
    (
        r##"Untag("self", "unit"), Tag("self", "unit"), Set("n", "count(#unit)")"##,
        "",
    ),
    (r#"Edit("self", Motion(speed: "self.hp"))"#, ""),
    (r#"SetTile("self", '.')"#, ""),
    (
        r##"Teleport("self", "at(self.x, self.y + random(-0.5, 0.5))"), Set("n", "nearest(#unit).hp")"##,
        "",
    ),
    (r##"Push("self", 1, "#player")"##, ""),
    (r#"Route("self", [Face(Up)])"#, ""),
    ("Jump", PLATFORMER),
    ("SetVelocity(y: 20)", PLATFORMER),
    (r#"Tween("self", (of: Opacity, to: 1, seconds: 1))"#, ""),
    (r#"Play("self", "idle")"#, CLIP),
    ("Walk(Up)", TURNS),
    ("Spend", TURNS),
    ("Burst((count: 1))", ""),
    ("Flash", "Glyph,"),
    ("Squash", "Glyph,"),
    ("HitStop(1)", ""),
    ("Shake", ""),
    (r#"Toast("Hello")"#, ""),
    (r#"Sound("a.wav")"#, ""),
    (r#"Music("a.wav")"#, ""),
    ("StopMusic", ""),
    ("Lock, Wait(1)", ""),
    ("Unlock", ""),
    (r##"Pan("#player")"##, ""),
    (r#"Open("button")"#, ""),
    (r#"Close("button")"#, ""),
    ("Step", ""),
    ("Pause, Resume", ""),
    (r#"GoTo("main")"#, ""),
    ("NewGame(\"main\")", ""),
    ("Save(1)", ""),
    ("Load(1)", ""),
    ("Checkpoint", ""),
    ("Undo", ""),
    ("Restart", ""),
    ("Quit", ""),
];

/// Units two tiles apart on a square map, each row of them on a floor.
fn game_of(count: usize, components: &str, rules: &str) -> Result<Harness, Box<dyn Error>> {
    let side = (count as f64).sqrt().ceil() as usize;
    let floor = if components == PLATFORMER { "#" } else { "." }.repeat(2 * side);
    let row = |index: usize| {
        let units = count.saturating_sub(index * side).min(side);
        format!(
            "\"{}{}\", \"{floor}\",",
            "u.".repeat(units),
            "..".repeat(side - units)
        )
    };
    let scene = format!(
        r#"Scene(maps: [(legend: {{'.': (), '#': (collision: Solid), 'u': (prefab: "unit", on: '.')}}, rows: [{}])],
        actors: [(id: "hero", tile: (1, 0), variables: {{"hp": 1}}, components: [Character])],
        ui: [(id: "button", components: [Button]), (components: [Layout(place: Bottom, height: Cells(2)), MessageLog])])"#,
        (0..side).map(row).collect::<String>()
    );
    let unit = format!(
        r#"Prefab(tags: ["unit"], variables: {{"hp": 1}}, components: [{components}], rules: [{rules}])"#
    );
    let mut game = timed_game(vec![
        ("game.ron", r#"Game(scripts: {"nothing": []})"#.into()),
        ("main.scene.ron", scene.into()),
        ("unit.prefab.ron", unit.into()),
        (
            "spark.prefab.ron",
            r#"Prefab(tags: ["spark"], rules: [(when: Start, do: Add("n"))])"#.into(),
        ),
        (
            "a.wav",
            include_bytes!("../../assets/sounds/click.wav").into(),
        ),
    ])?;
    let input = "tap confirm\nclick 70 20\n".repeat(ROUNDS * TURN);
    let script = glyphstage::replay::Script::parse("input", &input, game.world().resource())?;
    game.world_mut().spawn(script);
    Ok(game)
}

/// For each count, the milliseconds of the rules and of the whole tick. A sample is the mean of one
/// round of the input.
fn measure(components: &str, rules: &str) -> Result<[[f64; 2]; 2], Box<dyn Error>> {
    let mut games = [
        game_of(COUNTS[0], components, rules)?,
        game_of(COUNTS[1], components, rules)?,
    ];
    let mut samples = [(); 2].map(|()| [Vec::new(), Vec::new()]);
    for _ in 0..ROUNDS {
        for (game, [own, whole]) in games.iter_mut().zip(&mut samples) {
            // The first ticks of a turn find the caches full of the other game.
            game.step(TURN as u64);
            let mut rules = 0.0;
            whole.push(
                time(|| (0..TURN).for_each(|_| rules += rule_time(game.step(1)))) / TURN as f64,
            );
            own.push(rules / TURN as f64);
        }
    }
    for game in &games {
        let faults = game.world().resource::<glyphstage::core::Faults>().all();
        assert!(faults.is_empty(), "{rules}: {faults:?}");
    }
    Ok(samples.map(|it| it.map(median)))
}

fn assert_all_are_measured<T: 'static>(game: &Harness, rules: &str) {
    let is_in_word = |c: char| c.is_alphanumeric();
    for signature in game.world().resource::<Words<T>>().signatures() {
        let name = signature.split('(').next().unwrap_or_default();
        assert!(
            FOR_ONE_ACTOR.contains(&name) || rules.split(|c| !is_in_word(c)).any(|it| it == name),
            "{name} is not measured"
        );
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let every_tick = |rest: String| format!("(when: Tick, retrigger: Restart, {rest}),");
    let triggers = TRIGGERS.iter().map(|&(word, components, cause)| {
        let cause = if cause.is_empty() {
            String::new()
        } else {
            every_tick(format!("do: [{cause}]"))
        };
        (
            word,
            components,
            format!(r#"(when: {word}, if: "self.hp > -9", do: Add("fired")), {cause}"#),
        )
    });
    let conditions = CONDITIONS
        .iter()
        .map(|&(word, it)| (word, it, every_tick(format!(r#"if: {word}, do: Add("n")"#))));
    let commands = COMMANDS
        .iter()
        .map(|&(word, it)| (word, it, every_tick(format!("do: [{word}]"))));
    let cases: Vec<_> = triggers.chain(conditions).chain(commands).collect();
    let (all, empty) = (
        cases.iter().map(|it| &*it.2).collect::<String>(),
        Harness::from_scene("Scene()")?,
    );
    assert_all_are_measured::<Statement>(&empty, &all);
    assert_all_are_measured::<Arc<dyn RuleCondition>>(&empty, &all);

    println!(
        "\n| Word | Rules, 300 | Rules, 3,000 | Times | Tick, 300 | Tick, 3,000 | Times |\n|---|---|---|---|---|---|---|"
    );
    for (word, components, rules) in cases.iter().filter(|it| is_wanted(it.0)) {
        let [[few, few_whole], [many, many_whole]] = measure(components, rules)?;
        println!(
            "| {word} | {few:.3} | {many:.3} | {:.1} | {few_whole:.3} | {many_whole:.3} | {:.1} |",
            many / few,
            many_whole / few_whole
        );
    }
    Ok(())
}
