//! From an editor's files on a disk to the first frame, beside `bevy_ecs_tiled` and `bevy_ecs_ldtk`.

use std::alloc::System;
use std::fs;
use std::path::Path;

use bevy::prelude::*;
use bevy_ecs_ldtk::{LdtkPlugin, LdtkWorldBundle, LevelSelection};
use bevy_ecs_tiled::prelude::{TiledMap, TiledPlugin, TiledPluginConfig};
use bevy_ecs_tilemap::tiles::TileTextureIndex;
use glyphstage::core::RendererApp;
use glyphstage::prelude::*;
use glyphstage::scene::Game;
use glyphstage_benches::{is_wanted, median, no_gpu, time};
use serde_json::{Value as Json, json};
use stats_alloc::{INSTRUMENTED_SYSTEM, Region, StatsAlloc};

#[global_allocator]
static ALLOCATOR: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

/// The text of a file that is so many times the usual size.
type Workload = fn(u32) -> String;

const RUNS: usize = 5;
const LAYERS: u32 = 2;

/// One of 256 tiles, with no pattern.
fn tile_at(index: u32, layer: u32) -> u32 {
    (index * LAYERS + layer).wrapping_mul(2_654_435_761) >> 24
}

fn tiled_map(size: UVec2, objects: u32) -> String {
    let layer = |layer| {
        let tiles: Vec<_> = (0..size.element_product())
            .map(|index| (tile_at(index, layer) + 1).to_string())
            .collect();
        format!(
            r#"<layer id="{}" name="layer{layer}" width="{}" height="{}"><data encoding="csv">{}</data></layer>"#,
            layer + 1,
            size.x,
            size.y,
            tiles.join(",")
        )
    };
    let object = |id| {
        format!(
            r#"<object id="{id}" type="thing" gid="{}" x="{}" y="{}" width="16" height="16"><properties><property name="n" type="int" value="{id}"/></properties></object>"#,
            id % 256 + 1,
            id % 300 * 16,
            id / 300 * 16
        )
    };
    format!(
        r#"<map version="1.10" orientation="orthogonal" width="{}" height="{}" tilewidth="16" tileheight="16"><tileset firstgid="1" name="tiles" tilewidth="16" tileheight="16" tilecount="256" columns="16"><image source="tiles.png" width="256" height="256"/></tileset>{}<objectgroup id="9">{}</objectgroup></map>"#,
        size.x,
        size.y,
        (0..LAYERS).map(layer).collect::<String>(),
        (1..=objects).map(object).collect::<String>(),
    )
}

/// Adds the fields that only the peer requires: each name with that value.
fn with(mut object: Json, more: &[(&str, Json)]) -> Json {
    for (names, value) in more {
        for name in names.split(' ') {
            object[name] = value.clone();
        }
    }
    object
}

fn ldtk_project(size: UVec2, levels: u32) -> String {
    let layer = |layer: u32| {
        let tile = |index| {
            let tile = tile_at(index, layer);
            json!({"px": [index % size.x * 16, index / size.x * 16], "src": [tile % 16 * 16, tile / 16 * 16], "f": 0, "t": tile, "d": [index], "a": 1})
        };
        let tiles: Vec<_> = (0..size.element_product()).map(tile).collect();
        let own = json!({"__identifier": format!("Layer{layer}"), "__type": "Tiles", "__cWid": size.x, "__cHei": size.y, "__gridSize": 16, "__opacity": 1,
            "__tilesetDefUid": 7, "__tilesetRelPath": "tiles.png", "layerDefUid": layer, "visible": true, "iid": layer.to_string(), "gridTiles": tiles});
        with(
            own,
            &[
                (
                    "__pxTotalOffsetX __pxTotalOffsetY pxOffsetX pxOffsetY levelId seed",
                    json!(0),
                ),
                (
                    "autoLayerTiles entityInstances intGridCsv optionalRules",
                    json!([]),
                ),
            ],
        )
    };
    let level = |number: u32| {
        let own = json!({"identifier": format!("Level_{number}"), "iid": format!("level-{number}"), "uid": number, "worldX": number * size.x * 16, "pxWid": size.x * 16, "pxHei": size.y * 16,
            "layerInstances": (0..LAYERS).map(layer).collect::<Vec<_>>(), "useAutoIdentifier": true});
        with(
            own,
            &[
                ("worldY worldDepth bgPivotX bgPivotY", json!(0)),
                ("__bgColor __smartColor bgColor", json!("#000000")),
                ("__neighbours fieldInstances", json!([])),
            ],
        )
    };
    let definition = |layer: u32| {
        let own = json!({"uid": layer, "identifier": format!("Layer{layer}"), "__type": "Tiles", "type": "Tiles", "gridSize": 16, "tilesetDefUid": 7, "displayOpacity": 1, "inactiveOpacity": 1});
        with(
            own,
            &[
                (
                    "guideGridHei guideGridWid parallaxFactorX parallaxFactorY pxOffsetX pxOffsetY tilePivotX tilePivotY",
                    json!(0),
                ),
                (
                    "canSelectWhenInactive hideFieldsWhenInactive hideInList parallaxScaling renderInWorldView useAsyncRender",
                    json!(false),
                ),
                ("uiColor", json!("#000000")),
                (
                    "autoRuleGroups excludedTags intGridValues intGridValuesGroups requiredTags uiFilterTags",
                    json!([]),
                ),
            ],
        )
    };
    let tileset = json!({"uid": 7, "identifier": "Tiles", "relPath": "tiles.png", "tileGridSize": 16, "__cWid": 16, "__cHei": 16, "pxWid": 256, "pxHei": 256, "padding": 0, "spacing": 0});
    let definitions = json!({"layers": (0..LAYERS).map(definition).collect::<Vec<_>>(), "tilesets": [with(tileset, &[("customData enumTags savedSelections tags", json!([]))])]});
    let own = json!({"jsonVersion": "1.5.3", "worldLayout": "Free", "identifierStyle": "Capitalize", "imageExportMode": "None", "levels": (0..levels).map(level).collect::<Vec<_>>(),
        "defs": with(definitions, &[("entities enums externalEnums levelFields", json!([]))])});
    with(own, &[
        ("appBuildId backupLimit defaultEntityHeight defaultEntityWidth defaultGridSize defaultPivotX defaultPivotY nextUid", json!(0)),
        ("backupOnSave exportLevelBg exportTiled externalLevels minifyJson simplifiedExport", json!(false)),
        ("bgColor defaultLevelBgColor", json!("#000000")),
        ("dummyWorldIid iid levelNamePattern", json!("")),
        ("customCommands flags toc worlds", json!([])),
    ]).to_string()
}

fn warmed_up(mut app: App) -> App {
    app.finish();
    app.cleanup();
    app.update();
    app
}

/// The milliseconds until the first frame has been drawn, and the megabytes that are then held.
fn ours(file: &Path) -> Result<[f64; 2]> {
    let mut app = no_gpu::app(uvec2(1080, 576))?;
    app.add_plugins(GlyphstagePlugins);
    app.install_renderer("window")?;
    let (mut app, source) = (warmed_up(app), GameSource::open(file)?);
    let region = Region::new(ALLOCATOR);
    let taken = time(|| {
        Game::load(&source, app.world())
            .expect("the file has no faults")
            .start(app.world_mut());
        app.update();
    });
    let (change, world) = (region.change(), app.world_mut());
    assert_eq!(
        world.query::<&TileGrid>().iter(world).count(),
        LAYERS as usize
    );
    Ok([
        taken,
        (change.bytes_allocated - change.bytes_deallocated) as f64 / 1e6,
    ])
}

/// The milliseconds until the frame in which a peer has all the tiles has been drawn.
fn peers(file: &Path, tiles: usize) -> Result<f64> {
    let mut app = no_gpu::app(uvec2(1080, 576))?;
    let is_tiled = file.extension().is_some_and(|suffix| suffix == "tmx");
    if is_tiled {
        app.add_plugins(TiledPlugin(TiledPluginConfig {
            tiled_types_export_file: None,
            ..default()
        }));
    } else {
        app.add_plugins(LdtkPlugin)
            .insert_resource(LevelSelection::index(0));
    }
    app.world_mut().spawn(Camera2d);
    let mut app = warmed_up(app);
    let (server, path) = (
        app.world().resource::<AssetServer>().clone(),
        file.to_owned(),
    );
    let mut spawned = app.world_mut().query::<&TileTextureIndex>();
    Ok(time(|| {
        if is_tiled {
            app.world_mut().spawn(TiledMap(server.load(path)));
        } else {
            app.world_mut().spawn(LdtkWorldBundle {
                ldtk_handle: server.load(path).into(),
                ..default()
            });
        }
        assert!((0..20_000).any(|_| {
            app.update();
            spawned.iter(app.world()).len() >= tiles
        }));
    }))
}

fn main() -> Result {
    let folder = tempfile::tempdir()?;
    image::RgbImage::from_fn(256, 256, |x, y| [x as u8, y as u8, 0].into())
        .save(folder.path().join("tiles.png"))?;
    let write = |name: &str, text: String| {
        fs::write(folder.path().join(name), text).map(|()| folder.path().join(name))
    };

    // The LDtk level is smaller, since its peer's time grows with the square of the tiles.
    let [map, level] = [400, 200].map(UVec2::splat);
    for (name, side, text) in [
        ("large.tmx", map, tiled_map(map, 0)),
        ("large.ldtk", level, ldtk_project(level, 1)),
    ]
    .into_iter()
    .filter(|(name, ..)| is_wanted(name))
    {
        let file = write(name, text)?;
        let runs = (0..RUNS)
            .map(|_| {
                Ok([
                    ours(&file)?[0],
                    peers(&file, (side.element_product() * LAYERS) as usize)?,
                ])
            })
            .collect::<Result<Vec<_>>>()?;
        let [own, peer] = [0, 1].map(|index| median(runs.iter().map(|run| run[index]).collect()));
        println!(
            "{name}: {own:.1} ms, and the peer {peer:.1} ms ({:.1}×)",
            peer / own
        );
    }
    let cases: [(&str, Workload); 4] = [
        ("tiles.tmx", |factor| tiled_map(uvec2(500, 200 * factor), 0)),
        ("objects.tmx", |factor| {
            tiled_map(uvec2(16, 16), 2000 * factor)
        }),
        ("tiles.ldtk", |factor| {
            ldtk_project(uvec2(200, 80 * factor), 1)
        }),
        ("levels.ldtk", |factor| {
            ldtk_project(uvec2(24, 16), 30 * factor)
        }),
    ];
    for (name, make) in cases.into_iter().filter(|(name, _)| is_wanted(name)) {
        let files = [
            write(name, make(1))?,
            write(&format!("ten_{name}"), make(10))?,
        ];
        let runs = (0..RUNS)
            .map(|_| Ok([ours(&files[0])?, ours(&files[1])?].concat()))
            .collect::<Result<Vec<_>>>()?;
        let [time, memory, ten_time, ten_memory] =
            [0, 1, 2, 3].map(|index| median(runs.iter().map(|run| run[index]).collect()));
        println!(
            "{name}: {time:.1} to {ten_time:.1} ms ({:.1}×), {memory:.1} to {ten_memory:.1} MB ({:.1}×)",
            ten_time / time,
            ten_memory / memory
        );
    }
    Ok(())
}
