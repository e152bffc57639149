//! The window's own keys: fullscreen and screenshots.

use std::time::SystemTime;

use bevy::prelude::*;
use bevy::render::view::screenshot::{Screenshot, save_to_disk};
use bevy::window::{PrimaryWindow, WindowMode};

pub(crate) fn plugin(app: &mut App) {
    let keys = toggle_fullscreen.pipe(take_screenshot);
    app.add_systems(Update, keys.run_if(resource_exists::<WindowKeys>));
}

/// The keys that the window itself handles. `None` leaves a key to the game.
///
/// In a host's window there are none, unless the host inserts this resource.
#[derive(Resource, Clone, Copy, Debug, PartialEq, Eq, Reflect)]
#[reflect(Resource)]
#[non_exhaustive]
pub struct WindowKeys {
    /// Toggles fullscreen: F11.
    pub fullscreen: Option<KeyCode>,
    /// Saves a PNG in the user's pictures folder, or else in the working folder: F12.
    pub screenshot: Option<KeyCode>,
}

impl Default for WindowKeys {
    fn default() -> Self {
        Self {
            fullscreen: Some(KeyCode::F11),
            screenshot: Some(KeyCode::F12),
        }
    }
}

fn toggle_fullscreen(
    keys: Res<WindowKeys>,
    input: Res<ButtonInput<KeyCode>>,
    mut window: Single<&mut Window, With<PrimaryWindow>>,
) {
    if input.any_just_pressed(keys.fullscreen) {
        window.mode = match window.mode {
            WindowMode::Windowed => WindowMode::BorderlessFullscreen(MonitorSelection::Current),
            _ => WindowMode::Windowed,
        };
    }
}

fn take_screenshot(
    keys: Res<WindowKeys>,
    input: Res<ButtonInput<KeyCode>>,
    mut commands: Commands,
) {
    if input.any_just_pressed(keys.screenshot) {
        let since_epoch = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
        let folder = dirs::picture_dir().filter(|folder| folder.is_dir());
        let name = format!("screenshot-{}.png", since_epoch.as_millis());
        commands
            .spawn(Screenshot::primary_window())
            .observe(save_to_disk(folder.unwrap_or_default().join(name)));
    }
}
