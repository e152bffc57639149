//! The one place where the window reads the game's images.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use glyphstage_core::GameFiles;
use glyphstage_visual::{PictureError, Pictures, Source};
use image::RgbaImage;

#[derive(SystemParam)]
pub(crate) struct ImageFiles<'w> {
    pictures: ResMut<'w, Pictures>,
    files: Res<'w, GameFiles>,
}

impl ImageFiles<'_> {
    /// Whether a reload has replaced the game's files since the system last ran.
    pub(crate) fn is_reloaded(&self) -> bool {
        self.files.is_changed()
    }

    /// The pixels of the image at `path`.
    pub(crate) fn pixels(&self, path: &str) -> Result<RgbaImage, PictureError> {
        Pictures::decode(&self.files, path)
    }

    /// The part of its image that `source` shows, or `None` for a shape.
    pub(crate) fn region(&mut self, source: &Source) -> Result<Option<URect>, PictureError> {
        self.pictures.region(&self.files, source)
    }
}
