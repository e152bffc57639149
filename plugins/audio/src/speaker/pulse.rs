//! Sound through the protocol of `PulseAudio`, which `PipeWire` serves too. It needs no library.

use std::ffi::CString;
use std::io::BufReader;
use std::os::unix::net::UnixStream;

use pulseaudio::protocol::{self as pulse, Command};

use super::{Feed, Outcome};

const RATE: u32 = 48_000;
const FRAME_BYTES: u32 = 8;
/// The server's own default is two seconds.
const LATENCY_MILLISECONDS: u32 = 50;

/// Plays until the server or the stream goes away, or the app ends.
pub(super) fn play(feed: &Feed, title: &str) -> Outcome {
    let path = pulseaudio::socket_path_from_env().ok_or("there is no server")?;
    let mut server = BufReader::new(UnixStream::connect(path)?);

    let cookie = pulseaudio::cookie_path_from_env().and_then(|path| std::fs::read(path).ok());
    let greeting = Command::Auth(pulse::AuthParams {
        version: pulse::MAX_VERSION,
        supports_shm: false,
        supports_memfd: false,
        // A server that goes by the user still wants a cookie of the right length.
        cookie: cookie.unwrap_or(vec![0; 256]),
    });
    let reply: pulse::AuthReply = ask(&mut server, &greeting, pulse::MAX_VERSION)?;
    let version = reply.version.min(pulse::MAX_VERSION);

    let mut props = pulse::Props::new();
    props.set(
        pulse::Prop::ApplicationName,
        CString::new(title).unwrap_or_default(),
    );
    let _: pulse::SetClientNameReply = ask(&mut server, &Command::SetClientName(props), version)?;

    let mut stream = pulse::PlaybackStreamParams {
        sample_spec: pulse::SampleSpec {
            format: pulse::SampleFormat::Float32Le,
            channels: 2,
            sample_rate: RATE,
        },
        channel_map: pulse::ChannelMap::stereo(),
        ..Default::default()
    };
    stream.buffer_attr.target_length = RATE * FRAME_BYTES * LATENCY_MILLISECONDS / 1000;
    stream.flags.adjust_latency = true;
    let stream: pulse::CreatePlaybackStreamReply =
        ask(&mut server, &Command::CreatePlaybackStream(stream), version)?;

    let mut wanted = stream.requested_bytes;
    while feed.is_alive() {
        let count = (wanted / FRAME_BYTES).min(RATE);
        if count > 0 {
            let frames = feed.frames(count as usize, RATE);
            let bytes: Vec<_> = frames
                .as_flattened()
                .iter()
                .flat_map(|sample| sample.to_le_bytes())
                .collect();
            pulse::write_memblock(server.get_mut(), stream.channel, &bytes, 0)?;
            wanted -= count * FRAME_BYTES;
            continue;
        }
        match pulse::read_command_message(&mut server, version)?.1 {
            Command::Request(request) => wanted = wanted.saturating_add(request.length),
            Command::PlaybackStreamKilled(_) => {
                return Err("the server has ended the stream".into());
            }
            _ => {}
        }
    }
    Ok(())
}

fn ask<R: pulse::CommandReply>(
    server: &mut BufReader<UnixStream>,
    command: &Command,
    version: u16,
) -> Result<R, pulse::ProtocolError> {
    pulse::write_command_message(server.get_mut(), 0, command, version)?;
    Ok(pulse::read_reply_message(server, version)?.1)
}
