//! Hears the editor, and hands each message to what answers it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;

use bevy::prelude::*;
use glyphstage_core::decode_text;
use glyphstage_schema::Source;
use lsp_server::{Connection, ErrorCode, Message, Notification, Request, Response};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::hover::Explainer;
use crate::project::{Document, Project, root_of};
use crate::text::{Position, path_of, range_of};
use crate::{Reference, completion, diagnostics, hover, names, rename};

/// Serves an editor on standard input and output, until it says to exit.
pub fn serve_stdio(world: &World, reference: &Reference) -> Result {
    let (connection, threads) = Connection::stdio();
    let outcome = serve(&connection, world, reference);
    drop(connection);
    outcome?;
    Ok(threads.join()?)
}

/// Serves an editor in the language of `world`'s plugins, until it says to exit.
pub fn serve(connection: &Connection, world: &World, reference: &Reference) -> Result {
    let (id, client) = connection.initialize_start()?;
    let capabilities = json!({
        "textDocumentSync": {"openClose": true, "change": 1, "save": true},
        "completionProvider": {"triggerCharacters": ["\"", ".", "#", "{", "(", "/"]},
        "hoverProvider": true,
        "definitionProvider": true,
        "referencesProvider": true,
        "renameProvider": {"prepareProvider": true},
        "codeActionProvider": {"codeActionKinds": ["quickfix"]},
    });
    let info = json!({"name": "glyphstage", "version": env!("CARGO_PKG_VERSION")});
    connection.initialize_finish(
        id,
        json!({"capabilities": capabilities, "serverInfo": info}),
    )?;
    if client["capabilities"]["workspace"]["didChangeWatchedFiles"]["dynamicRegistration"] == true {
        let options = json!({"watchers": [{"globPattern": "**/*"}]});
        let watch = json!({"id": "files", "method": "workspace/didChangeWatchedFiles", "registerOptions": options});
        let request = Request::new(
            0.into(),
            "client/registerCapability".into(),
            json!({"registrations": [watch]}),
        );
        connection.sender.send(request.into())?;
    }

    let mut server = Server {
        world,
        explainer: Explainer::new(world, reference),
        projects: BTreeMap::new(),
        changed: BTreeMap::new(),
        published: BTreeMap::new(),
    };
    for message in &connection.receiver {
        match message {
            Message::Request(request) if connection.handle_shutdown(&request)? => break,
            Message::Request(request) => {
                server.publish(connection)?;
                connection.sender.send(server.answer(request).into())?;
            }
            Message::Notification(note) if note.method == "exit" => {
                Err("the editor said to exit without a shutdown")?;
            }
            Message::Notification(note) => _ = server.hear(&note),
            Message::Response(_) => {}
        }
        // Of keystrokes that have piled up, only the last needs its diagnostics.
        if connection.receiver.is_empty() {
            server.publish(connection)?;
        }
    }
    Ok(())
}

struct Server<'w> {
    world: &'w World,
    explainer: Explainer<'w>,
    /// These three go by a game's root.
    projects: BTreeMap<PathBuf, Project<'w>>,
    /// The games whose diagnostics are due, each with whether its disk must be read first.
    changed: BTreeMap<PathBuf, bool>,
    /// The URIs that have diagnostics in the editor.
    published: BTreeMap<PathBuf, BTreeSet<String>>,
}

impl Server<'_> {
    fn hear(&mut self, Notification { method, params }: &Notification) -> Option<()> {
        if method == "workspace/didChangeWatchedFiles" {
            for file in params["changes"]
                .as_array()?
                .iter()
                .filter_map(|it| path_of(it["uri"].as_str()?))
            {
                let holders = self
                    .projects
                    .iter()
                    .filter(|(_, project)| file.starts_with(&project.folder));
                self.changed
                    .extend(holders.map(|(root, _)| (root.clone(), true)));
            }
            return Some(());
        }
        let uri = params["textDocument"]["uri"].as_str()?;
        let file = path_of(uri)?;
        let root = root_of(&file)?;
        let is_new = !self.projects.contains_key(&root);
        if is_new {
            self.projects
                .insert(root.clone(), Project::open(&root, self.world)?);
        }
        let project = self.projects.get_mut(&root)?;
        let path = project.path_in_game(&file)?;
        let document = |text: &Value| {
            let source = Arc::new(Source::new(
                &path,
                decode_text(text.as_str()?.as_bytes()).ok()?,
            ));
            Some(Document {
                uri: uri.to_owned(),
                source,
            })
        };
        match method.strip_prefix("textDocument/")? {
            "didOpen" => project.set(path.clone(), document(&params["textDocument"]["text"])),
            "didChange" => project.set(
                path.clone(),
                document(&params["contentChanges"].as_array()?.last()?["text"]),
            ),
            "didClose" => project.set(path, None),
            "didSave" => {}
            _ => return None,
        }
        // Other files may have changed too, unless this is only a keystroke.
        *self.changed.entry(root).or_default() |= !is_new && !method.ends_with("didChange");
        Some(())
    }

    fn publish(&mut self, connection: &Connection) -> Result {
        for (root, has_disk_changed) in std::mem::take(&mut self.changed) {
            let Some(project) = self.projects.get_mut(&root) else {
                continue;
            };
            if has_disk_changed {
                project.read_disk();
            }
            let mut all = diagnostics::all(project);
            let now = all
                .iter()
                .filter(|(_, list)| !list.is_empty())
                .map(|(uri, _)| uri.clone())
                .collect();
            for uri in self.published.insert(root, now).unwrap_or_default() {
                all.entry(uri).or_default();
            }
            for (uri, list) in all {
                let params = json!({"uri": uri, "diagnostics": list});
                connection.sender.send(
                    Notification::new("textDocument/publishDiagnostics".into(), params).into(),
                )?;
            }
        }
        Ok(())
    }

    fn answer(&mut self, Request { id, method, params }: Request) -> Response {
        const METHODS: [&str; 7] = [
            "completion",
            "hover",
            "definition",
            "references",
            "prepareRename",
            "rename",
            "codeAction",
        ];
        let Some(name) = method
            .strip_prefix("textDocument/")
            .filter(|name| METHODS.contains(name))
        else {
            return Response::new_err(
                id,
                ErrorCode::MethodNotFound as i32,
                format!("unknown method `{method}`"),
            );
        };
        match self.answer_about_text(name, &params) {
            Some(Err(cause)) => Response::new_err(id, ErrorCode::RequestFailed as i32, cause),
            answer => Response::new_ok(id, answer.and_then(Result::ok)),
        }
    }

    /// Gives `None` if there is nothing to say, as of a file that is no game's.
    fn answer_about_text(&mut self, method: &str, params: &Value) -> Option<Result<Value, String>> {
        let file = path_of(params["textDocument"]["uri"].as_str()?)?;
        let project = self.projects.get_mut(&root_of(&file)?)?;
        let path = project.path_in_game(&file)?;
        let source = project.source(&path);
        let offset_of = |position| {
            Some(
                Position::deserialize(position)
                    .ok()?
                    .offset_in(source.text()),
            )
        };
        if method == "codeAction" {
            let bytes = offset_of(&params["range"]["start"])?..offset_of(&params["range"]["end"])?;
            return Some(Ok(diagnostics::quick_fixes(project, &path, bytes)));
        }
        let offset = offset_of(&params["position"])?;
        Some(Ok(match method {
            "completion" => completion::complete(project, &self.explainer, &path, offset),
            "hover" => hover::hover(project, &self.explainer, &path, offset)?,
            _ => {
                let name = names::at(project, &path, offset)?;
                match method {
                    "definition" => name.definitions(project),
                    "references" => {
                        name.references(project, params["context"]["includeDeclaration"] != false)
                    }
                    "prepareRename" => range_of(&source, name.bytes),
                    _ => return Some(rename::rename(project, &name, params["newName"].as_str()?)),
                }
            }
        }))
    }
}
