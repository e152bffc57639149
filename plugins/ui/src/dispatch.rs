//! Delivers input to a widget, and reports the result to the game.

use bevy::ecs::world::CommandQueue;
use bevy::prelude::*;

use crate::events::emit;
use crate::tree::PlacedNode;
use crate::widget::{EventContext, Response, WidgetInput, WidgetState};
use crate::{Cancelled, Committed, List, ReadOnly, UiTree, UiValue, ValueChanged, scrolling};

/// Sends input to a widget, and reports the result to the game.
pub(crate) fn send(world: &mut World, entity: Entity, input: WidgetInput) -> Response {
    // These reach a read-only widget too, so that one made read-only mid-press is not left held.
    let is_ending = matches!(
        input,
        WidgetInput::Abort
            | WidgetInput::Release
            | WidgetInput::ConfirmReleased
            | WidgetInput::Blur { .. }
    );
    let Some(vtable) = world.get::<WidgetState>(entity).map(|state| state.vtable) else {
        return Response::Ignored;
    };
    if world.get::<ReadOnly>(entity).is_some() && !is_ending {
        return Response::Ignored;
    }
    let placed = world.resource::<UiTree>().place(world, entity);
    let mut commands = CommandQueue::default();
    let mut context = EventContext {
        entity,
        area: placed.as_ref().map(PlacedNode::content).unwrap_or_default(),
        page: placed.map_or(1, |placed| placed.inner().height().max(1)),
        reveal: None,
        closes: false,
        commands: &mut commands,
    };
    let handled = (vtable.handle)(world.entity_mut(entity), input, &mut context);
    let (mut response, value) = handled.unwrap_or((Response::Ignored, UiValue::None));
    // A widget cannot read the world, where a list's rows are.
    if response == Response::Commit && List::refuses(world, entity) {
        response = Response::Handled;
    }
    let EventContext { reveal, closes, .. } = context;
    if let Some(row) = reveal {
        scrolling::reveal_row(world, entity, row);
    }
    commands.apply(world);
    report(world, entity, response, value);
    if closes {
        let _ = world.try_despawn(entity);
    }
    response
}

/// Emits the events for a widget's response to the player. `value` is the widget's value now.
pub(crate) fn report(world: &mut World, entity: Entity, response: Response, value: UiValue) {
    if let Some(mut state) = world.get_mut::<WidgetState>(entity)
        && state.reported_value != value
    {
        state.reported_value = value.clone();
        emit(world, ValueChanged::new(entity, value.clone(), true));
    }
    match response {
        Response::Commit => emit(world, Committed { entity, value }),
        Response::Cancel => emit(world, Cancelled { entity }),
        Response::Ignored | Response::Handled | Response::Grab => {}
    }
}
