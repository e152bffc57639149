//! A player's bindings and settings.

use bevy::prelude::*;

use crate::core::{FormatError, StoredFile};
use crate::input::{Bindings, BindingsFile};
use crate::ui::{SettingsFile, keep_menus_usable};

/// Takes on the files that `file` gives by name, and has changes saved to them. Gives the warnings.
///
/// A file that cannot be read is never saved over, as it may hold what a newer release wrote.
pub(crate) fn load(world: &mut World, file: impl Fn(&str) -> StoredFile) -> Vec<String> {
    let warning = |file: &StoredFile, error: FormatError, what: &str| {
        format!("{file}: {error}; the default {what} are used, and changes are not saved")
    };
    let (bindings, settings, mut warnings) =
        (file("bindings.ron"), file("settings.ron"), Vec::new());
    match world.resource_mut::<Bindings>().load(bindings.clone()) {
        Ok(()) => world.insert_resource(BindingsFile(bindings.clone())),
        Err(error) => warnings.push(warning(&bindings, error, "controls")),
    }
    if keep_menus_usable(&mut world.resource_mut()) {
        warnings.push(format!("{bindings}: menus would not work with these controls, so theirs are the default ones again"));
    }
    if let Err(error) = SettingsFile::open(world, settings.clone()) {
        warnings.push(warning(&settings, error, "settings"));
    }
    warnings
}
