//! Text that shows variables and controls.

use bevy::ecs::entity_disabling::Disabled;
use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use glyphstage_cells::StyledText;
use glyphstage_core::{ActorVariables, Roster, Variables};
use glyphstage_input::{Bindings, DeviceKind, InputFrame};

enum Piece<'a> {
    Markup(&'a str),
    Variable(&'a str),
    Hint(&'a str),
}

trait Values {
    fn game(&self) -> &Variables;
    fn actor(&self, id: &str) -> Option<&ActorVariables>;
}

impl Values for World {
    fn game(&self) -> &Variables {
        self.resource()
    }

    fn actor(&self, id: &str) -> Option<&ActorVariables> {
        self.get(self.resource::<Roster>().find(id)?)
    }
}

/// Gives a system the [`LiveText`].
#[derive(SystemParam)]
pub struct LiveTexts<'w, 's> {
    variables: Res<'w, Variables>,
    roster: Res<'w, Roster>,
    actors: Query<'w, 's, &'static ActorVariables, Allow<Disabled>>,
    bindings: Res<'w, Bindings>,
    frame: Res<'w, InputFrame>,
}

impl LiveTexts<'_, '_> {
    /// One that shows the world as it is.
    pub fn get(&self) -> LiveText<'_> {
        LiveText {
            values: self,
            bindings: &self.bindings,
            device: self.frame.device(),
        }
    }
}

impl Values for LiveTexts<'_, '_> {
    fn game(&self) -> &Variables {
        &self.variables
    }

    fn actor(&self, id: &str) -> Option<&ActorVariables> {
        self.actors.get(self.roster.find(id)?).ok()
    }
}

/// Reads markup in which `{coins}` and `{hero.health}` show variables, and `{key:confirm}` an
/// action's control.
#[derive(Clone, Copy)]
pub struct LiveText<'a> {
    values: &'a dyn Values,
    bindings: &'a Bindings,
    device: DeviceKind,
}

impl<'a> LiveText<'a> {
    /// One that shows a world's own.
    pub fn of(world: &'a World) -> Self {
        Self {
            values: world,
            bindings: world.resource(),
            device: world.resource::<InputFrame>().device(),
        }
    }

    /// The value of a variable of the game, or of the actor whose ID comes before a dot.
    pub fn value(self, variable: &str) -> i64 {
        match variable.rsplit_once('.') {
            Some((id, name)) => self.values.actor(id).map_or(0, |own| own.get(name)),
            None => self.values.game().get(variable),
        }
    }

    /// The variables that some markup shows.
    #[doc(hidden)]
    pub fn shown_variables(markup: &str) -> impl Iterator<Item = &str> {
        pieces(markup).filter_map(|piece| match piece {
            Piece::Variable(name) => Some(name),
            _ => None,
        })
    }

    /// The text as it is now.
    pub fn resolve(self, markup: &str) -> StyledText {
        let mut text = StyledText::default();
        for piece in pieces(markup) {
            match piece {
                Piece::Markup(markup) => text.push_markup(markup),
                Piece::Variable(name) => text.push_plain(&self.value(name).to_string()),
                Piece::Hint(action) => {
                    let label = self.bindings.label(action, self.device);
                    text.push_plain(label.as_deref().unwrap_or("unbound"));
                }
            }
        }
        text
    }

    /// The actions whose controls some markup shows.
    #[doc(hidden)]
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
