//! The parts of LDtk's JSON that a game needs. Positions are its pixels, with y down.

use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

/// A text, with the address at which it is written. That gives its place in its file.
pub(super) struct Located {
    pub(super) text: String,
    pub(super) address: usize,
}

impl<'de> Deserialize<'de> for Located {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let raw = <&RawValue>::deserialize(deserializer)?.get();
        let text =
            serde_json::from_str(raw).map_err(|_| serde::de::Error::custom("expected a string"))?;
        Ok(Self {
            text,
            address: raw.as_ptr().addr(),
        })
    }
}

fn one() -> f32 {
    1.0
}

fn yes() -> bool {
    true
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Root {
    pub(super) defs: Definitions,
    pub(super) world_layout: Option<String>,
    #[serde(default)]
    pub(super) levels: Vec<Level>,
    #[serde(default)]
    pub(super) worlds: Vec<World>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct World {
    pub(super) identifier: String,
    #[serde(rename = "worldLayout")]
    pub(super) layout: Option<String>,
    pub(super) levels: Vec<Level>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Definitions {
    pub(super) layers: Vec<LayerDefinition>,
    pub(super) entities: Vec<EntityDefinition>,
    pub(super) tilesets: Vec<Tileset>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct LayerDefinition {
    pub(super) uid: i64,
    pub(super) identifier: String,
    pub(super) int_grid_values: Vec<GridValue>,
    pub(super) int_grid_values_groups: Vec<ValueGroup>,
    pub(super) parallax_factor_x: f32,
    pub(super) parallax_factor_y: f32,
    pub(super) parallax_scaling: bool,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct GridValue {
    pub(super) value: u32,
    pub(super) identifier: Option<String>,
    pub(super) color: String,
    pub(super) group_uid: i64,
}

#[derive(Deserialize)]
pub(super) struct ValueGroup {
    pub(super) uid: i64,
    pub(super) identifier: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct EntityDefinition {
    pub(super) uid: i64,
    pub(super) identifier: String,
    pub(super) tags: Vec<String>,
    pub(super) tile_render_mode: RenderMode,
    /// Top, right, bottom and left.
    pub(super) nine_slice_borders: Vec<u16>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
pub(super) enum RenderMode {
    #[default]
    FitInside,
    Stretch,
    Cover,
    Repeat,
    #[serde(alias = "Crop")]
    FullSizeCropped,
    FullSizeUncropped,
    NineSlice,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Tileset {
    pub(super) uid: i64,
    /// There is none for the editor's own icons.
    pub(super) rel_path: Option<Located>,
    pub(super) tile_grid_size: u16,
    #[serde(default)]
    pub(super) enum_tags: Vec<EnumTag>,
    #[serde(default)]
    pub(super) custom_data: Vec<CustomData>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct EnumTag {
    pub(super) enum_value_id: String,
    pub(super) tile_ids: std::collections::BTreeSet<u32>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct CustomData {
    pub(super) tile_id: u32,
    pub(super) data: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Level {
    pub(super) identifier: Located,
    pub(super) iid: Option<String>,
    #[serde(default)]
    pub(super) world_x: i32,
    #[serde(default)]
    pub(super) world_y: i32,
    #[serde(default)]
    pub(super) world_depth: i32,
    pub(super) px_wid: u32,
    pub(super) px_hei: u32,
    #[serde(rename = "__bgColor")]
    pub(super) background: Option<String>,
    pub(super) bg_rel_path: Option<Located>,
    /// How the background image fits.
    pub(super) bg_pos: Option<String>,
    #[serde(rename = "__bgPos")]
    pub(super) image_placement: Option<ImagePlacement>,
    pub(super) external_rel_path: Option<Located>,
    #[serde(default)]
    pub(super) field_instances: Vec<Field>,
    /// From the top down. There are none where the level has a file of its own.
    pub(super) layer_instances: Option<Vec<Layer>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct ImagePlacement {
    pub(super) top_left_px: [f32; 2],
    pub(super) scale: [f32; 2],
    /// Left, top, width and height.
    pub(super) crop_rect: [f32; 4],
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Layer {
    #[serde(rename = "__identifier")]
    pub(super) identifier: Located,
    #[serde(rename = "__type")]
    pub(super) kind: String,
    #[serde(rename = "__cWid")]
    pub(super) columns: u32,
    #[serde(rename = "__cHei")]
    pub(super) rows: u32,
    #[serde(rename = "__gridSize")]
    pub(super) grid_size: std::num::NonZeroU16,
    #[serde(rename = "__opacity", default = "one")]
    pub(super) opacity: f32,
    #[serde(rename = "__pxTotalOffsetX", default)]
    pub(super) offset_x: i32,
    #[serde(rename = "__pxTotalOffsetY", default)]
    pub(super) offset_y: i32,
    #[serde(rename = "__tilesetDefUid")]
    pub(super) tileset: Option<i64>,
    #[serde(rename = "layerDefUid")]
    pub(super) definition: i64,
    #[serde(default = "yes")]
    pub(super) visible: bool,
    #[serde(default)]
    pub(super) int_grid_csv: Vec<u32>,
    #[serde(default)]
    pub(super) auto_layer_tiles: Vec<Tile>,
    #[serde(default)]
    pub(super) grid_tiles: Vec<Tile>,
    #[serde(default)]
    pub(super) entity_instances: Vec<EntityInstance>,
}

#[derive(Deserialize)]
pub(super) struct Tile {
    pub(super) px: [i32; 2],
    pub(super) src: [u16; 2],
    /// 1 mirrors it left to right, and 2 top to bottom.
    #[serde(default, rename = "f")]
    pub(super) flips: u8,
    #[serde(default, rename = "t")]
    pub(super) id: u32,
    #[serde(default = "one", rename = "a")]
    pub(super) opacity: f32,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct EntityInstance {
    #[serde(rename = "__identifier")]
    pub(super) identifier: Located,
    #[serde(rename = "__pivot")]
    pub(super) pivot: [f32; 2],
    #[serde(rename = "__tags", default)]
    pub(super) tags: Vec<String>,
    #[serde(rename = "__tile")]
    pub(super) tile: Option<TileRect>,
    #[serde(rename = "__smartColor")]
    pub(super) color: Option<String>,
    pub(super) iid: String,
    #[serde(rename = "defUid")]
    pub(super) definition: i64,
    /// Where its pivot is.
    pub(super) px: [i32; 2],
    pub(super) width: u16,
    pub(super) height: u16,
    #[serde(default)]
    pub(super) field_instances: Vec<Field>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct TileRect {
    pub(super) tileset_uid: i64,
    pub(super) x: u16,
    pub(super) y: u16,
    pub(super) w: u16,
    pub(super) h: u16,
}

#[derive(Deserialize)]
pub(super) struct Field {
    #[serde(rename = "__identifier")]
    pub(super) identifier: String,
    #[serde(rename = "__type")]
    pub(super) kind: String,
    #[serde(rename = "__value", default)]
    pub(super) value: serde_json::Value,
}

impl LayerDefinition {
    /// The name of a value, and that of its group.
    pub(super) fn names_of<'d>(&'d self, value: &'d GridValue) -> impl Iterator<Item = &'d str> {
        let group = self
            .int_grid_values_groups
            .iter()
            .find(|group| group.uid == value.group_uid);
        value
            .identifier
            .iter()
            .chain(group.and_then(|group| group.identifier.as_ref()))
            .map(String::as_str)
    }
}
