//! Moves what play has placed along with the rows and columns of the map.

use std::collections::BTreeSet;

use bevy::prelude::*;
use glyphstage_core::json::from_json;
use glyphstage_core::{MapMove, Snapshot};
use glyphstage_scene::{Game, Origin, OriginFile, Relocation};
use glyphstage_schema::SymbolKind;
use serde_json::{Value, json};

use crate::saved_scene::{SavedScene, TRANSFORM, origin_of};

impl SavedScene {
    /// `playing` is today's name of the scene. All other names are still the old ones.
    pub(crate) fn relocate(&mut self, playing: &str, game: &Game) -> Option<Relocation> {
        let old = self.scenes.get(&self.scene)?;
        let relocation = old.relocation(&game.manifest(SymbolKind::Scene, playing), game);
        let files = [
            (SymbolKind::Scene, &self.scenes),
            (SymbolKind::Prefab, &self.prefabs),
        ];
        let mut unplaced = BTreeSet::new();
        for (kind, manifests) in files {
            for (id, manifest) in manifests {
                unplaced.extend(manifest.unplaced().map(|name| (kind, id.as_str(), name)));
            }
        }
        let is_placed = |origin: &Origin| match &origin.file {
            OriginFile::Scene(id) => !unplaced.contains(&(SymbolKind::Scene, id, &origin.name)),
            OriginFile::Prefab(id, _) => {
                !unplaced.contains(&(SymbolKind::Prefab, id, &origin.name))
            }
            _ => false,
        };
        for values in self.state.entities.values_mut() {
            let origin = origin_of(values);
            let own_name = origin
                .as_ref()
                .filter(|origin| origin.scene() == Some(&self.scene))
                .map(|origin| origin.name.as_str());
            let edits = values
                .get_mut("kit.tiles")
                .and_then(|tiles| tiles.get_mut("edits")?.as_array_mut());
            for cell in edits
                .into_iter()
                .flatten()
                .filter_map(|edit| edit.get_mut(0))
            {
                if let (Some(map), Ok(old)) = (own_name, from_json(cell)) {
                    *cell = json!(relocation.cell(map, old).max(IVec2::ZERO));
                }
            }
            // No manifest tells whether what Rust builds again has a parent.
            let is_rebuilt = values.contains_key(Snapshot::PATCHED)
                && origin.as_ref().is_some_and(Origin::is_made_in_rust);
            if is_rebuilt || values.contains_key("kit.parent") {
                continue;
            }
            let position = values
                .get_mut(TRANSFORM)
                .and_then(|transform| transform.get_mut("translation"));
            change_position(position, |old| {
                let reparented = own_name.and_then(|name| relocation.under_new_parent(name, old));
                reparented.or_else(|| {
                    origin
                        .as_ref()
                        .is_none_or(is_placed)
                        .then(|| relocation.point(old))
                })
            });
        }
        Some(relocation)
    }
}

fn change_position(position: Option<&mut Value>, change: impl FnOnce(Vec2) -> Option<Vec2>) {
    if let Some([x, y, ..]) = position
        .and_then(Value::as_array_mut)
        .map(Vec::as_mut_slice)
        && let (Ok(old_x), Ok(old_y)) = (from_json(x), from_json(y))
        && let Some(new) = change(vec2(old_x, old_y)).filter(|&new| new != vec2(old_x, old_y))
    {
        (*x, *y) = (json!(new.x), json!(new.y));
    }
}
