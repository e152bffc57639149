//! A scene's `remember`.

use std::collections::BTreeMap;
use std::sync::Arc;

use bevy::prelude::*;
use glyphstage_schema::{
    Expression, Kinds, Locals, Reader, RuleOwner, RuleScope, Setting, SyntaxNode,
};

/// The scenes that are remembered, each with the expression that tells its visits apart, if it has one.
#[derive(Resource, Default)]
pub(super) struct RememberedScenes(BTreeMap<Arc<str>, Option<Expression>>);

struct Remember(Arc<str>, Option<Expression>);

impl Setting for Remember {
    fn apply(&self, world: &mut World) {
        world
            .resource_mut::<RememberedScenes>()
            .0
            .insert(self.0.clone(), self.1.clone());
    }

    fn revert(&self, world: &mut World) {
        world.resource_mut::<RememberedScenes>().0.remove(&self.0);
    }
}

pub(super) fn read(reader: &mut Reader, node: &SyntaxNode) {
    *reader.data() = Locals::default();
    let scope = RuleScope {
        owner: RuleOwner::Scene,
        has_other: false,
    };
    let key = match node.as_text() {
        Some(_) => scope.expression(reader, node, Kinds::ANY),
        None if reader.value(node) == Some(true) => None,
        None => return,
    };
    if let Some(scene) = reader.scene.id.clone() {
        reader.game.settings.push(Box::new(Remember(scene, key)));
    }
}

/// What a visit to a scene is kept under, if the scene is remembered. `earlier` is what it came to as the visit began.
pub(super) fn key_of(
    world: &World,
    scene: &str,
    earlier: Option<String>,
) -> Result<Option<String>, String> {
    Ok(match world.resource::<RememberedScenes>().0.get(scene) {
        None => None,
        Some(_) if earlier.is_some() => earlier,
        Some(None) => Some(String::new()),
        Some(Some(key)) => Some(
            key.evaluate(world, None)
                .map_err(|it| it.to_string())?
                .to_string(),
        ),
    })
}
