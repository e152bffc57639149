//! An exported program is a copy of this one, then its game's bundle, the bundle's length and a mark.

use std::env;
use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;

use super::super::{Failure, Launcher};
use crate::bundle::Bundle;

const MARK: [u8; 8] = *b"GLYPHEXP";
const TRAILER_BYTES: u64 = 16;

/// Where the bundle of an exported program begins and ends.
fn find_bundle(program: &mut File) -> Option<(u64, u64)> {
    let end = program.seek(SeekFrom::End(-(TRAILER_BYTES as i64))).ok()?;
    let mut trailer = [[0; 8]; 2];
    program.read_exact(trailer.as_flattened_mut()).ok()?;
    let start = end.checked_sub(u64::from_le_bytes(trailer[0]))?;
    (trailer[1] == MARK).then_some((start, end))
}

impl Launcher {
    /// Makes the game that this program was exported with its own.
    pub(in crate::cli) fn take_exported_game(&mut self) -> Result<(), Failure> {
        let Ok((path, Ok(mut program))) =
            env::current_exe().map(|path| (path.clone(), File::open(path)))
        else {
            return Ok(());
        };
        if let Some((start, end)) = find_bundle(&mut program) {
            let mut bytes = vec![0; (end - start) as usize];
            let read = program
                .seek(SeekFrom::Start(start))
                .and_then(|_| program.read_exact(&mut bytes));
            read.map_err(|error| Failure::in_file(&path, error))?;
            let bundle = Bundle::read(&bytes).map_err(|cause| Failure::in_file(&path, cause))?;
            self.is_exported = true;
            self.game = bundle.into_source(self.game.clone());
        }
        Ok(())
    }
}

/// Gives the path that it has written, which on Windows ends in `.exe`.
pub(super) fn write(out: &Path, bundle: &[u8]) -> Result<PathBuf, Failure> {
    let out = match out.extension() {
        None if !out.is_dir() => out.with_extension(env::consts::EXE_EXTENSION),
        _ => out.into(),
    };
    let is_export = || File::open(&out).is_ok_and(|mut old| find_bundle(&mut old).is_some());
    if out
        .symlink_metadata()
        .is_ok_and(|old| !(old.is_file() && is_export()))
    {
        return Err(Failure::in_file(
            &out,
            "it is not an earlier export, so it is not written over",
        ));
    }
    copy_with(&out, bundle).map_err(|error| Failure::in_file(&out, error))?;
    Ok(out)
}

fn copy_with(out: &Path, bundle: &[u8]) -> io::Result<()> {
    let mut program = File::open(env::current_exe()?)?;
    let metadata = program.metadata()?;
    let length = find_bundle(&mut program).map_or(metadata.len(), |(start, _)| start);
    program.rewind()?;
    out.parent().map(fs::create_dir_all).transpose()?;
    let mut copy = AtomicWriteFile::open(out)?;
    io::copy(&mut program.take(length), copy.as_file_mut())?;
    copy.write_all(&[bundle, &(bundle.len() as u64).to_le_bytes(), &MARK].concat())?;
    copy.as_file().set_permissions(metadata.permissions())?;
    copy.commit()
}
