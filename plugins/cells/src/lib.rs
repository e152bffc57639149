//! A layered grid of styled text, which a terminal shows as it is and a window draws with its art.
//!
//! Systems in the [`Compose`] schedule draw the whole picture afresh, each into a [`Layer`]:
//!
//! ```
//! # use bevy::prelude::*;
//! # use glyphstage_cells::*;
//! # use glyphstage_core::CellPoint;
//! fn greet(mut canvas: ResMut<Canvas>) {
//!     let greeting = StyledText::parse("<fg=yellow>Hello</>");
//!     canvas.layer(Layer::HUD).print(CellPoint(ivec2(1, 0)), &greeting);
//! }
//!
//! let mut app = App::new();
//! app.add_plugins(CellsPlugin).add_systems(Compose, greet);
//! assert!(compose(app.world_mut()).flatten().rows()[0].starts_with(" Hello "));
//! ```

mod canvas;
mod cell;
mod color;
mod images;
mod layer;
mod layout;
mod markup;
mod order;
mod painter;
mod place;
mod screen;
mod text;

use bevy::ecs::schedule::{ScheduleLabel, SingleThreadedExecutor};
use bevy::prelude::*;
use glyphstage_core::{CorePlugin, RequirePlugin, SecondaryViews, View};

pub use canvas::Canvas;
pub use cell::{Cell, CellStyle};
pub use color::CellColor;
pub use images::{CellImage, CellSkin};
pub use layer::Layer;
pub use layout::{Align, Border};
pub use markup::MarkupError;
pub use order::DrawOrder;
pub use painter::Painter;
pub use place::GridPlace;
pub use ratatui_core;
pub use ratatui_core::style::Modifier;
pub use screen::Screen;
pub use text::StyledText;

/// Adds the [`Canvas`] and the [`Compose`] schedule.
#[derive(Default)]
pub struct CellsPlugin;

impl Plugin for CellsPlugin {
    fn build(&self, app: &mut App) {
        if app.is_repeat::<Self>() {
            return;
        }
        app.add_plugins(CorePlugin)
            .init_resource::<Canvas>()
            .init_resource::<ArtIsShown>()
            .init_resource::<IsMainView>()
            .edit_schedule(Compose, |schedule| {
                schedule.set_executor(SingleThreadedExecutor::new());
                schedule.configure_sets(
                    (
                        (ComposeSystems::Terrain, ComposeSystems::Actors)
                            .chain()
                            .run_if(resource_equals(ArtIsShown(false))),
                        ComposeSystems::Art
                            .run_if(resource_equals(ArtIsShown(true)))
                            .run_if(resource_equals(IsMainView(true))),
                        ComposeSystems::Overlays,
                        ComposeSystems::Interface.run_if(resource_equals(IsMainView(true))),
                    )
                        .chain(),
                );
            });
    }

    fn is_unique(&self) -> bool {
        false
    }
}

/// The schedule that draws on the [`Canvas`]. A renderer runs it whenever it wants a picture, so
/// its systems must not change the game.
///
/// It also runs once for each of the [`SecondaryViews`], with that as the [`View`], and of those runs
/// only the world's layers show.
#[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
pub struct Compose;

/// When the kit draws in [`Compose`]. Order matters only to systems that share a [`Layer`].
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ComposeSystems {
    /// The glyphs of maps.
    Terrain,
    /// The glyphs of actors.
    Actors,
    /// The draw list of maps and actors, which takes the place of their glyphs.
    Art,
    /// The HUD and debugging aids.
    Overlays,
    /// The UI, toasts and transitions.
    Interface,
}

/// Whether the renderer draws maps and actors itself, so that their glyphs are left out.
#[derive(Resource, Default, PartialEq)]
struct ArtIsShown(bool);

#[derive(Resource, Default, PartialEq)]
struct IsMainView(bool);

/// Draws the game as it is now on a cleared canvas.
#[doc(alias = "render")]
pub fn compose(world: &mut World) -> &Canvas {
    run_compose(world, ArtIsShown(false))
}

/// Like [`compose`], for a renderer that draws maps and actors itself, as the window does.
///
/// [`ComposeSystems::Terrain`] and [`ComposeSystems::Actors`] do not run, and
/// [`ComposeSystems::Art`] does. Use
/// [`Canvas::flatten_world`] and [`Canvas::flatten_where`] to fit the remaining layers among the
/// art.
pub fn compose_over_art(world: &mut World) -> &Canvas {
    run_compose(world, ArtIsShown(true))
}

fn run_compose(world: &mut World, art: ArtIsShown) -> &Canvas {
    fn draw(world: &mut World, view: View, is_main: bool) {
        *world.resource_mut::<View>().bypass_change_detection() = view;
        *world.resource_mut() = IsMainView(is_main);
        let images = world.resource::<ArtIsShown>().0.then(Vec::new);
        let mut canvas = world.resource_mut::<Canvas>();
        canvas.reset(&view);
        canvas.images = images;
        world.run_schedule(Compose);
    }

    let (main, others) = (
        *world.resource::<View>(),
        world.resource::<SecondaryViews>().0.clone(),
    );
    *world.resource_mut() = art;
    let mut canvases = std::mem::take(&mut world.resource_mut::<Canvas>().secondary);
    canvases.resize_with(others.len(), default);
    for (canvas, mut view) in canvases.iter_mut().zip(others) {
        view.grid = main.grid;
        std::mem::swap(canvas, &mut *world.resource_mut());
        draw(world, view, false);
        std::mem::swap(canvas, &mut *world.resource_mut());
    }
    draw(world, main, true);
    world.resource_mut::<Canvas>().secondary = canvases;
    world.resource()
}
