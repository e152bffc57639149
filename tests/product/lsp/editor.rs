//! A client of the language server, with a small game open.

use std::collections::BTreeMap;
use std::fs;
use std::io::BufReader;
use std::process::{ChildStdin, ChildStdout, Stdio};

use lsp_server::{Message, Notification, Request};
use serde_json::{Value, json};

use super::{BAT, GAME, SCENE};
use crate::support::{Owned, folder_of, png, program};

pub(super) struct Editor {
    pub(super) folder: tempfile::TempDir,
    input: ChildStdin,
    output: BufReader<ChildStdout>,
    /// The latest for each URI.
    diagnostics: BTreeMap<String, Value>,
    _server: Owned,
}

/// The position of the end of a text.
fn end_of(text: &str) -> Value {
    let line = text.rsplit('\n').next().unwrap();
    json!({"line": text.matches('\n').count(), "character": line.encode_utf16().count()})
}

pub(super) fn range_of(text: &str, word: &str) -> Value {
    let start = text.find(word).unwrap();
    json!({"start": end_of(&text[..start]), "end": end_of(&text[..start + word.len()])})
}

impl Editor {
    pub(super) fn start() -> Self {
        let folder = folder_of(&[
            ("my game/game.ron", GAME),
            ("my game/bat.prefab.ron", BAT),
            ("my game/main.scene.ron", SCENE),
        ]);
        fs::write(folder.path().join("my game/hero.png"), png(8, 8)).unwrap();
        let mut server = program("lsp")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let mut editor = Self {
            folder,
            input: server.stdin.take().unwrap(),
            output: BufReader::new(server.stdout.take().unwrap()),
            diagnostics: BTreeMap::new(),
            _server: Owned(server),
        };
        editor
            .ask("initialize", json!({"capabilities": {}}))
            .unwrap();
        editor.tell("initialized", json!({}));
        let document = json!({"uri": editor.uri("main.scene.ron"), "languageId": "ron", "version": 1, "text": SCENE});
        editor.tell("textDocument/didOpen", json!({"textDocument": document}));
        editor
    }

    pub(super) fn uri(&self, file: &str) -> String {
        format!("file://{}/my%20game/{file}", self.folder.path().display())
    }

    pub(super) fn tell(&mut self, method: &str, params: Value) {
        lsp_server::Message::from(Notification::new(method.into(), params))
            .write(&mut self.input)
            .unwrap();
    }

    pub(super) fn ask(&mut self, method: &str, params: Value) -> Result<Value, String> {
        lsp_server::Message::from(Request::new(1.into(), method.into(), params))
            .write(&mut self.input)
            .unwrap();
        loop {
            match Message::read(&mut self.output)
                .unwrap()
                .expect("the server has ended")
            {
                Message::Response(response) => {
                    return response.response_result.map_err(|error| error.message);
                }
                Message::Notification(Notification { params, .. }) => {
                    self.diagnostics.insert(
                        params["uri"].as_str().unwrap().into(),
                        params["diagnostics"].clone(),
                    );
                }
                Message::Request(_) => {}
            }
        }
    }

    pub(super) fn type_in(&mut self, file: &str, text: &str) {
        let document = json!({"uri": self.uri(file), "version": 2});
        self.tell(
            "textDocument/didChange",
            json!({"textDocument": document, "contentChanges": [{"text": text}]}),
        );
    }

    pub(super) fn problems_in(&mut self, file: &str) -> Value {
        self.ask("nothing", Value::Null).unwrap_err();
        self.diagnostics
            .get(&self.uri(file))
            .cloned()
            .unwrap_or_default()
    }

    /// Asks about the place of the `|` in a text of the scene.
    pub(super) fn ask_at(
        &mut self,
        method: &str,
        text: &str,
        mut params: Value,
    ) -> Result<Value, String> {
        let (before, after) = text.split_once('|').unwrap();
        self.type_in("main.scene.ron", &[before, after].concat());
        params["textDocument"] = json!({"uri": self.uri("main.scene.ron")});
        params["position"] = end_of(before);
        self.ask(&format!("textDocument/{method}"), params)
    }
}
