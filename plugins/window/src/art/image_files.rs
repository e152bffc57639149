//! The one place where the window reads the game's images.

use std::sync::Arc;

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use glyphstage_core::GameFiles;
use glyphstage_pictures::{Picture, PictureError};
use glyphstage_visual::{Renderable, ResolvedArt};
use image::RgbaImage;

#[derive(SystemParam)]
pub(crate) struct ImageFiles<'w> {
    files: Res<'w, GameFiles>,
}

impl ImageFiles<'_> {
    /// Whether a reload has replaced the game's files since the system last ran.
    pub(crate) fn is_reloaded(&self) -> bool {
        self.files.is_changed()
    }

    /// The pixels of the image at `path`.
    pub(crate) fn pixels(&self, path: &str) -> Result<Arc<RgbaImage>, PictureError> {
        Ok(Picture::read(&self.files, path)?.pixels().clone())
    }

    pub(crate) fn resolve(&self, art: &Renderable) -> Result<ResolvedArt, PictureError> {
        art.resolve(&self.files)
    }
}
