//! The registry from which a renderer is chosen by ID.

use std::collections::BTreeMap;
use std::sync::Arc;

use bevy::prelude::*;
use thiserror::Error;

use crate::RequirePlugin;

type Install = dyn Fn(&mut App) -> Result<(), RendererError> + Send + Sync;

/// Why there is no renderer.
#[derive(Debug, Error)]
#[non_exhaustive]
pub enum RendererError {
    /// Nothing is registered under the ID.
    #[error("there is no renderer {id:?}; {}", advice(known))]
    Unknown {
        /// The ID that was asked for.
        id: String,
        /// The IDs that exist.
        known: Vec<String>,
    },
    /// The renderer cannot work here. The text says why, and what to do about it.
    #[error("{0}")]
    CannotStart(String),
    /// Like `CannotStart`, but the app is as it was, so that another renderer can be installed.
    #[error("{0}")]
    Unavailable(String),
}

fn advice(known: &[String]) -> String {
    if known.is_empty() {
        return "add `GlyphstagePlugins`, `WindowRendererPlugin` or `TerminalRendererPlugin` first"
            .into();
    }
    format!("choose one of: {}", known.join(", "))
}

/// The renderers that an app can be given, by ID.
#[derive(Resource, Default)]
pub struct Renderers(BTreeMap<String, Arc<Install>>);

impl Renderers {
    /// The registered IDs, sorted.
    pub fn ids(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }
}

/// Registers and installs renderers. IDs ignore letter case and surrounding spaces.
pub trait RendererApp: crate::Sealed {
    /// Offers a renderer. If it is chosen, `install` adds its plugins and sets the app's runner.
    fn register_renderer(
        &mut self,
        id: &str,
        install: impl Fn(&mut App) -> Result<(), RendererError> + Send + Sync + 'static,
    ) -> &mut Self;

    /// Installs the renderer registered as `id`. It never falls back on another.
    fn install_renderer(&mut self, id: &str) -> Result<(), RendererError>;
}

fn normalised(id: &str) -> String {
    id.trim().to_lowercase()
}

impl RendererApp for App {
    fn register_renderer(
        &mut self,
        id: &str,
        install: impl Fn(&mut App) -> Result<(), RendererError> + Send + Sync + 'static,
    ) -> &mut Self {
        let mut renderers = self.world_mut().get_resource_or_init::<Renderers>();
        renderers.0.insert(normalised(id), Arc::new(install));
        self
    }

    fn install_renderer(&mut self, id: &str) -> Result<(), RendererError> {
        let renderers = self.world_mut().get_resource_or_init::<Renderers>();
        let Some(install) = renderers.0.get(&normalised(id)).cloned() else {
            return Err(RendererError::Unknown {
                id: id.to_owned(),
                known: renderers.ids().map(String::from).collect(),
            });
        };
        install(self)?;
        // A window has it already, and `GlobalTransform` must be the same without one.
        self.require_plugin::<TransformPlugin>();
        Ok(())
    }
}
