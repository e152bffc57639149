//! Translates a [`Layout`] into taffy's style.

use bevy::prelude::*;
use taffy::style_helpers::{auto, fr, length, minmax, percent};
use taffy::{AlignContent, AlignItems, Overflow, Size, Style};

use super::nodes::Node;
use crate::{CrossAlign, Flow, Justify, Layout, Length, Panel};

pub(super) fn flow_axis_of(layout: &Layout) -> Option<usize> {
    match layout.flow {
        Flow::Row if !layout.wrap => Some(0),
        Flow::Column if !layout.wrap => Some(1),
        _ => None,
    }
}

pub(super) fn taffy_size<T: taffy::prelude::FromLength>(cells: UVec2) -> Size<T> {
    let cells = cells.min(UVec2::splat(u16::MAX.into())).as_vec2();
    Size {
        width: length(cells.x),
        height: length(cells.y),
    }
}

pub(super) fn style_of(layout: &Layout, node: &Node, is_scroller: bool) -> Style {
    let amount = |number: f32| number.clamp(0.0, 1e4).max(0.0);
    let dimension = |side| match side {
        Length::Auto => auto(),
        Length::Cells(cells) => length(f32::from(cells)),
        Length::Percent(share) => percent(amount(share) / 100.0),
    };
    let near = layout
        .padding
        .saturating_add(Panel::EDGE * u32::from(node.is_panel));
    let mut far = near;
    // A scroll bar needs room of its own, except in a panel, where it is drawn on the border.
    if is_scroller && !node.is_panel {
        far[1 - node.scroll_axis] =
            far[1 - node.scroll_axis].saturating_add(1 + node.scroll_axis as u32);
    }
    let [near, far] = [near, far].map(taffy_size);
    let overflow = if is_scroller || layout.clip {
        Overflow::Hidden
    } else {
        Overflow::Visible
    };
    let mut style = Style {
        size: Size {
            width: dimension(layout.width),
            height: dimension(layout.height),
        },
        min_size: layout.min.map_or(Size::auto(), taffy_size),
        max_size: layout.max.map_or(Size::auto(), taffy_size),
        padding: taffy::Rect {
            left: near.width,
            top: near.height,
            right: far.width,
            bottom: far.height,
        },
        gap: taffy_size(layout.gap),
        flex_grow: amount(layout.grow),
        flex_shrink: amount(layout.shrink),
        overflow: taffy::Point {
            x: overflow,
            y: overflow,
        },
        align_content: AlignContent::START,
        align_items: match layout.align {
            CrossAlign::Stretch => AlignItems::STRETCH,
            CrossAlign::Start => AlignItems::START,
            CrossAlign::Center => AlignItems::SAFE_CENTER,
            CrossAlign::End => AlignItems::SAFE_END,
        },
        justify_content: match layout.justify {
            Justify::Start => AlignContent::START,
            Justify::Center => AlignContent::SAFE_CENTER,
            Justify::End => AlignContent::SAFE_END,
            Justify::Between => AlignContent::SPACE_BETWEEN,
            Justify::Around => AlignContent::SPACE_AROUND,
        },
        ..default()
    };
    if layout.wrap {
        style.flex_wrap = taffy::FlexWrap::Wrap;
    }
    match layout.flow {
        Flow::Row => {}
        Flow::Column => style.flex_direction = taffy::FlexDirection::Column,
        Flow::Grid(columns) => {
            style.display = taffy::Display::Grid;
            style.grid_template_columns = vec![minmax(length(0.0), fr(1.0)); columns.max(1).into()];
        }
    }
    if is_scroller && layout.min.is_none() {
        // However little room there is, one row of a scroller's contents stays visible.
        let edges = layout
            .padding
            .y
            .saturating_add(node.is_panel.into())
            .min(1 << 12);
        style.min_size.height =
            length((2 * edges + 1 + u32::from(node.scroll_axis == 0 && !node.is_panel)) as f32);
    }
    style
}
