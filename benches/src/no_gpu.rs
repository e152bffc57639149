//! All of Bevy's renderer, on a device that accepts every command and draws nothing.

use std::sync::Arc;

use bevy::asset::UnapprovedPathMode;
use bevy::camera::RenderTarget;
use bevy::prelude::*;
use bevy::render::RenderPlugin;
use bevy::render::pipelined_rendering::PipelinedRenderingPlugin;
use bevy::render::renderer::{
    RenderAdapter, RenderAdapterInfo, RenderInstance, RenderQueue, WgpuWrapper,
};
use bevy::render::settings::RenderCreation;
use bevy::tasks::block_on;
use bevy::time::TimeUpdateStrategy;
use bevy::winit::WinitPlugin;

fn idle_device() -> Result<RenderCreation> {
    let mut descriptor = wgpu::InstanceDescriptor::new_without_display_handle();
    descriptor.backends = wgpu::Backends::NOOP;
    descriptor.backend_options.noop.enable = true;
    let instance = wgpu::Instance::new(descriptor);
    let adapter = block_on(instance.request_adapter(&default()))?;
    let (device, queue) = block_on(adapter.request_device(&default()))?;
    Ok(RenderCreation::manual(
        device.into(),
        RenderQueue(Arc::new(WgpuWrapper::new(queue))),
        RenderAdapterInfo(WgpuWrapper::new(adapter.get_info())),
        RenderAdapter(Arc::new(WgpuWrapper::new(adapter))),
        RenderInstance(Arc::new(WgpuWrapper::new(instance))),
    ))
}

/// An app whose every update has one tick, and renders it to an image of this size.
pub fn app(size: UVec2) -> Result<App> {
    let window = Window {
        resolution: size.into(),
        ..default()
    };
    let plugins = DefaultPlugins
        .set(RenderPlugin {
            render_creation: idle_device()?,
            synchronous_pipeline_compilation: true,
            ..default()
        })
        .set(WindowPlugin {
            primary_window: Some(window),
            ..default()
        })
        .set(AssetPlugin {
            unapproved_path_mode: UnapprovedPathMode::Allow,
            ..default()
        })
        .disable::<PipelinedRenderingPlugin>()
        .disable::<WinitPlugin>()
        .disable::<bevy::log::LogPlugin>();
    let mut app = App::new();
    app.add_plugins(plugins);
    let image =
        Image::new_target_texture(size.x, size.y, wgpu::TextureFormat::Rgba8UnormSrgb, None);
    let target = RenderTarget::Image(app.world_mut().add_asset(image).into());
    let redirect = move |added: On<Add, Camera2d>, mut commands: Commands| {
        commands.entity(added.entity).insert(target.clone());
    };
    app.add_observer(redirect)
        .insert_resource(Time::<Fixed>::from_hz(60.0))
        .insert_resource(TimeUpdateStrategy::FixedTimesteps(1));
    Ok(app)
}
