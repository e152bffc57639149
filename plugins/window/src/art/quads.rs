//! Draws any number of quads with one entity: tiles, particles and the light.
//!
//! The mesh never changes. Its shader reads each quad from a texture, which is far less to upload
//! than four vertices, and needs no entity for each.

use bevy::asset::{RenderAssetUsages, load_internal_asset, uuid_handle};
use bevy::camera::visibility::NoFrustumCulling;
use bevy::ecs::system::SystemParam;
use bevy::mesh::{Indices, MeshVertexBufferLayoutRef, PrimitiveTopology};
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use bevy::render::render_resource::{
    AsBindGroup, BlendComponent, BlendFactor, BlendOperation, BlendState, Extent3d,
    RenderPipelineDescriptor, SpecializedMeshPipelineError, TextureDimension, TextureFormat,
};
use bevy::shader::ShaderRef;
use bevy::sprite_render::{AlphaMode2d, Material2d, Material2dKey, Material2dPlugin};
use glyphstage_visual::Quad;

use crate::cameras::Output;
use crate::depth::DrawSlot;

const SHADER: Handle<Shader> = uuid_handle!("5d0c1f0e-7b0b-4c3a-9a55-3f6f1f8c2a47");
const QUADS_PER_ROW: usize = 256;
const QUAD_BYTES: usize = 32;

pub(crate) fn plugin(app: &mut App) {
    load_internal_asset!(app, SHADER, "quads.wgsl", Shader::from_wgsl);
    app.add_plugins(Material2dPlugin::<QuadMaterial>::default())
        .init_resource::<QuadMeshes>();
}

/// How quads combine with what is behind them.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Blend {
    Over,
    Multiply,
}

#[derive(Asset, AsBindGroup, Clone, TypePath)]
#[bind_group_data(Blend)]
pub(crate) struct QuadMaterial {
    #[texture(0)]
    #[sampler(1)]
    art: Handle<Image>,
    #[texture(2, sample_type = "u_int")]
    quads: Handle<Image>,
    blend: Blend,
}

impl From<&QuadMaterial> for Blend {
    fn from(material: &QuadMaterial) -> Self {
        material.blend
    }
}

impl Material2d for QuadMaterial {
    fn vertex_shader() -> ShaderRef {
        SHADER.into()
    }

    fn fragment_shader() -> ShaderRef {
        SHADER.into()
    }

    fn alpha_mode(&self) -> AlphaMode2d {
        AlphaMode2d::Blend
    }

    fn specialize(
        descriptor: &mut RenderPipelineDescriptor,
        _: &MeshVertexBufferLayoutRef,
        key: Material2dKey<Self>,
    ) -> Result<(), SpecializedMeshPipelineError> {
        const MULTIPLY: BlendState = BlendState {
            color: BlendComponent {
                src_factor: BlendFactor::Zero,
                dst_factor: BlendFactor::Src,
                operation: BlendOperation::Add,
            },
            alpha: BlendComponent {
                src_factor: BlendFactor::Zero,
                dst_factor: BlendFactor::One,
                operation: BlendOperation::Add,
            },
        };
        if key.bind_group_data == Blend::Multiply
            && let Some(fragment) = &mut descriptor.fragment
        {
            for target in fragment.targets.iter_mut().flatten() {
                target.blend = Some(MULTIPLY);
            }
        }
        Ok(())
    }
}

/// Quads as the shader reads them.
#[derive(Default)]
pub(super) struct PackedQuads(Vec<u8>);

impl PackedQuads {
    #[inline]
    pub(super) fn push(&mut self, quad: Quad) {
        let point = |at: UVec2| (at.x | at.y << 16).to_le_bytes();
        let words = [
            quad.center.x.to_le_bytes(),
            quad.center.y.to_le_bytes(),
            quad.size.x.to_le_bytes(),
            quad.size.y.to_le_bytes(),
            point(quad.region.min),
            point(quad.region.max),
            quad.color,
            quad.rotation.to_le_bytes(),
        ];
        self.0.extend_from_slice(words.as_flattened());
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The last row is filled up with quads of no size.
    fn into_image(mut self) -> Image {
        let rows = self.0.len().div_ceil(QUADS_PER_ROW * QUAD_BYTES).max(1);
        self.0.resize(rows * QUADS_PER_ROW * QUAD_BYTES, 0);
        let size = Extent3d {
            width: 2 * QUADS_PER_ROW as u32,
            height: rows as u32,
            depth_or_array_layers: 1,
        };
        let (format, usage) = (TextureFormat::Rgba32Uint, RenderAssetUsages::RENDER_WORLD);
        Image::new(size, TextureDimension::D2, self.0, format, usage)
    }
}

/// Meshes by the number of quads that they have room for, which is a power of two.
#[derive(Resource, Default)]
struct QuadMeshes(HashMap<u32, Handle<Mesh>>);

fn mesh_of(count: u32) -> Mesh {
    const CORNERS: [[f32; 2]; 4] = [[0.0, 0.0], [0.0, 1.0], [1.0, 1.0], [1.0, 0.0]];
    let vertices = (0..count).flat_map(|quad| CORNERS.map(|[x, y]| [x, y, quad as f32]));
    let indices = (0..count).flat_map(|quad| [0, 1, 2, 0, 2, 3].map(|corner| 4 * quad + corner));
    Mesh::new(
        PrimitiveTopology::TriangleList,
        RenderAssetUsages::default(),
    )
    .with_inserted_indices(Indices::U32(indices.collect()))
    .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, vertices.collect::<Vec<_>>())
}

/// The entity that draws one list of quads.
pub(super) struct QuadLayer {
    entity: Entity,
    material: Handle<QuadMaterial>,
    quads: Handle<Image>,
    capacity: u32,
    slot: Option<DrawSlot>,
}

impl QuadLayer {
    pub(super) fn place(&mut self, slot: DrawSlot, commands: &mut Commands) {
        if self.slot.replace(slot) != Some(slot) {
            commands.entity(self.entity).insert(slot);
        }
    }

    pub(super) fn despawn(self, commands: &mut Commands) {
        commands.entity(self.entity).try_despawn();
    }
}

/// The assets of [`QuadLayer`]s, but for the images, which a system often has for other work too.
#[derive(SystemParam)]
pub(crate) struct QuadAssets<'w> {
    materials: ResMut<'w, Assets<QuadMaterial>>,
    meshes: ResMut<'w, Assets<Mesh>>,
    by_capacity: ResMut<'w, QuadMeshes>,
}

impl QuadAssets<'_> {
    /// Gives a layer other quads and art, or makes a layer of them.
    pub(super) fn fill(
        &mut self,
        layer: Option<QuadLayer>,
        (quads, art, blend): (PackedQuads, Handle<Image>, Blend),
        output: Output,
        images: &mut Assets<Image>,
        commands: &mut Commands,
    ) -> Result<QuadLayer> {
        let mut layer = layer.unwrap_or_else(|| {
            let material = self.materials.reserve_handle();
            let bundle = (
                MeshMaterial2d(material.clone()),
                NoFrustumCulling,
                output.owns(),
            );
            QuadLayer {
                entity: commands.spawn(bundle).id(),
                material,
                quads: images.reserve_handle(),
                capacity: 0,
                slot: None,
            }
        });
        let count = (quads.0.len() / QUAD_BYTES) as u32;
        if count > layer.capacity {
            layer.capacity = count.next_power_of_two();
            let mesh = (self.by_capacity.0.entry(layer.capacity))
                .or_insert_with(|| self.meshes.add(mesh_of(layer.capacity)));
            commands.entity(layer.entity).insert(Mesh2d(mesh.clone()));
        }
        images.insert(&layer.quads, quads.into_image())?;
        // A material goes on using its old textures until it changes too.
        let quads = layer.quads.clone();
        self.materials
            .insert(&layer.material, QuadMaterial { art, quads, blend })?;
        Ok(layer)
    }
}
