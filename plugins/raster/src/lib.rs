//! Turns the draw list and the canvas into pixels on the CPU, for pages, screenshots and GIFs.
//!
//! ```
//! # use bevy::prelude::*;
//! # use glyphstage_raster::Raster;
//! # use glyphstage_visual::{Renderable, VisualPlugin};
//! let mut app = App::new();
//! app.add_plugins(VisualPlugin);
//! app.world_mut().spawn(Renderable::default().with_color(Color::WHITE));
//!
//! let picture = Raster::default().draw(app.world_mut()).to_image();
//! assert_eq!(picture[(picture.width() / 2, picture.height() / 2)].0, [255; 4]);
//! ```

mod bitmap_font;
mod blend;
mod frame;
mod glyphs;
mod light;
mod maps;
mod projection;
mod shapes;
mod sprites;
mod stamp;
mod text;
mod typeface;

use bevy::prelude::*;
use glyphstage_cells::{Canvas, DrawOrder, compose_over_art};
use glyphstage_core::{GameFiles, Stage};
use glyphstage_visual::{DrawItem, DrawList};

pub use blend::fog_color;
pub use frame::Frame;
pub use glyphs::GlyphTable;
pub use projection::PixelSnap;
pub use shapes::{Shape, silhouette};
pub use typeface::{Typeface, resolve_colors};

use projection::Projection;

/// Draws pictures of a game, a pixel to each logical pixel. It keeps what the next picture can use again.
#[derive(Default)]
pub struct Raster {
    frame: Frame,
    typeface: Typeface,
    text: text::TextCache,
    tiles_by_view: Vec<maps::TileCache>,
    shapes: sprites::ShapeCache,
}

impl Raster {
    /// Composes the game as it is now, and draws that.
    pub fn draw(&mut self, world: &mut World) -> &Frame {
        compose_over_art(world);
        self.draw_composed(world, 1.0)
    }

    /// Draws what was last composed, at a fraction of the way from the last tick but one to the last.
    pub fn draw_composed(&mut self, world: &World, fraction: f32) -> &Frame {
        let (list, canvas) = (world.resource::<DrawList>(), world.resource::<Canvas>());
        let (stage, files) = (world.resource::<Stage>(), world.resource::<GameFiles>());
        if self.typeface.follow(stage, files).unwrap_or(false) {
            self.forget();
        }
        let main = Projection::new(list.view(fraction), stage.pixel_snap);
        self.frame.begin(main.view.screen_size().as_uvec2());
        let mut caches = std::mem::take(&mut self.tiles_by_view);
        caches.resize_with(canvas.views().count(), default);
        for (index, ((view, canvas), tiles)) in list
            .views(fraction)
            .zip(canvas.views())
            .zip(&mut caches)
            .enumerate()
        {
            self.frame.clip_to(view.area());
            if index > 0 {
                self.frame.clear_clip();
            }
            tiles.keep_only(list.maps());
            let projection = &Projection::new(view, stage.pixel_snap);
            Pass {
                raster: self,
                tiles,
                projection,
                files,
                fraction,
            }
            .world(list, canvas);
        }
        Pass {
            raster: self,
            tiles: &mut caches[0],
            projection: &main,
            files,
            fraction,
        }
        .interface(canvas);
        self.tiles_by_view = caches;
        &self.frame
    }

    /// Whether a character has been drawn that [`Self::add_glyphs`] has given no glyph for.
    pub fn lacks_glyphs(&self) -> bool {
        self.typeface.lacks_glyphs()
    }

    /// Gives it glyphs of the embedded font, of which a page has none to begin with.
    pub fn add_glyphs(&mut self, glyphs: GlyphTable) {
        self.typeface.add_glyphs(glyphs);
        self.forget();
    }

    fn forget(&mut self) {
        (self.text, self.tiles_by_view) = default();
    }
}

/// The drawing of one view, or of the interface.
struct Pass<'a> {
    raster: &'a mut Raster,
    tiles: &'a mut maps::TileCache,
    projection: &'a Projection,
    files: &'a GameFiles,
    fraction: f32,
}

impl Pass<'_> {
    fn world(&mut self, list: &DrawList, canvas: &Canvas) {
        let mut layers: Vec<_> = canvas.layers().filter(|layer| layer.is_world()).collect();
        layers.dedup_by_key(|layer| layer.order());
        let mut layers = layers.into_iter().peekable();
        for item in list.items_in(&self.projection.view, self.fraction) {
            while let Some(layer) =
                layers.next_if(|&layer| DrawOrder::of_layer(layer) < item.order())
            {
                self.world_text(canvas, layer);
            }
            match item {
                DrawItem::Map(map) => self.map(map),
                DrawItem::Tile(map, tile) => self.loose_tile(map, &tile),
                DrawItem::Sprite(sprite) => self.sprite(sprite),
                DrawItem::Quads(batch) => self.quads(batch, list),
                DrawItem::Light(lighting) => self.light(lighting, list.fog()),
                DrawItem::Fog(fog) => self.fog(fog),
                _ => {}
            }
        }
        layers.for_each(|layer| self.world_text(canvas, layer));
    }
}
