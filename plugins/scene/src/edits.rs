//! Changes some fields of a component, as a rule asks.

use bevy::prelude::*;
use bevy::reflect::ReflectMut;
use glyphstage_core::StateApp;
use serde::{Deserialize, Serialize};

use crate::components::{Catalogue, Part};
use crate::document::{Document, Fields, Piece};
use crate::{CheckContext, Report};

pub(crate) fn plugin(app: &mut App) {
    app.store_state_as("kit.edits", |it: &Edited, _, _| it.clone(), remember);
}

/// A component as it was written, of which only the fields that were named count.
pub struct ComponentEdit {
    part: Part,
    /// With none, it replaces the whole component.
    fields: Vec<String>,
}

/// The latest edits of each set of fields, oldest first. A save has no looks, so it repeats these.
#[derive(Component, Clone, Default, Serialize, Deserialize)]
struct Edited(Vec<(String, String)>);

impl ComponentEdit {
    fn parse(document: &mut Document, piece: Piece, catalogue: &Catalogue) -> Option<Self> {
        let fields = Fields::of(piece).map(|it| it.0).unwrap_or_default();
        Some(Self {
            part: catalogue.read(document, piece, None)?,
            fields: fields.iter().map(|(name, _)| name.0.to_owned()).collect(),
        })
    }

    /// Reads and checks one. What the rest of the actor and of the component hold is not known.
    pub fn read(document: &mut Document, piece: Piece, context: &mut CheckContext) -> Option<Self> {
        let catalogue = &context.known.catalogue;
        let edit = Self::parse(document, piece, catalogue)?;
        let blank = catalogue.blank(&*edit.part);
        let unfilled = blank.and_then(|blank| context.probe(&*blank).err());
        context.at(document, piece, |context| {
            context.has_asked_for_a_sibling.set(false);
            match context.check(&*edit.part) {
                Err(cause) if Some(&cause) == unfilled.as_ref() => Ok(()),
                Err(_) if context.has_asked_for_a_sibling.get() => Ok(()),
                verdict => verdict,
            }
        });
        Some(edit)
    }

    /// The whole component, with its defaults.
    pub fn value(&self) -> &dyn Reflect {
        &*self.part
    }

    /// Changes the entity's component, or gives it one.
    pub fn apply(&self, entity: &mut EntityWorldMut) {
        self.write(entity);
        if self.is_kept_by(entity) {
            let key = format!("{}({})", self.part.name(), self.fields.join(","));
            let mut edited = entity.entry::<Edited>().or_default().into_mut();
            edited.0.retain(|(earlier, _)| *earlier != key);
            edited.0.push((
                key,
                self.part.text.as_deref().unwrap_or_default().to_owned(),
            ));
        }
    }

    /// Some components, such as a tween, replace themselves with something that a save holds.
    fn is_kept_by(&self, entity: &mut EntityWorldMut) -> bool {
        entity.world_scope(World::flush);
        !entity.is_despawned() && entity.contains_type_id(self.part.as_any().type_id())
    }

    fn write(&self, entity: &mut EntityWorldMut) {
        let registry = entity.resource::<AppTypeRegistry>().clone();
        let registry = registry.read();
        let Some(reflect) =
            registry.get_type_data::<ReflectComponent>(self.part.as_any().type_id())
        else {
            return;
        };
        let present = reflect
            .reflect(&*entity)
            .filter(|_| !self.fields.is_empty());
        let changed = present.and_then(|present| self.laid_over(present));
        let value = changed.as_deref().unwrap_or(&*self.part);
        reflect.insert(entity, value.as_partial_reflect(), &registry);
    }

    fn laid_over(&self, present: &dyn Reflect) -> Option<Box<dyn Reflect>> {
        let (mut changed, mut new) = (
            present.reflect_clone().ok()?,
            self.part.reflect_clone().ok()?,
        );
        let (ReflectMut::Struct(target), ReflectMut::Struct(source)) =
            (changed.reflect_mut(), new.reflect_mut())
        else {
            return None;
        };
        for name in &self.fields {
            let value = source.field(name)?.reflect_clone().ok()?;
            target
                .field_mut(name)?
                .try_as_reflect_mut()?
                .set(value)
                .ok()?;
        }
        Some(changed)
    }
}

/// Edits come before the registered state, which has the last word.
pub(crate) fn redo_all(world: &mut World, edits: Vec<(Entity, &serde_json::Value)>) {
    let registry = world.resource::<AppTypeRegistry>().clone();
    let registry = registry.read();
    let catalogue = Catalogue::new(&registry);
    for (entity, stored) in edits {
        for (_, text) in Edited::deserialize(stored).unwrap_or_default().0 {
            let mut report = Report::default();
            let mut document = Document::new(String::new(), &text, &mut report);
            if let Some(edit) = ComponentEdit::parse(&mut document, Piece(&text), &catalogue)
                && let Ok(mut entity) = world.get_entity_mut(entity)
            {
                edit.write(&mut entity);
            }
        }
    }
}

fn remember(entity: &mut EntityWorldMut, edited: Option<Edited>) {
    if let Some(edited) = edited {
        entity.insert(edited);
    }
}
