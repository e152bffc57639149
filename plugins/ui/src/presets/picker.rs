//! A cursor with which the player picks one of some places in the world.

use bevy::math::FloatOrd;
use bevy::prelude::*;
use glyphstage_cells::{Align, Canvas, Cell, GridPlace, Layer};
use glyphstage_core::{CellPoint, PlayerSettings, View, WorldPoint};
use serde::{Deserialize, Serialize};

use crate::paint_context::PaintContext;
use crate::widget::{EventContext, IntrinsicSize, Response, TextMeasurer, Widget, WidgetInput};
use crate::widgets::paint_rows;
use crate::{Layout, Modal, Panel, Themes, UiValue, dispatch};

/// A modal that has the player pick a place, by the arrows or a click. It commits the place's index.
#[derive(Component, Clone, Debug, Default, PartialEq, Reflect, Serialize, Deserialize)]
#[reflect(Component)]
#[require(Layout = Layout::column().at(GridPlace::Top), Panel, Modal)]
#[non_exhaustive]
pub struct Picker {
    /// Markup that says what to pick.
    pub prompt: String,
    /// The middle of each place.
    pub places: Vec<Vec2>,
    /// The size of a place in world units.
    pub size: Vec2,
    /// The index of the place that the cursor is on.
    pub selected: usize,
}

impl Picker {
    /// A picker with its cursor on the first place.
    pub fn new(prompt: impl Into<String>, places: Vec<Vec2>, size: Vec2) -> Self {
        Self {
            prompt: prompt.into(),
            places,
            size,
            selected: 0,
        }
    }

    /// The nearest place in a direction, or with none the next in the list, so that all can be reached.
    fn neighbor(&self, arrow: IVec2) -> Option<usize> {
        let (here, way) = (
            *self.places.get(self.selected)?,
            arrow.as_vec2() * vec2(1.0, -1.0),
        );
        let ahead = self
            .places
            .iter()
            .enumerate()
            .filter(|(_, at)| (**at - here).dot(way) > 0.0);
        let nearest = ahead.min_by_key(|(_, at)| {
            FloatOrd((**at - here).dot(way) + 2.0 * (**at - here).perp_dot(way).abs())
        });
        Some(nearest.map_or((self.selected + 1) % self.places.len(), |(index, _)| index))
    }
}

impl Widget for Picker {
    fn measure(&mut self, texts: &mut TextMeasurer) -> IntrinsicSize {
        self.selected = self.selected.min(self.places.len().saturating_sub(1));
        let size = ivec2(texts.width(&self.prompt).max(1), 1);
        IntrinsicSize {
            size,
            min_width: 1,
            wrapping_text: None,
        }
    }

    fn paint(&self, context: &mut PaintContext) {
        let prompt = context.texts.resolve(&self.prompt);
        paint_rows(context, &prompt, Align::Center, false);
    }

    fn value(&self) -> UiValue {
        UiValue::Index(self.selected)
    }

    fn handle(&mut self, input: WidgetInput, _: &mut EventContext) -> Response {
        match input {
            WidgetInput::Confirm if !self.places.is_empty() => return Response::Commit,
            WidgetInput::Arrow(arrow) => self.selected = self.neighbor(arrow).unwrap_or(0),
            _ => return Response::Ignored,
        }
        Response::Handled
    }
}

/// Picks the place at a point, if this modal is a picker that has one there.
pub(crate) fn click_candidate(world: &mut World, modal: Entity, point: Vec2) {
    if let Some(mut picker) = world.get_mut::<Picker>(modal)
        && let Some(index) = picker
            .places
            .iter()
            .position(|&at| Rect::from_center_size(at, picker.size).contains(point))
    {
        picker.selected = index;
        dispatch::send(world, modal, WidgetInput::Confirm);
    }
}

pub(super) fn draw(
    pickers: Query<&Picker>,
    (view, themes, settings): (Res<View>, Res<Themes>, Res<PlayerSettings>),
    mut canvas: ResMut<Canvas>,
) {
    let theme = themes.current(*settings);
    for picker in pickers {
        let reach = vec2(picker.size.x + view.cell_extent().x, 0.0) / 2.0;
        if let Some(&at) = picker.places.get(picker.selected) {
            for (symbol, side) in [("[", -reach), ("]", reach)] {
                let cell: CellPoint = view.world_to_cell(WorldPoint(at + side));
                canvas
                    .layer(Layer::MODAL)
                    .put(cell, Cell::new(symbol, theme.on_surface(theme.accent)));
            }
        }
    }
}
