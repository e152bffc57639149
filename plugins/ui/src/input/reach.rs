//! Keeps the menus within a player's reach, whatever is rebound.

use bevy::prelude::*;
use glyphstage_input::{Bindings, Control};

use super::keys::UI_ACTIONS;

/// Whether a control works one of the menus' actions and none of the others.
pub(crate) fn is_unshared(bindings: &Bindings, control: Control) -> bool {
    bindings
        .actions_on(control)
        .filter(|action| UI_ACTIONS.contains(action))
        .count()
        <= 1
}

/// Whether every keyboard has a control, and every renderer hears it. A terminal hears no modifier alone.
pub(crate) fn is_plain_key(control: Control) -> bool {
    use KeyCode::{
        AltLeft, AltRight, CapsLock, ControlLeft, ControlRight, ShiftLeft, ShiftRight, SuperLeft,
        SuperRight,
    };
    match control {
        Control::Key(
            AltLeft | AltRight | CapsLock | ControlLeft | ControlRight | ShiftLeft | ShiftRight
            | SuperLeft | SuperRight,
        ) => false,
        _ => matches!(control, Control::Key(_) | Control::Char(_)),
    }
}

fn are_menus_usable(bindings: &Bindings) -> bool {
    let works = |&control: &Control| is_plain_key(control) && is_unshared(bindings, control);
    UI_ACTIONS.iter().all(|action| {
        bindings
            .lanes(action)
            .map(|lane| bindings.controls(action, lane))
            .all(|controls| {
                // Menus have a button to go back by, so `cancel` may be unbound.
                controls.iter().any(works) || (controls.is_empty() && *action == "cancel")
            })
    })
}

/// Gives `navigate`, `confirm` and `cancel` their default controls, if only those let a player work
/// the menus by keyboard. Says whether it has.
pub fn keep_menus_usable(bindings: &mut Bindings) -> bool {
    let mut repaired = bindings.clone();
    for action in UI_ACTIONS {
        repaired.restore_default(action);
    }
    let helps = !are_menus_usable(bindings) && are_menus_usable(&repaired);
    if helps {
        *bindings = repaired;
    }
    helps
}
