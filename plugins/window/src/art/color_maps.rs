//! Draws the part of each colour map that is near the view as one mesh.

use std::sync::Arc;

use bevy::asset::RenderAssetUsages;
use bevy::camera::visibility::NoFrustumCulling;
use bevy::ecs::entity::EntityHashMap;
use bevy::mesh::{Indices, PrimitiveTopology};
use bevy::prelude::*;
use glyphstage_core::cells_of;
use glyphstage_tilemap::ColorMap;
use glyphstage_visual::{DrawList, MapContent};

use crate::cameras::{Output, ViewTransform};
use crate::depth::DrawSlot;

/// The cells beyond the view that a mesh includes, so that a pan seldom needs a new mesh.
const MARGIN: u32 = 8;
/// Bounds the mesh when a far zoom shows a great deal of a fine map.
const MAX_CELLS_ACROSS: u32 = 512;

/// For each map: its mesh's entity, the cells in that mesh, and the colours that they had.
#[derive(Component, Default)]
pub(crate) struct ColorMeshes(EntityHashMap<(Entity, URect, Arc<ColorMap>)>);

pub(crate) fn show(
    list: Res<DrawList>,
    mut cameras: Query<(&Output, &ViewTransform, &mut ColorMeshes)>,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<ColorMaterial>>,
    mut commands: Commands,
) {
    for (&output, view_transform, mut drawn) in &mut cameras {
        let mut unused = std::mem::take(&mut drawn.0);
        for drawn_map in super::maps_of(&list, output, view_transform) {
            let (entity, MapContent::Colors(map)) = (drawn_map.entity, &drawn_map.content) else {
                continue;
            };
            let origin = view_transform.position_of(drawn_map).truncate();
            let needed = cells_in_view(map, view_transform.area, origin);
            let (mesh_entity, mut built, old) = unused.remove(&entity).unwrap_or_else(|| {
                let material = MeshMaterial2d(materials.add(ColorMaterial::default()));
                let mesh_entity = commands.spawn((material, NoFrustumCulling, output.owns()));
                (mesh_entity.id(), URect::EMPTY, map.clone())
            });
            let mut mesh_entity = commands.entity(mesh_entity);
            if !Arc::ptr_eq(map, &old) || built.union(needed) != built {
                built = URect {
                    min: needed.min.saturating_sub(UVec2::splat(MARGIN)),
                    max: (needed.max + MARGIN).min(map.colors.size()),
                };
                match mesh_of(map, built) {
                    Some(mesh) => mesh_entity.insert(Mesh2d(meshes.add(mesh))),
                    None => mesh_entity.remove::<Mesh2d>(),
                };
            }
            mesh_entity.insert(DrawSlot::new(drawn_map.order(), origin, Vec2::ONE));
            drawn
                .0
                .insert(entity, (mesh_entity.id(), built, map.clone()));
        }
        for (_, (mesh_entity, ..)) in unused {
            commands.entity(mesh_entity).try_despawn();
        }
    }
}

fn cells_in_view(map: &ColorMap, in_view: Rect, origin: Vec2) -> URect {
    let area = Rect::from_corners(in_view.min - origin, in_view.max - origin);
    let IRect { min, max } = map.geometry.cells_near(area);
    let [min, max] = [min, max].map(|at| at.max(IVec2::ZERO).as_uvec2().min(map.colors.size()));
    let excess = (max.saturating_sub(min)).saturating_sub(UVec2::splat(MAX_CELLS_ACROSS)) / 2;
    URect::from_corners(min + excess, max - excess)
}

fn mesh_of(map: &ColorMap, area: URect) -> Option<Mesh> {
    let (mut positions, mut colors, mut indices) = (Vec::new(), Vec::new(), Vec::new());
    for cell in cells_of(area) {
        let Some(&Some([red, green, blue])) = map.colors.get(cell) else {
            continue;
        };
        let first = positions.len() as u32;
        let corners = map.geometry.polygon(cell.as_ivec2());
        positions.extend(corners.map(|corner| corner.extend(0.0).to_array()));
        let color = Color::srgb_u8(red, green, blue).to_linear();
        colors.resize(positions.len(), color.to_f32_array());
        indices.extend((first + 2..positions.len() as u32).flat_map(|at| [first, at, at - 1]));
    }
    let mesh = Mesh::new(
        PrimitiveTopology::TriangleList,
        RenderAssetUsages::default(),
    );
    (!indices.is_empty()).then(|| {
        mesh.with_inserted_indices(Indices::U32(indices))
            .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, positions)
            .with_inserted_attribute(Mesh::ATTRIBUTE_COLOR, colors)
    })
}
