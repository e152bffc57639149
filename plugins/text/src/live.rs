//! Shows a template as the world is now.

use bevy::ecs::entity_disabling::Disabled;
use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use glyphstage_cells::StyledText;
use glyphstage_core::{ActorVariables, Roster, Variables};
use glyphstage_input::{Bindings, DeviceKind, InputFrame};

use crate::template::{Part, fill, parts};

/// A whole world, or a system's share of one.
trait Values {
    fn game(&self) -> &Variables;
    fn find(&self, id: &str) -> Option<Entity>;
    fn parent(&self, actor: Entity) -> Option<&ChildOf>;
    fn of_actor(&self, actor: Entity) -> Option<&ActorVariables>;
}

impl Values for World {
    fn game(&self) -> &Variables {
        self.resource()
    }

    fn find(&self, id: &str) -> Option<Entity> {
        self.resource::<Roster>().find(id)
    }

    fn parent(&self, actor: Entity) -> Option<&ChildOf> {
        self.get(actor)
    }

    fn of_actor(&self, actor: Entity) -> Option<&ActorVariables> {
        self.get(actor)
    }
}

/// Gives a system the [`LiveText`].
#[derive(SystemParam)]
pub struct LiveTexts<'w, 's> {
    variables: Res<'w, Variables>,
    roster: Res<'w, Roster>,
    parents: Query<'w, 's, &'static ChildOf, Allow<Disabled>>,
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
            owner: None,
        }
    }
}

impl Values for LiveTexts<'_, '_> {
    fn game(&self) -> &Variables {
        &self.variables
    }

    fn find(&self, id: &str) -> Option<Entity> {
        self.roster.find(id)
    }

    fn parent(&self, actor: Entity) -> Option<&ChildOf> {
        self.parents.get(actor).ok()
    }

    fn of_actor(&self, actor: Entity) -> Option<&ActorVariables> {
        self.actors.get(actor).ok()
    }
}

/// Resolves templates against the world as it is now.
#[derive(Clone, Copy)]
pub struct LiveText<'a> {
    values: &'a dyn Values,
    bindings: &'a Bindings,
    device: DeviceKind,
    owner: Option<Entity>,
}

impl<'a> LiveText<'a> {
    /// One that shows a world's own.
    pub fn of(world: &'a World) -> Self {
        Self {
            values: world,
            bindings: world.resource(),
            device: world.resource::<InputFrame>().device(),
            owner: None,
        }
    }

    /// Makes `self` stand for an entity, and `parent` for its parent.
    #[must_use]
    pub fn on(mut self, owner: Entity) -> Self {
        self.owner = Some(owner);
        self
    }

    /// The value of a variable of the game, or of the actor that is named before a dot.
    pub fn value(self, variable: &str) -> i64 {
        let Some((holder, name)) = variable.rsplit_once('.') else {
            return self.values.game().get(variable);
        };
        let holder = match holder {
            "self" => self.owner,
            "parent" => self
                .owner
                .and_then(|owner| self.values.parent(owner))
                .map(ChildOf::parent),
            id => self.values.find(id),
        };
        let own = holder.and_then(|holder| self.values.of_actor(holder));
        own.map_or(0, |own| own.get(name))
    }

    /// The template as markup, with the values that its variables have now.
    pub fn fill(self, template: &str) -> String {
        fill(template, |name| self.value(name))
    }

    /// The template as cells.
    pub fn resolve(self, template: &str) -> StyledText {
        let mut text = StyledText::default();
        for part in parts(template) {
            match part {
                Part::Markup(markup) => text.push_markup(markup),
                Part::Variable(name) => text.push_plain(&self.value(name).to_string()),
                Part::Key(action) => {
                    let label = self.bindings.label(action, self.device);
                    text.push_plain(label.as_deref().unwrap_or("unbound"));
                }
            }
        }
        text
    }
}
