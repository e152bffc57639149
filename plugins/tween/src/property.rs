//! What a tween changes.

use std::fmt;

use bevy::prelude::*;
use bevy::reflect::GetPath;
use glyphstage_core::DisplayPose;
use serde::{Deserialize, Serialize};

use crate::TweenValue;

/// What a [`Tween`](crate::Tween) changes. The first four are its entity's [`DisplayPose`].
#[derive(Clone, Debug, PartialEq, Eq, Reflect, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Property {
    /// How far from its position the entity is drawn: a vector.
    Offset,
    /// The angle at which the entity is drawn: a number of radians.
    Rotation,
    /// The scale at which the entity is drawn: a vector.
    Scale,
    /// The opacity with which the entity is drawn: a number from 0 to 1.
    Opacity,
    /// The entity's real position, in its `Transform`: a vector.
    Position,
    /// A field of one of the entity's reflected components, such as `Renderable.color`.
    Field(String),
}

impl fmt::Display for Property {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Field(path) => f.write_str(path),
            other => write!(f, "{other:?}"),
        }
    }
}

impl Property {
    /// The short type name of the property's component, and the reflection path to the field in it.
    ///
    /// A tool can find the component by this name, and give it to [`Self::value_in`], to check a
    /// tween before it plays.
    pub fn path(&self) -> (&str, &str) {
        match self {
            Self::Offset => ("DisplayPose", "offset"),
            Self::Rotation => ("DisplayPose", "rotation"),
            Self::Scale => ("DisplayPose", "scale"),
            Self::Opacity => ("DisplayPose", "opacity"),
            Self::Position => ("Transform", "translation"),
            Self::Field(path) => path.split_once('.').unwrap_or((path, "")),
        }
    }

    /// Reads the property from `component`, which is the one that [`Self::path`] names.
    ///
    /// Returns `None` if there is no such field, or if its type cannot be tweened.
    pub fn value_in(&self, component: &dyn Reflect) -> Option<TweenValue> {
        let field = component.reflect_path(self.path().1).ok()?;
        match (self, TweenValue::of_field(field)?) {
            (Self::Position, TweenValue::Vec3(position)) => Some(position.truncate().into()),
            (_, value) => Some(value),
        }
    }

    /// Whether the two properties are the same, or one is a part of the other.
    pub(crate) fn overlaps(&self, other: &Self) -> bool {
        let (own, own_path) = self.path();
        let (other, other_path) = other.path();
        let mut parts = own_path.split('.').zip(other_path.split('.'));
        own == other && parts.all(|(own, other)| own == other)
    }

    /// Sets the property to what `change` makes of its present value, or else says what is wrong.
    pub(crate) fn update(
        &self,
        entity: &mut EntityWorldMut,
        change: impl FnOnce(TweenValue) -> Option<TweenValue>,
    ) -> Result<(), String> {
        let (name, path) = self.path();
        if name == "DisplayPose" {
            entity.insert_if_new(DisplayPose::default());
        }
        let reflect = find_component(entity, name);
        let component = reflect.and_then(|reflect| reflect.reflect_mut(&mut *entity));
        let mut component = component.ok_or_else(|| format!("it has no `{name}` to change"))?;
        let now = self.value_in(&*component);
        let now = now.ok_or_else(|| format!("`{self}` is no number, vector or colour"))?;
        let next = change(now).ok_or_else(|| format!("`{self}` holds another kind of value"))?;
        if next != now
            && let Ok(field) = component.reflect_path_mut(path)
        {
            match (next, field.try_downcast_mut::<Vec3>()) {
                (TweenValue::Vec2(to), Some(position)) => *position = to.extend(position.z),
                _ => next.write(field),
            }
        }
        Ok(())
    }
}

fn find_component(entity: &EntityWorldMut, name: &str) -> Option<ReflectComponent> {
    let world = entity.world();
    let registry = world.get_resource::<AppTypeRegistry>()?.read();
    let components = world.inspect_entity(entity.id()).ok()?;
    let mutable = components.filter(|info| info.mutable());
    let mut registrations = mutable.filter_map(|info| registry.get(info.type_id()?));
    let named = registrations
        .find(|registration| registration.type_info().type_path_table().short_path() == name);
    named?.data().cloned()
}
