//! Notices that slide in at the right, one at a time.

use std::collections::VecDeque;

use bevy::prelude::*;
use glyphstage_cells::{Border, Canvas, CellColor, Layer, StyledText};
use glyphstage_core::{Notice, PlayerSettings};
use glyphstage_text::LiveText;
use serde::{Deserialize, Serialize};

use crate::paint_context::{InteractionState, PaintContext};
use crate::skin::SkinPainter;
use crate::{Panel, Themes};

const MAX_WAITING: usize = 64;
const WIDTH: i32 = 40;
/// The seconds that a toast takes to slide in, and again to slide out.
const SLIDE_SECONDS: f32 = 0.18;

/// One notice, which takes no input.
#[derive(Clone, Debug, PartialEq, Reflect, Serialize, Deserialize)]
#[non_exhaustive]
#[doc(alias = "Notification")]
pub struct Toast {
    /// Markup in the toast's border.
    pub title: String,
    /// The message, as markup. Long rows wrap.
    pub text: String,
    /// How long the toast stays: 3 seconds by default.
    pub seconds: f32,
}

impl Toast {
    /// A notice with no title.
    pub fn new(text: impl Into<String>) -> Self {
        Self {
            title: String::new(),
            text: text.into(),
            seconds: 3.0,
        }
    }

    /// Sets [`Self::title`].
    #[must_use]
    pub fn with_title(mut self, title: impl Into<String>) -> Self {
        self.title = title.into();
        self
    }

    /// Sets [`Self::seconds`].
    #[must_use]
    pub fn lasting(mut self, seconds: f32) -> Self {
        self.seconds = seconds;
        self
    }

    fn total_seconds(&self) -> f32 {
        self.seconds.max(0.0) + 2.0 * SLIDE_SECONDS
    }
}

/// The queue of notices. It keeps running while the world is paused, and across scenes.
#[derive(Resource, Debug, Default, Reflect, Clone, Serialize, Deserialize)]
#[reflect(Resource, Default)]
pub struct Toasts {
    queue: VecDeque<Toast>,
    time: f32,
    /// How many at the back of the queue have yet to be given their variables' values.
    unfilled: usize,
}

impl Toasts {
    /// Shows a notice after those before it. With 64 waiting, the one that has waited longest is dropped.
    pub fn show(&mut self, toast: Toast) {
        if self.queue.len() > MAX_WAITING {
            // The toast at the front is showing, so the next has waited longest.
            self.queue.remove(1);
        }
        self.queue.push_back(toast);
        self.unfilled += 1;
    }

    /// The toast that is showing.
    pub fn current(&self) -> Option<&Toast> {
        self.queue.front()
    }
}

pub(super) fn show_notice(notice: On<Notice>, mut toasts: ResMut<Toasts>) {
    let toast =
        Toast::new(StyledText::escape(&notice.text)).with_title(StyledText::escape(&notice.title));
    toasts.show(toast.lasting(notice.seconds));
}

/// A toast may wait a long time for its turn, and must tell of the tick in which it was asked for.
pub(crate) fn fill_new_toasts(world: &mut World) {
    let mut toasts = world.resource_mut::<Toasts>();
    let count = std::mem::take(&mut toasts.bypass_change_detection().unfilled);
    for index in toasts.queue.len().saturating_sub(count)..toasts.queue.len() {
        let (live, toast) = (
            LiveText::of(world),
            &world.resource::<Toasts>().queue[index],
        );
        let filled = (live.fill(&toast.title), live.fill(&toast.text));
        let toast = &mut world.resource_mut::<Toasts>().into_inner().queue[index];
        (toast.title, toast.text) = filled;
    }
}

pub(super) fn advance(time: Res<Time>, mut toasts: ResMut<Toasts>) {
    if let Some(total) = toasts.current().map(Toast::total_seconds) {
        toasts.time += time.delta_secs();
        if toasts.time >= total {
            toasts.queue.pop_front();
            toasts.time = 0.0;
        }
    }
}

/// The first row at which a toast of this size, at the right, covers neither the HUD nor the UI.
fn free_row(canvas: &Canvas, size: IVec2) -> i32 {
    let grid = canvas.size().as_ivec2();
    let find = |layers: &[Layer]| {
        let mut is_taken = vec![false; grid.y as usize];
        for at in layers.iter().flat_map(|&layer| canvas.written(layer)) {
            is_taken[at.y as usize] |= at.x >= grid.x - size.x;
        }
        let mut places = is_taken.windows(size.y.max(1) as usize);
        places.position(|rows| !rows.contains(&true))
    };
    let row = find(&[Layer::HUD, Layer::UI]).or_else(|| find(&[Layer::HUD]));
    row.unwrap_or(0) as i32
}

pub(super) fn draw(world: &mut World) {
    let toasts = world.resource::<Toasts>();
    let Some(toast) = toasts.current().cloned() else {
        return;
    };
    let time = toasts.time;
    world.resource_scope(|world, mut canvas: Mut<Canvas>| {
        let grid = canvas.size().as_ivec2();
        let texts = LiveText::of(world);
        let settings = world.resource::<PlayerSettings>();
        let edge = Panel::EDGE.as_ivec2();
        let room = (WIDTH.min(grid.x) - 2 * edge.x).max(1);
        let text = texts.resolve(&toast.text).wrapped(room as u16);
        let size = (ivec2(room, text.size().y.max(1)) + 2 * edge).min(grid);
        let progress = (time.min(toast.total_seconds() - time) / SLIDE_SECONDS).min(1.0);
        let progress = if settings.reduced_motion {
            1.0
        } else {
            progress
        };
        let shown = size.x as f32 * EaseFunction::QuadraticOut.sample_clamped(progress);
        let min = ivec2(grid.x - shown.round() as i32, free_row(&canvas, size));
        let mut skin = SkinPainter::begin(world, &mut canvas);
        let mut context = PaintContext {
            painter: &mut canvas.layer(Layer::NOTIFICATIONS),
            theme: world.resource::<Themes>().current(*settings),
            texts,
            interaction: InteractionState::default(),
            area: IRect::from_corners(min, min + size),
            clip: IRect::from_corners(min, min + size),
            cutout: IRect::EMPTY,
            opacity: 1.0,
            backdrop: CellColor::Default,
            wrapped: None,
            images: None,
            skin: skin.as_mut(),
        };
        let panel = Panel::titled(toast.title).with_border(Border::Rounded);
        panel.paint(&mut context);
        for (row, cells) in (edge.y..size.y - edge.y).zip(text.rows()) {
            context.print_cells(ivec2(edge.x, row), cells, context.text_style(), room);
        }
        if let Some(skin) = skin {
            skin.finish(&mut canvas);
        }
    });
}
