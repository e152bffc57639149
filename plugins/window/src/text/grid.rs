//! Draws a grid of any size as one mesh with one texture.

use bevy::asset::RenderAssetUsages;
use bevy::camera::visibility::NoFrustumCulling;
use bevy::image::ImageSamplerDescriptor;
use bevy::mesh::{Indices, PrimitiveTopology};
use bevy::prelude::*;
use glyphstage_cells::{CellColor, Screen};
use glyphstage_raster::{Typeface, resolve_colors};

use super::atlas::GlyphAtlas;
use crate::texture::texture;

/// Shows a grid of cells. Each cell is one unit square, and the entity's position is the top left.
#[derive(Component, Default, PartialEq)]
#[require(GridMesh, Transform, Visibility, NoFrustumCulling)]
pub(crate) struct GridPicture {
    pub(crate) screen: Screen,
    /// Areas to fill with the default background first, in cells.
    pub(crate) bars: Vec<Rect>,
    pub(crate) cell_pixels: UVec2,
}

#[derive(Component, Default)]
pub(crate) struct GridMesh {
    atlas: GlyphAtlas,
    mesh: Option<Handle<Mesh>>,
}

#[derive(Default)]
struct Quads {
    positions: Vec<[f32; 3]>,
    uvs: Vec<[f32; 2]>,
    colors: Vec<[f32; 4]>,
}

impl Quads {
    fn of(picture: &GridPicture, atlas: &GlyphAtlas) -> Self {
        let mut quads = Self::default();
        for &bar in &picture.bars {
            quads.push(bar, atlas.solid(), CellColor::DEFAULT_BACKGROUND);
        }
        for (at, cell) in picture.screen.cells() {
            let end = at + uvec2(cell.width() as u32, 1);
            let area = URect::from_corners(at, end).as_rect();
            let (foreground, background) = resolve_colors(cell.style);
            if let Some(background) = background {
                quads.push(area, atlas.solid(), background);
            }
            if let Some(glyph) = atlas.uv_of(cell) {
                quads.push(area, glyph, foreground);
            }
        }
        quads
    }

    fn push(&mut self, area: Rect, in_atlas: Rect, [red, green, blue]: [u8; 3]) {
        let corners = |Rect { min, max }| {
            [
                [min.x, min.y],
                [min.x, max.y],
                [max.x, max.y],
                [max.x, min.y],
            ]
        };
        self.positions
            .extend(corners(area).map(|[x, y]| [x, -y, 0.0]));
        self.uvs.extend(corners(in_atlas));
        let color = Color::srgb_u8(red, green, blue).to_linear();
        self.colors.extend([color.to_f32_array(); 4]);
    }

    fn into_mesh(self) -> Mesh {
        let firsts = (0..self.positions.len() as u32).step_by(4);
        let indices = firsts.flat_map(|first| [0, 1, 2, 0, 2, 3].map(|corner| first + corner));
        Mesh::new(
            PrimitiveTopology::TriangleList,
            RenderAssetUsages::default(),
        )
        .with_inserted_indices(Indices::U32(indices.collect()))
        .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, self.positions)
        .with_inserted_attribute(Mesh::ATTRIBUTE_UV_0, self.uvs)
        .with_inserted_attribute(Mesh::ATTRIBUTE_COLOR, self.colors)
    }
}

pub(crate) fn draw(
    typeface: Res<Typeface>,
    mut grids: Query<(Entity, Ref<GridPicture>, &mut GridMesh, &mut Visibility)>,
    mut images: ResMut<Assets<Image>>,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<ColorMaterial>>,
    mut commands: Commands,
) -> Result {
    for (entity, picture, mut grid_mesh, mut visibility) in &mut grids {
        if typeface.is_changed() {
            grid_mesh.atlas = GlyphAtlas::default();
        }
        if !(picture.is_changed() || typeface.is_changed()) || picture.cell_pixels == UVec2::ZERO {
            continue;
        }
        if let Some(pixels) =
            grid_mesh
                .atlas
                .add_glyphs(&picture.screen, picture.cell_pixels, &typeface)
        {
            let atlas = images.add(texture(pixels, ImageSamplerDescriptor::nearest()));
            commands
                .entity(entity)
                .insert(MeshMaterial2d(materials.add(atlas)));
        }
        let quads = Quads::of(&picture, &grid_mesh.atlas);
        if quads.positions.is_empty() {
            *visibility = Visibility::Hidden;
            continue;
        }
        visibility.set_if_neq(Visibility::Inherited);
        if let Some(mesh) = &grid_mesh.mesh {
            meshes.insert(mesh, quads.into_mesh())?;
        } else {
            let mesh = grid_mesh.mesh.insert(meshes.add(quads.into_mesh()));
            commands.entity(entity).insert(Mesh2d(mesh.clone()));
        }
    }
    Ok(())
}
