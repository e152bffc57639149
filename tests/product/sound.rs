//! What is heard, sample by sample.

use std::io::Cursor;

use bevy::prelude::*;
use glyphstage::audio::{CuePlugin, Cues, Mixer};
use glyphstage::core::PlayerSettings;
use glyphstage::prelude::*;

use crate::support::{go_to, problems, signal};

const RATE: u32 = 1000;

/// A second of one level, at twice the rate of the mix.
fn wav(level: f32) -> Vec<u8> {
    let spec = hound::WavSpec {
        channels: 1,
        sample_rate: 2 * RATE,
        bits_per_sample: 16,
        sample_format: hound::SampleFormat::Int,
    };
    let mut file = Cursor::new(Vec::new());
    let mut writer = hound::WavWriter::new(&mut file, spec).unwrap();
    (0..2 * RATE).for_each(|_| writer.write_sample((level * 32768.0) as i16).unwrap());
    writer.finalize().unwrap();
    file.into_inner()
}

fn files(scene: &str, first: Vec<u8>) -> GameSource {
    let texts = [
        ("game.ron", r#"Game(start: "main")"#),
        ("main.scene.ron", scene),
        ("next.scene.ron", "Scene()"),
    ];
    let texts = texts.map(|(name, text)| (name, Vec::from(text)));
    GameFiles::from_memory(
        texts
            .into_iter()
            .chain([("a.wav", first), ("b.wav", wav(-0.25))]),
    )
    .into()
}

/// A game with `a.wav` at a level of 0.5, and `b.wav` at -0.25.
pub(crate) fn game(scene: &str) -> Harness {
    Harness::new(&files(scene, wav(0.5)), CuePlugin).unwrap()
}

fn hear(game: &mut Harness, mixer: &mut Mixer, frames: usize) -> Vec<[f32; 2]> {
    for cue in game.world_mut().resource_mut::<Cues>().take() {
        mixer.play(&cue, game.world().resource()).unwrap();
    }
    let mut output = vec![[9.0; 2]; frames];
    mixer.fill(&mut output, RATE);
    output
}

/// The first frame of what some commands play, and how many frames that lasts.
fn effect(commands: &str) -> ([f32; 2], usize) {
    let mut game = game(&format!("Scene(rules: [(when: Start, do: [{commands}])])"));
    let output = hear(game.step(1), &mut default(), 3000);
    (
        output[0],
        output.iter().filter(|frame| **frame != [0.0; 2]).count(),
    )
}

#[test]
fn an_effect_has_its_volume_pitch_and_place() {
    for (commands, first, length) in [
        (r#"Sound("a.wav")"#, [0.5; 2], 1000),
        (r#"Sound("a.wav"), Sound("b.wav")"#, [0.25; 2], 1000),
        (r#"Repeat(99, Sound("a.wav"))"#, [1.0; 2], 1000),
        (
            r#"Sound(file: "a.wav", volume: "1 / 2.0", pitch: 2)"#,
            [0.25; 2],
            500,
        ),
        (
            r#"Sound(file: "a.wav", at: At(675, 0))"#,
            [0.5 * (1.0 - 0.7), 0.5],
            1000,
        ),
        (r#"Sound(file: "a.wav", at: At(0, 720))"#, [0.25; 2], 1000),
        (r#"Sound(file: "a.wav", at: At(9000, 0))"#, [0.0; 2], 0),
    ] {
        assert_eq!(effect(commands), (first, length), "{commands}");
    }
}

#[test]
fn a_varied_pitch_differs_each_time_and_leaves_the_game_alone() {
    let scene = |vary| {
        format!(
            r#"Scene(rules: [(when: Signal("on"), do: [Sound(file: "a.wav", vary: {vary}), Set("n", "random(0, 9999)")])])"#
        )
    };
    let (mut plain, mut varied, mut lengths) = (game(&scene(0.0)), game(&scene(0.2)), Vec::new());
    for _ in 0..8 {
        let output = hear(signal(&mut varied, "on"), &mut default(), 2000);
        lengths.push(output.iter().filter(|frame| frame[0] != 0.0).count());
        assert_eq!(signal(&mut plain, "on").hash(), varied.hash());
    }
    assert!(
        lengths.iter().all(|it| (830..=1255).contains(it))
            && lengths.iter().any(|it| *it != lengths[0]),
        "{lengths:?}"
    );
}

#[test]
fn music_loops_fades_across_outlasts_its_scene_and_follows_the_settings() {
    let mut game = game(
        r#"Scene(rules: [(when: Start, do: Music("a.wav")), (when: Signal("on"), do: Music("b.wav"))])"#,
    );
    let mut mixer = Mixer::default();
    assert!(
        hear(game.step(1), &mut mixer, 2500)
            .iter()
            .all(|frame| *frame == [0.5; 2])
    );
    let fade = hear(signal(&mut game, "on"), &mut mixer, 1100);
    assert!(
        (fade[499][0] - 0.125).abs() < 0.01 && fade[1099] == [-0.25; 2],
        "{:?}",
        fade[499]
    );
    assert_eq!(
        hear(go_to(&mut game, "next").step(2), &mut mixer, 1),
        [[-0.25; 2]]
    );

    game.world_mut()
        .resource_mut::<PlayerSettings>()
        .music_volume = 0.5;
    assert_eq!(hear(game.step(1), &mut mixer, 1), [[-0.0625; 2]]);
    game.world_mut()
        .resource_mut::<PlayerSettings>()
        .effects_volume = 0.0;
    game.world_mut().trigger(Sound::new("a.wav"));
    assert_eq!(hear(game.step(1), &mut mixer, 1), [[-0.0625; 2]]);
}

#[test]
fn a_sound_that_cannot_be_decoded_is_refused() {
    let patched = |at: usize, bytes: &[u8]| {
        let mut file = wav(0.5);
        file[at..at + bytes.len()].copy_from_slice(bytes);
        file
    };
    let opus = [
        &b"OggS\0\x02"[..],
        &[0; 20],
        b"\x01\x13OpusHead\x01\x01\0\0\x80\xbb\0\0\0\0\0",
    ]
    .concat();
    for (file, cause) in [
        (patched(20, &[2]), "plain PCM"),
        (patched(24, &[0; 8]), "samples a second"),
        (b"RIFF".to_vec(), "plain PCM"),
        (opus, "not of Vorbis"),
    ] {
        let found = problems(&files(
            r#"Scene(rules: [(when: Start, do: Sound("a.wav"))])"#,
            file,
        ));
        assert!(found[0].contains(cause), "{found:?}");
    }
}

#[cfg(all(target_os = "linux", feature = "sound"))]
#[test]
#[ignore = "needs PulseAudio"]
fn a_server_gets_the_music_even_if_it_starts_late_and_its_end_harms_nothing() {
    use std::process::{Command, Stdio};

    use crate::support::{Owned, folder_of, program, wait_until};

    let folder = folder_of(&[(
        "main.scene.ron",
        r#"Scene(rules: [(when: Start, do: Music("a.wav"))])"#,
    )]);
    let (folder, heard) = (folder.path(), folder.path().join("heard.raw"));
    std::fs::write(folder.join("a.wav"), wav(0.5)).unwrap();
    let socket = folder.join("socket");
    let start = |command: &mut Command| {
        let command = command
            .env("HOME", folder)
            .env("XDG_RUNTIME_DIR", folder)
            .env("PULSE_SERVER", format!("unix:{}", socket.display()));
        Owned(command.stderr(Stdio::null()).spawn().unwrap())
    };
    let mut game = start(program("play --renderer headless").arg(folder.join("main.scene.ron")));
    let protocol = format!(
        "--load=module-native-protocol-unix auth-anonymous=1 socket={}",
        socket.display()
    );
    let server = start(Command::new("pulseaudio").args([
        "-n",
        "--exit-idle-time=-1",
        "--load=module-null-sink",
        &protocol,
    ]));
    wait_until(|| socket.exists(), |&exists| exists);
    let _listener = start(
        Command::new("parec")
            .args([
                "--device=null.monitor",
                "--format=s16le",
                "--latency-msec=50",
            ])
            .stdout(std::fs::File::create(&heard).unwrap()),
    );
    let loud = || {
        let bytes = std::fs::read(&heard).unwrap();
        bytes
            .as_chunks()
            .0
            .iter()
            .filter(|sample| i16::from_le_bytes(**sample).abs_diff(16384) < 20)
            .count()
    };
    wait_until(loud, |&count| count > 20_000);
    drop(server);
    std::thread::sleep(std::time::Duration::from_millis(500));
    assert!(game.0.try_wait().unwrap().is_none());
}
