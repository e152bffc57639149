// Draws the quads that `quads.rs` packs into a texture, two texels to each.

#import bevy_sprite::mesh2d_functions as mesh
#import bevy_render::color_operations::{linear_rgb_to_oklab, linear_to_srgb}

@group(#{MATERIAL_BIND_GROUP}) @binding(0) var art: texture_2d<f32>;
@group(#{MATERIAL_BIND_GROUP}) @binding(1) var art_sampler: sampler;
@group(#{MATERIAL_BIND_GROUP}) @binding(2) var quads: texture_2d<u32>;

struct Corner {
    @builtin(position) position: vec4<f32>,
    @location(0) texel: vec2<f32>,
    @location(1) @interpolate(flat) region: vec4<f32>,
    @location(2) @interpolate(flat) color: vec4<f32>,
}

fn unpack_point(packed: u32) -> vec2<f32> {
    return vec2(f32(packed & 0xffffu), f32(packed >> 16u));
}

// A vertex has a corner of the unit square from its top left, and then the number of its quad.
@vertex
fn vertex(@builtin(instance_index) instance: u32, @location(0) vertex: vec3<f32>) -> Corner {
    var out: Corner;
    let room = textureDimensions(quads);
    let index = 2u * u32(vertex.z);
    let at = vec2(index % room.x, index / room.x);
    if at.y >= room.y {
        return out;
    }
    let place = bitcast<vec4<f32>>(textureLoad(quads, at, 0));
    let look = textureLoad(quads, at + vec2(1u, 0u), 0);

    var offset = (vertex.xy - 0.5) * place.zw * vec2(1.0, -1.0);
    let angle = bitcast<f32>(look.w);
    if angle != 0.0 {
        offset = mat2x2(cos(angle), sin(angle), -sin(angle), cos(angle)) * offset;
    }
    let local = vec4(place.xy + offset, 0.0, 1.0);
    out.position = mesh::mesh2d_position_local_to_clip(mesh::get_world_from_local(instance), local);

    let whole = vec2<f32>(textureDimensions(art));
    out.region = vec4(unpack_point(look.x), select(unpack_point(look.y), whole, look.y == 0u));
    out.texel = mix(out.region.xy, out.region.zw, vertex.xy);
    let color = unpack4x8unorm(look.z);
    let linear = select(pow((color.rgb + 0.055) / 1.055, vec3(2.4)), color.rgb / 12.92, color.rgb <= vec3(0.04045));
    out.color = vec4(linear, color.a);
    return out;
}

@fragment
fn fragment(in: Corner) -> @location(0) vec4<f32> {
    // Half a texel is kept from the edge, so that the next frame of a sheet never bleeds in.
    let texel = clamp(in.texel, in.region.xy + 0.5, in.region.zw - 0.5);
    let size = vec2<f32>(textureDimensions(art));
    var color = in.color * textureSampleGrad(art, art_sampler, texel / size, dpdx(in.texel) / size, dpdy(in.texel) / size);
#ifdef SRGB_OUTPUT
    color = vec4(linear_to_srgb(color.rgb), color.a);
#endif
#ifdef OKLAB_OUTPUT
    color = vec4(linear_rgb_to_oklab(color.rgb), color.a);
#endif
    return color;
}
