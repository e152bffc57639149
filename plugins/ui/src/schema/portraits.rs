//! The `portraits` of `game.ron`.

use std::collections::BTreeMap;

use bevy::prelude::*;
use glyphstage_schema::{CheckContext, Reader, Setting, SyntaxNode};

use super::checks::check_icon;
use crate::Icon;

/// The picture that a rule's dialogue shows for each speaker, by the speaker as that is written.
#[derive(Resource, Clone, Debug, Default, Deref, DerefMut, Reflect)]
#[reflect(Resource)]
pub struct Portraits(BTreeMap<String, Icon>);

impl Setting for Portraits {
    fn apply(&self, world: &mut World) {
        world.insert_resource(self.clone());
    }

    fn revert(&self, world: &mut World) {
        world.remove_resource::<Self>();
    }
}

pub(super) fn read(reader: &mut Reader, map: &SyntaxNode) {
    let mut portraits = Portraits::default();
    for (speaker, node) in reader.entries(Some(map)) {
        if let Some((speaker, icon)) = reader.value(speaker).zip(reader.value(node)) {
            CheckContext::new(reader, node, None).run(|context| check_icon(&icon, context));
            portraits.insert(speaker, icon);
        }
    }
    reader.game.settings.push(Box::new(portraits));
}
