//! Opens the window, or says why it cannot be opened.

use std::panic::{self, AssertUnwindSafe};

use bevy::app::{PluginGroupBuilder, TaskPoolPlugin};
use bevy::diagnostic::{DiagnosticsPlugin, FrameCountPlugin};
use bevy::input::InputPlugin;
use bevy::log::LogPlugin;
use bevy::prelude::*;
use bevy::render::settings::WgpuSettings;
use bevy::time::TimePlugin;
use glyphstage_core::{RendererError, Stage, View};

const MAX_INITIAL_SIZE: Vec2 = vec2(3840.0, 2160.0);

/// Whether there seems to be a desktop to open a window on.
pub fn has_display() -> bool {
    let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    cfg!(any(windows, target_os = "macos")) || is_set("DISPLAY") || is_set("WAYLAND_DISPLAY")
}

fn cannot_start(why: &str) -> RendererError {
    RendererError::CannotStart(format!(
        "the window renderer cannot start: {why}. To play without a window, use `--renderer terminal`"
    ))
}

pub(crate) fn open_window(app: &mut App) -> Result<(), RendererError> {
    if !has_display() {
        return Err(cannot_start(
            "there is no display, as neither DISPLAY nor WAYLAND_DISPLAY is set. Run it on a desktop, \
             or install Xvfb and use `xvfb-run`",
        ));
    }
    let plugins = bevy_plugins(app);
    // Bevy panics when it cannot reach the display, and offers no way to ask first.
    let print_panic = panic::take_hook();
    panic::set_hook(Box::new(|_| {}));
    let outcome = panic::catch_unwind(AssertUnwindSafe(|| {
        has_graphics().then(|| _ = app.add_plugins(plugins))
    }));
    panic::set_hook(print_panic);
    match outcome {
        Ok(Some(())) => Ok(()),
        Ok(None) => Err(RendererError::Unavailable(
            "the window renderer cannot start: no graphics adapter was found. Install your GPU's Vulkan \
             driver, or a software one (on Debian: libvulkan1 mesa-vulkan-drivers), or use `--renderer terminal`"
                .into(),
        )),
        Err(panic) => {
            let message = panic
                .downcast_ref::<String>()
                .map_or("unknown error", String::as_str);
            let cause = message
                .rsplit("error: ")
                .next()
                .unwrap_or(message)
                .trim_end_matches([' ', '}', ')']);
            Err(cannot_start(&format!(
                "the display cannot be opened ({cause}). Check that it is running, and that its \
                 libraries are installed (on Debian: libxkbcommon-x11-0 libxcursor1 libxi6 libx11-xcb1)"
            )))
        }
    }
}

fn has_graphics() -> bool {
    let backends = WgpuSettings::default().backends.unwrap_or_default();
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor {
        backends,
        ..wgpu::InstanceDescriptor::new_without_display_handle()
    });
    !bevy::tasks::block_on(instance.enumerate_adapters(backends)).is_empty()
}

/// `DefaultPlugins`, without those that any renderer needs and the app may have already.
fn bevy_plugins(app: &App) -> PluginGroupBuilder {
    fn unless_added<P: Plugin>(group: PluginGroupBuilder, app: &App) -> PluginGroupBuilder {
        if app.is_plugin_added::<P>() {
            group.disable::<P>()
        } else {
            group
        }
    }

    let stage = app.world().resource::<Stage>();
    let size = View::of(stage).screen_size() * stage.window_scale as f32;
    let window = Window {
        title: stage.title.replace(char::is_control, " "),
        resolution: size.min(MAX_INITIAL_SIZE).as_uvec2().into(),
        ..default()
    };
    let group = DefaultPlugins
        .set(ImagePlugin::default_nearest())
        .set(WindowPlugin {
            primary_window: Some(window),
            ..default()
        })
        .set(LogPlugin {
            filter: format!(
                "{},bevy_render=error,bevy_winit=warn,bevy_window=warn,winit=error",
                bevy::log::DEFAULT_FILTER
            ),
            ..default()
        });
    [
        unless_added::<DiagnosticsPlugin>,
        unless_added::<FrameCountPlugin>,
        unless_added::<InputPlugin>,
        unless_added::<LogPlugin>,
        unless_added::<bevy::state::app::StatesPlugin>,
        unless_added::<TaskPoolPlugin>,
        unless_added::<TimePlugin>,
        unless_added::<TransformPlugin>,
    ]
    .into_iter()
    .fold(group, |group, drop_if_added| drop_if_added(group, app))
}
