//! What every widget has in common, and how input reaches one.

use bevy::ecs::component::Mutable;
use bevy::ecs::entity_disabling::Disabled;
use bevy::ecs::world::CommandQueue;
use bevy::prelude::*;
use bevy::reflect::GetTypeRegistration;
use glyphstage_cells::StyledText;
use glyphstage_core::{ActorVariables, Variables};
use glyphstage_input::{Bindings, DeviceKind, EditKey, InputFrame};
use glyphstage_visual::{LiveText, LiveTexts};

use crate::brush::{Brush, GUTTER, columns, first_row};
use crate::events::announce;
use crate::tree::{Dirty, Placed};
use crate::{
    Cancelled, Committed, Panel, ReadOnly, Settle, SettleSystems, UiTree, UiValue, ValueChanged,
    scroll,
};

pub(crate) fn plugin(app: &mut App) {
    app.add_systems(Settle, refresh_live_text.in_set(SettleSystems::Pieces));
}

#[derive(Clone, Copy)]
pub(crate) enum Input<'a> {
    Confirm,
    ConfirmReleased,
    Cancel,
    /// Columns to the right and rows down.
    Arrow(IVec2),
    Key(EditKey),
    Text(&'a str),
    Composing(&'a str),
    /// These three are in the widget's own cells.
    Press(IVec2),
    Drag(IVec2),
    Click(IVec2),
    /// Comes before a click, and also when the press ends elsewhere.
    Release,
    /// The press is broken off.
    Abort,
    /// A press has fallen outside the widget's modal.
    Outside,
    /// The focus moves on, or else is taken away.
    Blur {
        by_player: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Reply {
    Ignored,
    Taken,
    /// It takes the press, and no scroller may take that from it.
    Grab,
    Commit,
    Cancel,
}

pub(crate) struct Context<'a> {
    pub(crate) entity: Entity,
    /// Its contents on the grid.
    pub(crate) area: IRect,
    /// How many of its rows can be seen at once.
    pub(crate) page: i32,
    /// One of its rows to scroll into view.
    pub(crate) reveal: Option<i32>,
    /// Whether to despawn it, once the game has been told.
    pub(crate) closes: bool,
    pub(crate) commands: &'a mut CommandQueue,
}

/// The room that a widget would like.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Natural {
    pub(crate) size: IVec2,
    pub(crate) min_width: i32,
    /// Text that takes more rows where it has less width.
    pub(crate) wraps: Option<StyledText>,
}

impl Natural {
    /// One row: the gutter, a label if there is one, and then this many columns.
    pub(crate) fn control(label: &str, width: i32, texts: &mut Measurer) -> Self {
        let label = texts.width(label);
        Self {
            size: ivec2(GUTTER + label + label.min(1) + width, 1),
            min_width: GUTTER + width.min(8),
            wraps: None,
        }
    }
}

/// Resolves a widget's texts, and notes whether any shows a variable or a control.
pub(crate) struct Measurer<'a> {
    texts: LiveText<'a>,
    is_live: bool,
}

impl Measurer<'_> {
    pub(crate) fn resolve(&mut self, markup: &str) -> StyledText {
        self.is_live |= markup.contains('{');
        self.texts.resolve(markup)
    }

    pub(crate) fn is_live(&self) -> bool {
        self.is_live
    }

    pub(crate) fn width(&mut self, markup: &str) -> i32 {
        columns(first_row(&self.resolve(markup)))
    }
}

pub(crate) trait Widget: Component<Mutability = Mutable> + GetTypeRegistration {
    /// Whether it takes the focus and presses.
    const IS_CONTROL: bool = true;

    /// Also brings its fields within their limits.
    fn measure(&mut self, texts: &mut Measurer) -> Natural;

    fn paint(&self, brush: &mut Brush);

    fn value(&self) -> UiValue {
        UiValue::None
    }

    fn handle(&mut self, _: Input, _: &mut Context) -> Reply {
        Reply::Ignored
    }

    /// Drops any draft, since the game has set the value, and says whether there was one.
    fn abandon_edit(&mut self) -> bool {
        false
    }

    /// The column of its caret at a width, if it takes text.
    fn caret(&self, _width: i32) -> Option<i32> {
        None
    }
}

/// A widget's functions, for code that knows only its entity.
#[derive(Clone, Copy)]
pub(crate) struct Kind {
    pub(crate) is_control: bool,
    pub(crate) paint: fn(EntityRef, &mut Brush),
    pub(crate) caret: fn(EntityRef, i32) -> Option<i32>,
    handle: fn(EntityWorldMut, Input, &mut Context) -> Option<(Reply, UiValue)>,
}

impl Kind {
    fn of<W: Widget>() -> Self {
        Self {
            is_control: W::IS_CONTROL,
            paint: |entity, brush| _ = entity.get::<W>().map(|widget| widget.paint(brush)),
            caret: |entity, width| entity.get::<W>()?.caret(width),
            handle: |mut entity, input, context| {
                let mut widget = entity.get_mut::<W>()?;
                Some((widget.handle(input, context), widget.value()))
            },
        }
    }
}

/// What the UI knows of the widget on this entity.
#[derive(Component)]
pub(crate) struct Slot {
    pub(crate) kind: Kind,
    pub(crate) natural: Natural,
    pub(crate) wrapped: Option<StyledText>,
    /// The value that the game was last told of.
    told: UiValue,
}

/// Changes whenever the widget's text may have, though the widget has not.
#[derive(Component)]
struct Live;

pub(crate) fn register<W: Widget>(app: &mut App) {
    let forget = |removed: On<Remove, W>, mut commands: Commands| {
        commands.entity(removed.entity).try_remove::<(Slot, Live)>();
    };
    app.register_type::<W>()
        .add_observer(forget)
        .add_systems(Settle, take_in::<W>.in_set(SettleSystems::Widgets));
}

fn take_in<W: Widget>(
    mut changed: Query<
        (Entity, &mut W, Option<&mut Slot>, Has<Live>),
        (Or<(Changed<W>, Changed<Live>)>, Allow<Disabled>),
    >,
    live: LiveTexts,
    tree: Res<UiTree>,
    mut dirty: ResMut<Dirty>,
    mut commands: Commands,
) {
    let mut news = Vec::new();
    for (entity, mut widget, slot, was_live) in &mut changed {
        let mut texts = Measurer {
            texts: live.get(),
            is_live: false,
        };
        let (natural, value) = (widget.measure(&mut texts), widget.value());
        if texts.is_live && !was_live {
            commands.entity(entity).try_insert(Live);
        }
        let Some(mut slot) = slot else {
            commands.entity(entity).try_insert(Slot {
                kind: Kind::of::<W>(),
                natural,
                wrapped: None,
                told: value,
            });
            continue;
        };
        if slot.natural != natural {
            // New text of the same size, which has room for that, moves nothing.
            let has_room = (tree.node(entity)).is_some_and(|it| it.inner.width() >= natural.size.x);
            if has_room && slot.natural.size == natural.size {
                slot.wrapped.clone_from(&natural.wraps);
            } else {
                dirty.0.insert(entity);
            }
            slot.natural = natural;
        }
        if slot.told != value {
            slot.told = value.clone();
            news.push((entity, value, widget.abandon_edit()));
        }
    }
    if !news.is_empty() {
        commands.queue(|world: &mut World| tell_of_writes(world, news));
    }
}

fn tell_of_writes(world: &mut World, mut news: Vec<(Entity, UiValue, bool)>) {
    news.sort_by_key(|&(entity, ..)| world.get::<glyphstage_core::SpawnKey>(entity).copied());
    for (entity, value, was_editing) in news {
        if was_editing {
            announce(world, Cancelled { entity });
        }
        announce(world, ValueChanged::new(entity, value, false));
    }
}

fn refresh_live_text(
    (variables, bindings, frame): (Res<Variables>, Res<Bindings>, Res<InputFrame>),
    actors: Query<(), (Changed<ActorVariables>, Allow<Disabled>)>,
    mut gone: RemovedComponents<ActorVariables>,
    mut device: Local<DeviceKind>,
    mut widgets: Query<&mut Live, Allow<Disabled>>,
    panels: Query<(Entity, &Panel)>,
    mut dirty: ResMut<Dirty>,
) {
    let has_switched = std::mem::replace(&mut *device, frame.device()) != frame.device();
    if has_switched || bindings.is_changed() {
        let hinting = panels.iter().filter(|(_, panel)| panel.help.contains('{'));
        dirty.0.extend(hinting.map(|(entity, _)| entity));
    }
    let has_news = gone.read().count() > 0 || variables.is_changed() || !actors.is_empty();
    if has_switched || has_news || bindings.is_changed() {
        widgets.iter_mut().for_each(|mut live| live.set_changed());
    }
}

/// Gives a widget some input, and tells the game what came of it.
pub(crate) fn send(world: &mut World, entity: Entity, input: Input) -> Reply {
    let is_ending = matches!(
        input,
        Input::Abort | Input::Release | Input::ConfirmReleased | Input::Blur { .. }
    );
    let Some(kind) = world.get::<Slot>(entity).map(|slot| slot.kind) else {
        return Reply::Ignored;
    };
    if world.get::<ReadOnly>(entity).is_some() && !is_ending {
        return Reply::Ignored;
    }
    let placed = world.resource::<UiTree>().place(world, entity);
    let mut commands = CommandQueue::default();
    let mut context = Context {
        entity,
        area: placed.as_ref().map(Placed::content).unwrap_or_default(),
        page: placed.map_or(1, |it| it.inner().height().max(1)),
        reveal: None,
        closes: false,
        commands: &mut commands,
    };
    let handled = (kind.handle)(world.entity_mut(entity), input, &mut context);
    let (reply, value) = handled.unwrap_or((Reply::Ignored, UiValue::None));
    let Context { reveal, closes, .. } = context;
    if let Some(row) = reveal {
        scroll::reveal_row(world, entity, row);
    }
    commands.apply(world);
    report(world, entity, reply, value);
    if closes {
        let _ = world.try_despawn(entity);
    }
    reply
}

/// Tells the game what the player has done to a widget, whose value is now this.
pub(crate) fn report(world: &mut World, entity: Entity, reply: Reply, value: UiValue) {
    if let Some(mut slot) = world.get_mut::<Slot>(entity)
        && slot.told != value
    {
        slot.told = value.clone();
        announce(world, ValueChanged::new(entity, value.clone(), true));
    }
    match reply {
        Reply::Commit => announce(world, Committed { entity, value }),
        Reply::Cancel => announce(world, Cancelled { entity }),
        Reply::Ignored | Reply::Taken | Reply::Grab => {}
    }
}
