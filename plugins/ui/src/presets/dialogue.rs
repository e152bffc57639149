//! Speech that is typed out page by page, and may end in a choice.

use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;
use glyphstage_cells::GridPlace;
use glyphstage_cells::{Cell, StyledText};
use glyphstage_core::{PlayerSettings, SpawnKey};
use serde::{Deserialize, Serialize};

use crate::paint_context::{GUTTER, PaintContext};
use crate::widget::{EventContext, IntrinsicSize, Response, TextMeasurer, Widget, WidgetInput};
use crate::widgets::{move_cursor, paint_rows_of_item};
use crate::{Dismiss, Icon, Layout, Modal, Panel, UiTree, UiValue};

const WIDTH: u16 = 50;
const ROWS: usize = 3;

fn layout() -> Layout {
    Layout::column().with_width(WIDTH).at(GridPlace::Bottom)
}

/// A modal box of speech. A new dialogue shows once the earlier ones have ended.
///
/// `confirm` or a click finishes the typing, or else turns the page: one effect to a press. At the end
/// it is despawned, with a [`Committed`](crate::Committed) that has the choice if there was one, or
/// with a [`Cancelled`](crate::Cancelled) if the player backed out of the choices.
///
/// ```
/// # use bevy::prelude::*;
/// # use glyphstage_ui::*;
/// fn greet(mut commands: Commands) {
///     let offer = Dialogue::new("Smith", ["A fine day.", "Want a sword?"]).with_choices(["Yes", "No"]);
///     commands.spawn(offer).observe(|answer: On<Committed>| {
///         info!("sold: {}", answer.value == UiValue::Index(0));
///     });
/// }
/// ```
#[derive(Component, Clone, Debug, PartialEq, Reflect, Deserialize)]
#[reflect(Component, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[require(Layout = layout(), Panel, Modal = Modal::new(Dismiss::Never))]
#[non_exhaustive]
pub struct Dialogue {
    /// Markup for the box's title.
    pub speaker: String,
    /// The pages, as markup. A page of more than three rows is shown three rows at a time.
    pub pages: Vec<String>,
    /// The choices, as markup, which are offered under the last page.
    pub choices: Vec<String>,
    /// The indices of the choices that are greyed out, and cannot be chosen.
    pub disabled: Vec<usize>,
    /// Whether the player cannot back out, as long as there is something to choose.
    pub must_choose: bool,
    /// The speed of typing in graphemes a second: 20 by default, times the player's text speed.
    pub speed: f32,
    /// The speaker's picture, which stands on the box.
    pub portrait: Option<Icon>,
    #[serde(skip)]
    #[reflect(ignore, clone)]
    progress: Progress,
}

#[derive(Clone, Debug, Default, PartialEq)]
struct Progress {
    page: usize,
    text: StyledText,
    /// The first of the page's wrapped rows that shows.
    row: usize,
    /// How many graphemes have been typed, from the start of that row.
    typed: f32,
    /// The choice that the cursor is on, once they show.
    cursor: Option<usize>,
    /// The choices, once they show.
    choices: Vec<StyledText>,
    /// The columns that the layout has given it, once it has been laid out.
    width: Option<i32>,
}

impl Default for Dialogue {
    fn default() -> Self {
        Self::new("", [""; 0])
    }
}

impl Dialogue {
    /// A dialogue of pages that someone says. An empty speaker makes it narration.
    pub fn new(
        speaker: impl Into<String>,
        pages: impl IntoIterator<Item = impl Into<String>>,
    ) -> Self {
        Self {
            speaker: speaker.into(),
            pages: pages.into_iter().map(Into::into).collect(),
            choices: Vec::new(),
            disabled: Vec::new(),
            must_choose: false,
            speed: 20.0,
            portrait: None,
            progress: Progress::default(),
        }
    }

    /// Sets [`Self::choices`].
    #[must_use]
    pub fn with_choices(mut self, choices: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.choices = choices.into_iter().map(Into::into).collect();
        self
    }

    /// The whole of the page that is showing, and the choice under the cursor once there are choices.
    pub(crate) fn page_and_cursor(&self) -> (&StyledText, Option<usize>) {
        (&self.progress.text, self.progress.cursor)
    }

    /// The rows that show at a width, and whether the page has more after them.
    fn visible_rows(&self, width: i32) -> (Vec<Vec<Cell>>, bool) {
        let wrapped = self
            .progress
            .text
            .wrapped(width.clamp(1, u16::MAX.into()) as u16);
        let first = self
            .progress
            .row
            .min(wrapped.rows().count().saturating_sub(1));
        let mut rows = wrapped.rows().skip(first).map(<[Cell]>::to_vec);
        (rows.by_ref().take(ROWS).collect(), rows.next().is_some())
    }

    /// Each choice wrapped to a width, with the row that it begins on.
    fn wrapped_choices(&self, width: i32) -> impl Iterator<Item = (i32, StyledText)> {
        let room = (width - GUTTER).clamp(1, u16::MAX.into()) as u16;
        self.progress
            .choices
            .iter()
            .scan(ROWS as i32, move |next, choice| {
                let (row, mut text) = (*next, choice.wrapped(room));
                if text.rows().next().is_none() {
                    text = StyledText::plain(" ");
                }
                *next += text.size().y;
                Some((row, text))
            })
    }

    fn is_typed(&self, width: i32) -> bool {
        self.progress.typed >= self.visible_rows(width).0.concat().len() as f32
    }

    fn is_last(&self, width: i32) -> bool {
        self.progress.page + 1 >= self.pages.len() && !self.visible_rows(width).1
    }

    fn type_more(&mut self, graphemes: f32, width: i32) {
        self.progress.typed += graphemes;
        if self.is_typed(width) && self.is_last(width) && !self.choices.is_empty() {
            let first = self.first_enabled().unwrap_or(0);
            self.progress.cursor.get_or_insert(first);
        }
    }

    fn first_enabled(&self) -> Option<usize> {
        (0..self.choices.len()).find(|index| !self.disabled.contains(index))
    }

    fn choose(&mut self, index: usize) -> Response {
        self.progress.cursor = Some(index);
        if self.disabled.contains(&index) {
            Response::Handled
        } else {
            Response::Commit
        }
    }

    /// Finishes the typing, or else shows the next rows or page, or else ends the dialogue.
    fn advance(&mut self, width: i32) -> Response {
        if !self.is_typed(width) {
            self.type_more(f32::INFINITY, width);
        } else if self.is_last(width) && !self.choices.is_empty() {
            // An empty page has nothing to type, and its choices must show before one is taken.
            self.type_more(0.0, width);
        } else if self.is_last(width) {
            return Response::Commit;
        } else if self.visible_rows(width).1 {
            self.progress.row += ROWS;
            self.progress.typed = 0.0;
        } else {
            let page = self.progress.page + 1;
            self.progress = Progress {
                page,
                width: Some(width),
                ..default()
            };
        }
        Response::Handled
    }

    fn handle_choice(
        &mut self,
        cursor: usize,
        input: WidgetInput,
        context: &mut EventContext,
    ) -> Response {
        let count = self.choices.len();
        match input {
            WidgetInput::Confirm => self.choose(cursor),
            WidgetInput::Cancel if self.must_choose && self.first_enabled().is_some() => {
                Response::Handled
            }
            WidgetInput::Cancel => Response::Cancel,
            WidgetInput::Click(at) => {
                let clicked = self
                    .wrapped_choices(context.area.width())
                    .position(|(row, text)| (row..row + text.size().y).contains(&at.y));
                clicked.map_or(Response::Handled, |index| self.choose(index))
            }
            _ => {
                let next = move_cursor(cursor, count, input, context.page, true);
                self.progress.cursor = next.or(Some(cursor));
                let choice =
                    next.and_then(|next| self.wrapped_choices(context.area.width()).nth(next));
                // Going down, its last row is brought into view, and so all of it.
                let is_down = next > Some(cursor);
                context.reveal =
                    choice.map(|(row, text)| row + (text.size().y - 1) * i32::from(is_down));
                Response::Handled
            }
        }
    }
}

impl Widget for Dialogue {
    fn measure(&mut self, texts: &mut TextMeasurer) -> IntrinsicSize {
        let page = self.pages.get(self.progress.page);
        self.progress.text = texts.resolve(page.map_or("", String::as_str));
        let shown = self.progress.cursor.map_or(0, |_| self.choices.len());
        let choices = self.choices[..shown].iter();
        self.progress.choices = choices.map(|choice| texts.resolve(choice)).collect();
        let width = self
            .progress
            .width
            .unwrap_or(i32::from(WIDTH) - 2 * Panel::EDGE.x as i32);
        let last = self.wrapped_choices(width).last();
        IntrinsicSize {
            size: ivec2(
                WIDTH.into(),
                last.map_or(ROWS as i32, |(row, text)| row + text.size().y),
            ),
            min_width: 1,
            wrapping_text: None,
        }
    }

    fn paint(&self, context: &mut PaintContext) {
        if let Some(portrait) = &self.portrait {
            paint_portrait(portrait, context);
        }
        let width = context.size().x;
        let mut left = self.progress.typed as usize;
        for (row, cells) in (0..).zip(self.visible_rows(width).0) {
            let shown = &cells[..left.min(cells.len())];
            left -= shown.len();
            context.print_cells(ivec2(0, row), shown, context.text_style(), width);
        }
        if let Some(cursor) = self.progress.cursor {
            for (index, (row, choice)) in self.wrapped_choices(width).enumerate() {
                context.interaction.is_disabled = self.disabled.contains(&index);
                paint_rows_of_item(context, row, choice.rows(), index == cursor);
            }
        } else if self.is_typed(width) {
            let mark = if self.is_last(width) { "■" } else { "▼" };
            // The mark goes in the panel's margin, where it covers no text.
            context.area.max.x += 1;
            context.clip.max.x += 1;
            context.print_plain(
                ivec2(width, ROWS as i32 - 1),
                mark,
                context.theme.on_surface(context.theme.accent),
            );
        }
    }

    fn value(&self) -> UiValue {
        let cursor = self.progress.cursor.unwrap_or(0);
        if self.choices.is_empty() {
            UiValue::None
        } else {
            UiValue::Index(cursor)
        }
    }

    fn handle(&mut self, input: WidgetInput, context: &mut EventContext) -> Response {
        let response = match (self.progress.cursor, input) {
            (Some(cursor), _) => self.handle_choice(cursor, input, context),
            (
                None,
                WidgetInput::Confirm
                | WidgetInput::Cancel
                | WidgetInput::Click(_)
                | WidgetInput::Outside,
            ) => self.advance(context.area.width()),
            (None, _) => Response::Ignored,
        };
        context.closes = matches!(response, Response::Commit | Response::Cancel);
        response
    }
}

/// Paints above the box's top left, outside the node's own area.
fn paint_portrait(portrait: &Icon, context: &mut PaintContext) {
    let own = (context.area, context.clip);
    let foot = context.clip.min - ivec2(0, 1);
    let area = IRect::from_corners(foot, foot + portrait.cells() * ivec2(1, -1));
    let backing = IRect::from_corners(area.min - ivec2(2, 0), area.max + ivec2(2, 0));
    (context.area, context.clip) = (backing, backing);
    context.fill(
        IRect::from_corners(IVec2::ZERO, backing.size()),
        Cell::new(" ", context.text_style()),
    );
    context.area = area;
    portrait.paint(context);
    (context.area, context.clip) = own;
}

pub(super) fn advance_typing(
    time: Res<Time>,
    settings: Res<PlayerSettings>,
    tree: Res<UiTree>,
    mut dialogues: Query<(Entity, &mut Dialogue)>,
) {
    for (entity, mut dialogue) in &mut dialogues {
        let width = tree.node(entity).map(|node| node.inner.width());
        if width.is_some() && dialogue.progress.width != width {
            dialogue.progress.width = width;
        }
        if dialogue.progress.cursor.is_none()
            && let Some(node) = tree.node(entity)
        {
            let speed = dialogue.speed * settings.text_speed;
            let graphemes = if speed > 0.0 {
                speed * time.delta_secs()
            } else {
                f32::INFINITY
            };
            dialogue.type_more(graphemes.max(0.0), node.inner.width());
        }
    }
}

/// Marks a dialogue that is disabled only until the earlier ones have ended.
#[derive(Component, Default)]
pub(crate) struct Queued;

/// Keeps one dialogue open and queues the rest, oldest first. Also titles each with its speaker.
pub(crate) fn update_dialogue_queue(
    mut open: Query<(&SpawnKey, Entity, &Dialogue, &mut Panel)>,
    queued: Query<(&SpawnKey, Entity), (With<Queued>, With<Disabled>)>,
    tree: Res<UiTree>,
    mut commands: Commands,
) {
    let mut open: Vec<_> = open.iter_mut().collect();
    // A dialogue that is already on screen stays there, even if an older one has been enabled.
    open.sort_by_key(|&(&key, entity, ..)| (tree.node(entity).is_none(), key));
    let next = queued.iter().min().filter(|(key, _)| {
        open.first()
            .is_none_or(|(first_key, first, ..)| tree.node(*first).is_none() && first_key > key)
    });
    if let Some((_, next)) = next {
        commands.entity(next).remove::<(Queued, Disabled)>();
    }
    for (position, (_, entity, dialogue, panel)) in open.iter_mut().enumerate() {
        if !dialogue.speaker.is_empty() && panel.title != dialogue.speaker {
            panel.title.clone_from(&dialogue.speaker);
        }
        if position > 0 || next.is_some() {
            commands.entity(*entity).insert((Queued, Disabled));
        }
    }
}

#[derive(Serialize, Deserialize)]
pub(super) struct SavedDialogue {
    speaker: String,
    pages: Vec<String>,
    choices: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    disabled: Vec<usize>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    must_choose: bool,
    speed: f32,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    portrait: Option<Icon>,
    page: usize,
    row: usize,
    typed: f32,
    cursor: Option<usize>,
}

pub(super) fn store(dialogue: &Dialogue, _: Entity, _: &World) -> SavedDialogue {
    let Dialogue {
        speaker,
        pages,
        choices,
        disabled,
        must_choose,
        speed,
        portrait,
        progress,
    } = dialogue.clone();
    SavedDialogue {
        speaker,
        pages,
        choices,
        disabled,
        must_choose,
        speed,
        portrait,
        page: progress.page,
        row: progress.row,
        typed: progress.typed,
        cursor: progress.cursor,
    }
}

pub(super) fn restore(entity: &mut EntityWorldMut, stored: SavedDialogue) {
    entity.insert(Dialogue {
        progress: Progress {
            page: stored.page,
            row: stored.row,
            typed: stored.typed,
            cursor: stored
                .cursor
                .filter(|&cursor| cursor < stored.choices.len()),
            ..default()
        },
        speaker: stored.speaker,
        pages: stored.pages,
        choices: stored.choices,
        disabled: stored.disabled,
        must_choose: stored.must_choose,
        speed: stored.speed,
        portrait: stored.portrait,
    });
}
