//! What an editor says of a name.

use std::collections::BTreeMap;

use bevy::prelude::*;
use glyphstage_core::Sealed;

/// The texts that a game has [given](DescribeApp::describe) its own components, words and functions.
#[derive(Resource, Default)]
pub struct Descriptions(BTreeMap<String, String>);

impl Descriptions {
    /// The Markdown for a name, or for a field as `Name.field`.
    pub fn get(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(String::as_str)
    }
}

/// Documents a game's own part of the language.
pub trait DescribeApp: Sealed {
    /// Has an editor show some Markdown for a component, a word or a function, or for a field as
    /// `Name.field`.
    fn describe(&mut self, name: &str, text: &str) -> &mut Self;
}

impl DescribeApp for App {
    fn describe(&mut self, name: &str, text: &str) -> &mut Self {
        let mut all = self.world_mut().get_resource_or_init::<Descriptions>();
        all.0.insert(name.to_owned(), text.to_owned());
        self
    }
}
