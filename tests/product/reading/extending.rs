//! A game adds a scene section, an importer and a rule command, through the API that the kit uses.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use bevy::prelude::*;
use glyphstage::prelude::*;
use glyphstage::scene::Game;
use glyphstage::schema::{
    ActorDef, Arguments, Import, Reader, RuleCommand, RuleContext, RuleResult, SchemaApp,
    SectionOrder, Span, SyntaxNode, Target, WordApp, ensure,
};

use crate::support::{assert_near, folder_of, save_and_load, signal, with_defaults};

#[derive(Component, Clone, Debug, PartialEq)]
struct Wind(Vec2);

/// `weather: (wind: (60, 0), blows: "leaf")`
fn read_weather(reader: &mut Reader, node: &SyntaxNode) {
    reader.record(node, "Weather", &["wind", "blows"]);
    let wind = reader.position(node.get("wind")).unwrap_or_default();
    if let Some(field) = node.get("blows")
        && let Some(id) = reader.value::<String>(field)
    {
        reader.require_actor(field.span, &id);
    }
    let mut actor = ActorDef::of_kind("weather");
    actor.insert(Wind(wind));
    reader.scene.actors.push(actor);
}

fn blow(
    wind: Single<&Wind>,
    roster: Res<Roster>,
    time: Res<Time>,
    mut actors: Query<&mut Transform>,
) {
    if let Some(mut leaf) = roster
        .find("leaf")
        .and_then(|leaf| actors.get_mut(leaf).ok())
    {
        leaf.translation += (wind.0 * time.delta_secs()).extend(0.0);
    }
}

/// Each line of a `.cast` file is an ID and an x.
fn import_cast(reader: &mut Reader, file: &Import) -> u64 {
    let (text, mut offset) = (reader.game.sources[file.file].text().clone(), 0);
    for line in text.split_inclusive('\n') {
        let span = Span::new(file.file, offset..offset + line.len());
        offset += line.len();
        let parts = line
            .split_once(' ')
            .and_then(|(id, x)| Some((id, x.trim().parse().ok()?)));
        if let Some((id, x)) = reader.accept(span, parts.ok_or("expected an ID and a number")) {
            let mut actor = ActorDef::default();
            actor.id = Some(id.to_owned());
            actor.transform.translation.x = x;
            reader.scene.ids.insert(id.to_owned());
            reader.scene.actors.push(actor);
        }
    }
    BuildHasherDefault::<DefaultHasher>::default().hash_one(&text)
}

/// Waits until an actor has been carried past an x.
#[derive(Debug)]
struct AwaitPast(Target, f32);

impl AwaitPast {
    fn read(arguments: &mut Arguments) -> Option<Self> {
        let who = arguments.who();
        let x = arguments.checked("x", |&x: &f32, _| {
            ensure(x > 0.0, "the wind blows only to the right")
        });
        Some(Self(who, x?))
    }
}

impl RuleCommand for AwaitPast {
    fn run(&self, context: &mut RuleContext) -> RuleResult {
        context.wait_until_done(&[]);
        Ok(())
    }

    fn is_done(&self, context: &mut RuleContext) -> RuleResult<bool> {
        Ok(context
            .nearest(&self.0)?
            .is_none_or(|(_, at)| at.x > self.1))
    }

    fn cancel(&self, context: &mut RuleContext) {
        context
            .world()
            .resource_mut::<Variables>()
            .add("cancelled", 1);
    }
}

fn plugin(app: &mut App) {
    app.add_scene_section("weather", SectionOrder::Actors, read_weather)
        .add_importer("cast", ".cast", import_cast)
        .add_command_word("AwaitPast(who, x)", AwaitPast::read)
        .add_systems(Simulation, blow.in_set(Phase::Update));
}

const SCENE: &str = r#"Scene(
    cast: "autumn.cast",
    weather: (wind: (60, 0), blows: "leaf"),
    rules: [(when: Signal("go"), retrigger: Restart, do: [AwaitPast("leaf", 40.5), Add("arrived")])],
)"#;

fn autumn(scene: &str, cast: &str) -> Result<Harness, glyphstage::scene::Report> {
    Harness::new(
        &with_defaults(&[("main.scene.ron", scene), ("autumn.cast", cast)]),
        plugin,
    )
}

#[test]
fn its_section_its_importer_and_its_waiting_command_work_together_and_across_a_load() {
    let mut game = autumn(SCENE, "leaf 10\ntree -5\n").unwrap();
    assert_near(game.position("tree"), (-5.0, 0.0));
    signal(signal(&mut game, "go"), "go");
    assert_eq!(game.variable("cancelled"), 1);
    save_and_load(game.step(10));
    while game.position("leaf").x < 39.9 {
        assert_eq!(game.step(1).variable("arrived"), 0);
    }
    assert_eq!(game.step(1).variable("arrived"), 1);
}

#[test]
fn its_parts_get_the_kits_errors_and_their_own() {
    let scene = SCENE
        .replace("wind:", "wnid:")
        .replace(r#""leaf", 40.5"#, r#"who: "laef", x: -1"#);
    let report = autumn(&scene, "leaf 10\ntree\n").err().unwrap();
    let described = report.problems().iter().map(|problem| {
        format!(
            "{} {:?} {}",
            problem.file,
            problem.place.unwrap(),
            problem.message()
        )
    });
    assert_eq!(
        described.collect::<Vec<_>>(),
        [
            "autumn.cast (2, 1) expected an ID and a number",
            "main.scene.ron (3, 15) unknown field `wnid`; did you mean `wind`?",
            "main.scene.ron (4, 75) there is no actor `laef`; did you mean `leaf`?",
            "main.scene.ron (4, 85) the wind blows only to the right",
        ]
    );
}

#[test]
fn its_importers_files_play_by_themselves_and_count_as_content() {
    let hash = |cast| {
        autumn(SCENE, cast)
            .unwrap()
            .world()
            .resource::<Game>()
            .content_hash()
    };
    assert_ne!(hash("leaf 1"), hash("leaf 2"));

    let folder = folder_of(&[("alone.cast", "leaf 3")]);
    let source = GameSource::open(folder.path().join("alone.cast")).unwrap();
    assert_near(
        Harness::new(&source, plugin).unwrap().position("leaf"),
        (3.0, 0.0),
    );
    assert!(
        Harness::new(&source, ())
            .err()
            .unwrap()
            .to_string()
            .contains("`.ldtk`, `.tmx`")
    );
}

#[test]
fn its_word_replaces_the_kits_whichever_is_added_first() {
    let mut app = App::new();
    app.add_command_word("Wait(who, x)", AwaitPast::read)
        .add_plugins(GlyphstagePlugins);
    let scene = "Scene(actors: [(rules: [(when: Start, do: Wait(x: -1))])])";
    let report = Game::load(&GameSource::from_scene(scene), app.world())
        .err()
        .unwrap();
    assert_eq!(
        report.problems()[0].cause,
        "the wind blows only to the right"
    );
}

#[test]
#[should_panic(expected = "must list only names")]
fn a_signature_that_no_argument_could_match_is_refused() {
    App::new().add_command_word("AwaitPast(who, x?)", AwaitPast::read);
}
