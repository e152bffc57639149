//! Text that shows variables and controls.

use bevy::prelude::*;
use glyphstage_cells::StyledText;
use glyphstage_core::Variables;
use glyphstage_input::{Bindings, DeviceKind, InputFrame};

enum Piece<'a> {
    Markup(&'a str),
    Variable(&'a str),
    Hint(&'a str),
}

/// Reads markup in which `{coins}` shows a variable, and `{key:confirm}` an action's control.
#[derive(Clone, Copy)]
pub struct LiveText<'a> {
    variables: &'a Variables,
    bindings: &'a Bindings,
    device: DeviceKind,
}

impl<'a> LiveText<'a> {
    /// One that shows these variables, and these bindings on the frame's device.
    pub fn new(variables: &'a Variables, bindings: &'a Bindings, frame: &InputFrame) -> Self {
        Self {
            variables,
            bindings,
            device: frame.device(),
        }
    }

    /// One that shows a world's own.
    pub fn of(world: &'a World) -> Self {
        Self::new(world.resource(), world.resource(), world.resource())
    }

    /// The text as it is now.
    pub fn resolve(self, markup: &str) -> StyledText {
        let mut text = StyledText::default();
        for piece in pieces(markup) {
            match piece {
                Piece::Markup(markup) => text.push_markup(markup),
                Piece::Variable(name) => text.push_plain(&self.variables.get(name).to_string()),
                Piece::Hint(action) => {
                    let label = self.bindings.label(action, self.device);
                    text.push_plain(label.as_deref().unwrap_or("unbound"));
                }
            }
        }
        text
    }

    /// The actions whose controls some markup shows.
    pub fn hinted_actions(markup: &str) -> impl Iterator<Item = &str> {
        pieces(markup).filter_map(|piece| match piece {
            Piece::Hint(action) => Some(action),
            _ => None,
        })
    }
}

fn pieces(markup: &str) -> impl Iterator<Item = Piece<'_>> {
    markup.split_inclusive('}').flat_map(|part| {
        let field = part
            .strip_suffix('}')
            .and_then(|part| part.rsplit_once('{'));
        let is_name = |name: &str| !name.is_empty() && !name.contains([' ', '<', '\n']);
        let Some((before, name)) = field.filter(|(_, name)| is_name(name)) else {
            return [Piece::Markup(part), Piece::Markup("")];
        };
        let value = name
            .strip_prefix("key:")
            .map_or(Piece::Variable(name), Piece::Hint);
        [Piece::Markup(before), value]
    })
}
