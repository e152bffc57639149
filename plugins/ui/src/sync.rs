//! Measures widgets that have changed, and reports the values that the game has set.

use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;
use glyphstage_core::{
    ActorVariables, LanguageTag, PlayerSettings, SpawnKey, Variables, is_restoring,
};
use glyphstage_input::{Bindings, DeviceKind, InputFrame, PadFamily};
use glyphstage_text::LiveText;

use crate::events::emit;
use crate::schedule::{UiUpdate, UiUpdateSystems};
use crate::tree::DirtyNodes;
use crate::widget::{TextMeasurer, Widget, WidgetState, WidgetVTable};
use crate::{Cancelled, Panel, UiTree, UiValue, ValueChanged};

/// Marks a widget whose text shows a variable or a binding. The marker is flagged as changed when
/// that text may have changed, so that the widget is measured again.
#[derive(Component, Clone, PartialEq, Eq)]
pub(crate) struct HasLiveText {
    /// Whether the text can change while no variable does, and so is measured every time.
    pub(crate) is_volatile: bool,
}

/// The device and the language that the texts were last measured for.
#[derive(Resource, Clone, Default)]
pub(crate) struct ShownDevice((DeviceKind, PadFamily, Option<LanguageTag>));

/// How many types of widget have been registered.
#[derive(Resource, Default)]
struct WidgetCount(usize);

/// The system of the nth type of widget to be registered, counted from 1.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct NthWidget(usize);

/// Adds a type of widget. Types are synced in the order of their registration, which fixes the
/// order of the events that they send.
pub(crate) fn register<W: Widget>(app: &mut App) {
    let remove_state = |removed: On<Remove, W>, mut commands: Commands| {
        commands
            .entity(removed.entity)
            .try_remove::<(WidgetState, HasLiveText)>();
    };
    let mut count = app.world_mut().get_resource_or_init::<WidgetCount>();
    count.0 += 1;
    let position = count.0;
    // With no sync point between types, all widgets are measured before any observer runs.
    let system = sync_widgets::<W>
        .in_set(UiUpdateSystems::Widgets)
        .in_set(NthWidget(position))
        .after_ignore_deferred(NthWidget(position - 1));
    app.register_type::<W>()
        .add_observer(remove_state.run_if(not(is_restoring)))
        .add_systems(UiUpdate, system);
}

/// Measures each changed widget of one type, and reports any value that the game has set.
fn sync_widgets<W: Widget>(
    mut access: ParamSet<(
        Query<(Entity, &mut W), (Or<(Changed<W>, Changed<HasLiveText>)>, Allow<Disabled>)>,
        &World,
        (
            Query<(&mut W, Option<&mut WidgetState>, Option<&HasLiveText>), Allow<Disabled>>,
            ResMut<DirtyNodes>,
        ),
    )>,
    tree: Res<UiTree>,
    mut commands: Commands,
) {
    // A text can read any part of the world, so each widget is taken out while it is measured.
    let take = |(entity, mut widget): (Entity, Mut<W>)| (entity, std::mem::take(&mut *widget));
    let taken: Vec<_> = access.p0().iter_mut().map(take).collect();
    let mut changes = Vec::new();
    for (entity, mut measured) in taken {
        let mut texts = TextMeasurer::new(LiveText::of(access.p1()).on(entity));
        // Measuring clamps the widget's fields, so it comes before reading the value.
        let intrinsic = measured.measure(&mut texts);
        let (value, marker) = (measured.value(), texts.marker());
        let (mut widgets, mut dirty) = access.p2();
        let Ok((mut widget, state, old_marker)) = widgets.get_mut(entity) else {
            continue;
        };
        *widget = measured;
        if let Some(marker) = marker.filter(|marker| Some(marker) != old_marker) {
            commands.entity(entity).try_insert(marker);
        }
        let Some(mut state) = state else {
            commands.entity(entity).try_insert(WidgetState {
                vtable: WidgetVTable::of::<W>(),
                intrinsic,
                wrapped: None,
                reported_value: value,
            });
            continue;
        };
        if state.intrinsic != intrinsic {
            // New text of the same size needs no layout, as long as it fits without wrapping.
            let has_room = tree
                .node(entity)
                .is_some_and(|node| node.inner.width() >= intrinsic.size.x);
            if has_room && state.intrinsic.size == intrinsic.size {
                state.wrapped.clone_from(&intrinsic.wrapping_text);
            } else {
                dirty.0.insert(entity);
            }
            state.intrinsic = intrinsic;
        }
        if state.reported_value != value {
            state.reported_value = value.clone();
            let was_editing = widget.abandon_edit();
            changes.push(ValueSetByGame {
                entity,
                value,
                was_editing,
            });
        }
    }
    if !changes.is_empty() {
        commands.queue(|world: &mut World| report_values_set_by_game(world, changes));
    }
}

struct ValueSetByGame {
    entity: Entity,
    value: UiValue,
    /// Whether the new value replaced an edit that the player had begun.
    was_editing: bool,
}

fn report_values_set_by_game(world: &mut World, mut changes: Vec<ValueSetByGame>) {
    // A query's order depends on archetypes, so it is not the same after a load.
    changes.sort_by_key(|change| world.get::<SpawnKey>(change.entity).copied());
    for ValueSetByGame {
        entity,
        value,
        was_editing,
    } in changes
    {
        if was_editing {
            emit(world, Cancelled { entity });
        }
        emit(world, ValueChanged::new(entity, value, false));
    }
}

/// Has live texts measured again after a change to a variable, a binding or the input device.
pub(crate) fn refresh_live_text(
    variables: Res<Variables>,
    bindings: Res<Bindings>,
    (frame, settings): (Res<InputFrame>, Res<PlayerSettings>),
    actors: Query<(), (Changed<ActorVariables>, Allow<Disabled>)>,
    mut removed: RemovedComponents<ActorVariables>,
    mut device: ResMut<ShownDevice>,
    mut widgets: Query<&mut HasLiveText, Allow<Disabled>>,
    panels: Query<(Entity, &Panel)>,
    mut dirty: ResMut<DirtyNodes>,
) {
    let shown = (frame.device(), frame.pad_family(), settings.language);
    let old = std::mem::replace(&mut device.0, shown);
    let device_changed = old != shown;
    if device_changed || bindings.is_changed() {
        let with_key_hints = panels
            .iter()
            .filter(|(_, panel)| panel.help.contains('{') || old.2 != shown.2);
        dirty.0.extend(with_key_hints.map(|(entity, _)| entity));
    }
    let variables_changed =
        removed.read().count() > 0 || variables.is_changed() || !actors.is_empty();
    let has_changed = device_changed || variables_changed || bindings.is_changed();
    for mut marker in &mut widgets {
        if has_changed || marker.is_volatile {
            marker.set_changed();
        }
    }
}
