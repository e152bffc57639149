//! Components by their short names, through reflection.

use std::any::TypeId;
use std::collections::BTreeMap;
use std::ops::Deref;
use std::sync::Arc;

use bevy::prelude::*;
use bevy::reflect::{ReflectRef, TypeRegistration, TypeRegistry};

use crate::de::{ValueBuilder, ValueError};
use crate::diagnostics::ErrorMessage;
use crate::links::{Collector, Reference, WorldLinker};
use crate::registry::Author;
use crate::syntax::{SyntaxNode, merge};

/// A component that has been read. It derefs to the value.
#[derive(Clone)]
pub struct ComponentDef {
    value: Arc<dyn Reflect>,
    /// What was written, which an override or an `Edit` is merged with.
    tree: Option<SyntaxNode>,
    /// The actors and assets that it names, for which the value has placeholders.
    references: Vec<Reference>,
}

impl ComponentDef {
    /// One that was made in Rust, as an importer's are. Its type must reflect `Component`.
    pub fn new(value: impl Component + Reflect) -> Self {
        Self {
            value: Arc::new(value),
            tree: None,
            references: Vec::new(),
        }
    }

    /// The name that a scene knows it by.
    pub fn name(&self) -> &str {
        self.reflect_short_type_path()
    }

    /// The component as it was written, with any overrides merged in.
    pub fn tree(&self) -> Option<&SyntaxNode> {
        self.tree.as_ref()
    }

    /// The component's type.
    pub fn component_type(&self) -> TypeId {
        (*self.value).as_any().type_id()
    }

    /// Gives an entity a copy of the component.
    pub fn insert(&self, entity: &mut EntityWorldMut, registry: &TypeRegistry) {
        if let Some(reflect) = registry.get_type_data::<ReflectComponent>(self.component_type()) {
            let value = self.linked(entity, registry);
            reflect.insert(entity, (*value).as_partial_reflect(), registry);
        }
    }

    pub(crate) fn references(&self) -> &[Reference] {
        &self.references
    }

    /// The value, with the entities and handles that its names stand for in an entity's world.
    pub(crate) fn linked(
        &self,
        entity: &mut EntityWorldMut,
        registry: &TypeRegistry,
    ) -> Arc<dyn Reflect> {
        let tree = self.tree.as_ref().filter(|_| !self.references.is_empty());
        let rebuild = |tree: &SyntaxNode| {
            entity.world_scope(|world| {
                let linker = WorldLinker::new(world, &self.references);
                let built = ValueBuilder(registry, &linker).build(
                    &tree.contents(),
                    self.component_type(),
                    None,
                );
                built.ok()?.try_into_reflect().ok()
            })
        };
        tree.and_then(rebuild)
            .map_or_else(|| self.value.clone(), Arc::from)
    }

    /// Reads `Name(…)` as a type, with the fields that it leaves out taken from `base`.
    pub(crate) fn read(
        registry: &TypeRegistry,
        type_id: TypeId,
        node: &SyntaxNode,
        base: Option<&Self>,
    ) -> Result<Self, ValueError> {
        let tree = match base.and_then(Self::tree) {
            Some(base) => merge(base, node),
            None => node.clone(),
        };
        let default = registry.get_type_data::<ReflectDefault>(type_id);
        let names = Collector::default();
        let value = match (tree.items(), default) {
            (Some([]), Some(default)) => Ok(default.default()),
            _ => ValueBuilder(registry, &names)
                .build(&tree.contents(), type_id, None)?
                .try_into_reflect(),
        };
        let name = node.name().unwrap_or_default();
        let cause = match value {
            Ok(value) if is_finite(value.as_partial_reflect()) => {
                return Ok(Self {
                    value: value.into(),
                    tree: Some(tree),
                    references: names.into_references(),
                });
            }
            Ok(_) => format!("every number in `{name}` must be finite"),
            Err(_) => format!("`{name}` cannot be written, since its type lacks `FromReflect`"),
        };
        Err(ValueError::new(node.span, cause))
    }
}

impl Deref for ComponentDef {
    type Target = dyn Reflect;

    fn deref(&self) -> &Self::Target {
        &*self.value
    }
}

/// The components that a scene can name.
pub struct ComponentRegistry(BTreeMap<&'static str, Vec<Candidate>>);

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Candidate {
    author: Author,
    path: &'static str,
    type_id: TypeId,
}

impl Candidate {
    fn of(registration: &TypeRegistration) -> Option<Self> {
        let path = registration.type_info().type_path();
        let author = Author::of_path(path);
        // The kit reflects all its state for inspectors, and a default only for what authors write.
        let is_internal = author == Author::Kit && !registration.contains::<ReflectDefault>();
        let is_component = registration.contains::<ReflectComponent>()
            && !registration.contains::<ReflectResource>();
        (is_component && !is_internal).then(|| Self {
            author,
            path,
            type_id: registration.type_id(),
        })
    }
}

impl ComponentRegistry {
    /// Gathers every type that reflects `Component`.
    pub fn new(registry: &TypeRegistry) -> Self {
        let mut by_name = BTreeMap::<_, Vec<_>>::new();
        for registration in registry.iter() {
            if let Some(candidate) = Candidate::of(registration) {
                let name = registration.type_info().type_path_table().short_path();
                by_name.entry(name).or_default().push(candidate);
            }
        }
        for namesakes in by_name.values_mut() {
            namesakes.sort();
        }
        Self(by_name)
    }

    /// The type that a name stands for, or of several the first.
    pub fn get(&self, name: &str) -> Option<TypeId> {
        Some(self.0.get(name)?.first()?.type_id)
    }

    /// The type that `Name(…)` stands for.
    pub fn find(&self, node: &SyntaxNode) -> Result<TypeId, ErrorMessage> {
        let placement = [
            TypeId::of::<Transform>(),
            TypeId::of::<GlobalTransform>(),
            TypeId::of::<ChildOf>(),
            TypeId::of::<Children>(),
        ];
        let name = node.name();
        let name = name
            .ok_or_else(|| ErrorMessage::expected("a component, such as `Glyph(text: \"@\")`"))?;
        let unknown = |cause: String| ErrorMessage::new("unknown-component", cause);
        match self.0.get(name).map(Vec::as_slice).unwrap_or_default() {
            [] => Err(unknown(format!("unknown component `{name}`"))
                .suggesting(name, self.0.keys().copied())),
            [first, second, ..] if first.author == second.author => Err(unknown(format!(
                "`{name}` could be `{}` or `{}`",
                first.path, second.path
            ))),
            [first, ..] if placement.contains(&first.type_id) => Err(unknown(format!(
                "use the actor's own `at`, `rotation`, `scale` and `children` in place of `{name}`"
            ))),
            [first, ..] => Ok(first.type_id),
        }
    }
}

fn is_finite(value: &dyn PartialReflect) -> bool {
    match value.reflect_ref() {
        ReflectRef::Struct(fields) => (0..fields.field_len())
            .filter_map(|i| fields.field_at(i))
            .all(is_finite),
        ReflectRef::TupleStruct(fields) => fields.iter_fields().all(is_finite),
        ReflectRef::Tuple(fields) => fields.iter_fields().all(is_finite),
        ReflectRef::List(items) => items.iter().all(is_finite),
        ReflectRef::Array(items) => items.iter().all(is_finite),
        ReflectRef::Map(entries) => entries.iter().all(|(_, value)| is_finite(value)),
        ReflectRef::Enum(variant) => variant.iter_fields().all(|field| is_finite(field.value())),
        _ => {
            value
                .try_downcast_ref::<f32>()
                .is_none_or(|number| number.is_finite())
                && value
                    .try_downcast_ref::<f64>()
                    .is_none_or(|number| number.is_finite())
        }
    }
}
