//! The manual, against the product.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use bevy::prelude::*;
use bevy::reflect::serde::TypedReflectDeserializer;
use bevy::reflect::{TypeInfo, TypeRegistration};
use glyphstage::prelude::*;
use ron::extensions::Extensions;
use serde::de::DeserializeSeed;

use crate::support::{assert_on_screen, empty_game, png, scene_of};

pub(crate) type Files = BTreeMap<String, Vec<u8>>;

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

pub(crate) fn pages() -> BTreeMap<PathBuf, String> {
    let docs = ["docs", "docs/guides", "docs/reference"]
        .into_iter()
        .flat_map(|folder| root().join(folder).read_dir().unwrap())
        .map(|it| it.unwrap().path());
    let others = ["README.md", "CHANGELOG.md", "examples/README.md"].map(|it| root().join(it));
    let paths = docs
        .filter(|it| it.extension().is_some_and(|it| it == "md"))
        .chain(others);
    paths
        .map(|path| (path.clone(), fs::read_to_string(path).unwrap()))
        .collect()
}

/// Each sample with its file's name, which a first comment may give.
pub(crate) fn samples(page: &str) -> impl Iterator<Item = (String, Vec<u8>)> {
    page.split("```ron\n").skip(1).map(|rest| {
        let sample = rest.split("```").next().unwrap();
        let name = match sample.lines().next().unwrap() {
            line if line.starts_with("// ") => &line[3..],
            line if line.starts_with("Game(") => "game.ron",
            line if line.starts_with("Prefab(") => "sample.prefab.ron",
            _ => "main.scene.ron",
        };
        (name.to_owned(), sample.into())
    })
}

/// What the samples mention and do not show.
pub(crate) fn props() -> Files {
    let island = format!(
        r#"<map version="1.10" orientation="orthogonal" width="40" height="30" tilewidth="16" tileheight="16">
        <layer id="1" name="Ground" width="40" height="30"><data encoding="csv">{}</data></layer><objectgroup name="Cliffs"><object width="8" height="8"/></objectgroup></map>"#,
        vec!["0"; 1200].join(",")
    );
    let level = format!(
        r#"{{"defs": {{"layers": [{{"identifier": "Walls"}}]}}, "levels": [{{"identifier": "Level_0", "pxWid": 128, "pxHei": 128, "layerInstances": [
        {{"__identifier": "Collisions", "__type": "IntGrid", "__cWid": 8, "__cHei": 8, "__gridSize": 16, "layerDefUid": 0, "intGridCsv": {:?}}}]}}]}}"#,
        [[0; 32], [1; 32]].concat()
    );
    let texts = [
        ("game.ron", "Game()"),
        ("main.scene.ron", "Scene()"),
        ("room.scene.ron", "Scene()"),
        ("arrow.prefab.ron", "Prefab()"),
        ("maps/island.tmx", &island),
        ("maps/harbour.tmx", &island),
        (
            "maps/isles.world",
            r#"{"maps": [{"fileName": "harbour.tmx"}]}"#,
        ),
        ("world.ldtk", &level),
    ];
    let texts = texts.map(|(name, text)| (name.to_owned(), text.into()));
    let images = ["hero.png", "items.png", "ui.png"].map(|name| (name.to_owned(), png(64, 64)));
    texts
        .into_iter()
        .chain(images)
        .chain([("hero.aseprite".to_owned(), crate::imports::aseprite::file())])
        .collect()
}

fn start(files: &Files) -> Result<Harness, glyphstage::scene::Report> {
    Harness::new(&GameFiles::from_memory(files.clone()).into(), ())
}

#[test]
fn every_ron_sample_loads_after_those_before_it_on_its_page() {
    let mut count = 0;
    for (path, page) in pages() {
        let mut files = props();
        for (name, sample) in samples(&page) {
            files.insert(name, sample);
            let game = start(&files);
            game.unwrap_or_else(|report| panic!("{}: {report}", path.display()))
                .step(2);
            count += 1;
        }
    }
    assert!(count > 20);
}

#[test]
fn the_tutorials_game_is_won_by_its_script() {
    let page = &pages()[&root().join("docs/guides/first-game.md")];
    let script = page
        .split('`')
        .find(|it| it.starts_with("hold move"))
        .unwrap();
    let mut game = start(&samples(page).collect()).unwrap();
    assert_eq!(scene_of(game.play(script).unwrap().step(60)), "outside");
    assert_on_screen(&mut game, "You are out of the cellar.");
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let pages = pages();
    for (path, page) in &pages {
        let prose: String = page.split("```").step_by(2).collect();
        let links = prose
            .split("](")
            .skip(1)
            .filter_map(|it| it.split(')').next());
        for link in links.filter(|it| !it.starts_with("https:")) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() {
                path.clone()
            } else {
                path.with_file_name(file)
            };
            assert!(target.exists(), "{}: {link}", path.display());
            let slug = |line: &str| {
                let heading = line.trim_start_matches('#').trim().to_lowercase();
                heading.replace(' ', "-").replace(['`', '.', ','], "")
            };
            let has_it = || {
                fs::read_to_string(&target)
                    .unwrap()
                    .lines()
                    .any(|it| it.starts_with('#') && slug(it) == anchor)
            };
            assert!(anchor.is_empty() || has_it(), "{}: {link}", path.display());
        }
    }
}

/// Fields that the kit keeps for itself.
const BOOKKEEPING: &str = "Patrol.next Scroll.velocity Scroll.is_implicit Slider.dragged_from
    SpriteAnimation.heading SpriteAnimation.progress SpriteAnimation.time
    MenuList.widest MenuList.revealed MenuList.is_popup HoldButton.pointers HoldButton.has_key";

fn is_an_authors(registration: &TypeRegistration) -> bool {
    registration
        .type_info()
        .type_path()
        .starts_with("glyphstage_")
        && registration.contains::<ReflectComponent>()
        && registration.contains::<ReflectDefault>()
        && !registration.contains::<ReflectResource>()
}

#[test]
fn every_component_of_the_kit_is_in_it_with_all_its_fields() {
    let (pages, game) = (pages(), empty_game());
    let registry = game.world().resource::<AppTypeRegistry>().read();
    let mut lacking = Vec::new();
    for registration in registry.iter().filter(|it| is_an_authors(it)) {
        let name = registration.type_info().type_path_table().short_path();
        let names_it = |page: &&String| {
            ["`", "("]
                .iter()
                .any(|end| page.contains(&format!("`{name}{end}")))
        };
        let text: String = pages.values().filter(names_it).cloned().collect();
        let fields = match registration.type_info() {
            TypeInfo::Struct(fields) => fields.field_names(),
            _ => &[],
        };
        let is_absent = |word: &&&str| {
            !text.contains(&format!("`{word}`")) && !text.contains(&format!("{word}: "))
        };
        lacking.extend(text.is_empty().then(|| name.to_owned()));
        lacking.extend(
            fields
                .iter()
                .filter(is_absent)
                .map(|field| format!("{name}.{field}")),
        );
    }
    lacking.retain(|field| !BOOKKEEPING.split_whitespace().any(|it| it == field));
    assert_eq!(lacking, [""; 0]);
}

#[test]
fn the_defaults_in_its_tables_are_the_types_own() {
    let (pages, game) = (pages(), empty_game());
    let registry = game.world().resource::<AppTypeRegistry>().read();
    let options = ron::Options::default()
        .with_default_extension(Extensions::IMPLICIT_SOME | Extensions::UNWRAP_VARIANT_NEWTYPES);
    let tables = pages.values().flat_map(|page| page.split("\n\n"));
    let rows = tables
        .filter(|it| it.contains(", with its defaults |"))
        .flat_map(str::lines);
    let spans = rows.flat_map(|row| {
        row.split(" | ")
            .next()
            .unwrap()
            .split('`')
            .skip(1)
            .step_by(2)
    });
    let mut count = 0;
    for span in spans.filter(|it| it.contains(": ")) {
        let (name, _) = span.split_once('(').unwrap();
        let mut kinds = registry.iter().filter(|it| is_an_authors(it));
        let kind = kinds
            .find(|it| it.type_info().type_path_table().short_path() == name)
            .unwrap();
        let mut text =
            ron::Deserializer::from_str_with_options(&span[name.len()..], &options).unwrap();
        let written = TypedReflectDeserializer::new(kind, &registry).deserialize(&mut text);
        let [actual, mut stated] =
            [(); 2].map(|()| kind.data::<ReflectDefault>().unwrap().default());
        stated.apply(&*written.unwrap_or_else(|error| panic!("{span}: {error}")));
        assert_eq!(format!("{stated:?}"), format!("{actual:?}"));
        count += 1;
    }
    assert!(count > 25);
}
