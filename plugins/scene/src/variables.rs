//! Reads the first values of variables, the game's and an actor's alike.

use glyphstage_core::Variables;
use glyphstage_schema::{Reader, Role, SymbolKind, SyntaxNode, Value};

pub(crate) fn read_variables(
    reader: &mut Reader,
    map: Option<&SyntaxNode>,
    kind: SymbolKind,
    variables: &mut Variables,
) {
    let is_valid = |name: &String| !name.is_empty() && !name.contains('.');
    for (key, value) in reader.entries(map) {
        let name = reader.checked(Some(key), is_valid, "a variable's name has no `.` in it");
        let value = match value.value {
            Value::Bool(is_set) => Some(is_set.into()),
            _ => reader.value(value),
        };
        if let Some((name, value)) = name.zip(value) {
            reader.symbol(key.span, kind, &name, Role::Define);
            variables.set(&name, value);
        }
    }
}
