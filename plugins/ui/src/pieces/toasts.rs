//! Notices that slide in at the top right, one at a time.

use std::collections::VecDeque;

use bevy::prelude::*;
use glyphstage_cells::{Border, Canvas, CellColor, Layer};
use glyphstage_core::PlayerSettings;
use glyphstage_visual::LiveText;

use crate::brush::{Brush, Standing};
use crate::{Panel, Themes};

const MAX_WAITING: usize = 64;
const WIDTH: i32 = 40;
const SLIDE: f32 = 0.18;

/// One notice. It takes no input.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Toast {
    /// Markup in its border.
    pub title: String,
    /// Markup, which wraps.
    pub text: String,
    /// How long it stays: 3 seconds by default.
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

    fn whole_time(&self) -> f32 {
        self.seconds.max(0.0) + 2.0 * SLIDE
    }
}

/// The notices that have yet to show. They go on while the world is paused, and across scenes.
#[derive(Resource, Debug, Default)]
pub struct Toasts {
    queue: VecDeque<Toast>,
    time: f32,
}

impl Toasts {
    /// Shows a notice after those before it. With 64 waiting, the one that has waited longest is dropped.
    pub fn show(&mut self, toast: Toast) {
        if self.queue.len() > MAX_WAITING {
            self.queue.remove(1);
        }
        self.queue.push_back(toast);
    }

    /// The one that is showing.
    pub fn current(&self) -> Option<&Toast> {
        self.queue.front()
    }
}

pub(super) fn advance(time: Res<Time>, mut toasts: ResMut<Toasts>) {
    if let Some(whole) = toasts.current().map(Toast::whole_time) {
        toasts.time += time.delta_secs();
        if toasts.time >= whole {
            toasts.queue.pop_front();
            toasts.time = 0.0;
        }
    }
}

pub(super) fn draw(world: &mut World) {
    let toasts = world.resource::<Toasts>();
    let Some((toast, time)) = toasts.current().cloned().zip(Some(toasts.time)) else {
        return;
    };
    world.resource_scope(|world, mut canvas: Mut<Canvas>| {
        let (grid, texts) = (canvas.size().as_ivec2(), LiveText::of(world));
        let (settings, edge) = (world.resource::<PlayerSettings>(), Panel::EDGE.as_ivec2());
        let room = (WIDTH.min(grid.x) - 2 * edge.x).max(1);
        let text = texts.resolve(&toast.text).wrapped(room as u16);
        let size = (ivec2(room, text.size().y.max(1)) + 2 * edge).min(grid);
        let slid = (time.min(toast.whole_time() - time) / SLIDE).min(1.0);
        let slid = if settings.reduced_motion { 1.0 } else { slid };
        let shown = size.x as f32 * EaseFunction::QuadraticOut.sample_clamped(slid);
        let min = ivec2(grid.x - shown.round() as i32, 0);
        let mut brush = Brush {
            painter: &mut canvas.layer(Layer::NOTIFICATIONS),
            theme: world.resource::<Themes>().current(*settings),
            texts,
            standing: Standing::default(),
            area: IRect::from_corners(min, min + size),
            clip: IRect::from_corners(IVec2::ZERO, grid),
            hole: IRect::EMPTY,
            opacity: 1.0,
            backdrop: CellColor::Default,
            wrapped: None,
        };
        let panel = Panel::titled(toast.title).with_border(Border::Rounded);
        panel.paint(&mut brush);
        for (row, cells) in (edge.y..size.y - edge.y).zip(text.rows()) {
            brush.line(ivec2(edge.x, row), cells, brush.plain(), room);
        }
    });
}
